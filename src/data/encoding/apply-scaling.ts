// Evaluates the transform of `scaling.ts` on arrays, in float64.

import type { Expr } from '../../ir/expression';
import { compileExpression, createVariable } from './expression-compiler';
import { buildScaling, buildSoftClip, type ScalingBuilder, type ScalingParameters } from './scaling';

/** Variable 0 is the argument of the transform, and the others are the parameters of a column. */
function compileTransform(buildTransform: (argument: Expr, builder: ScalingBuilder) => Expr) {
  const tensors = [createVariable()];
  const getters: ((scaling: ScalingParameters) => number)[] = [];
  const expr = buildTransform(tensors[0], {
    createParameter(_, getValue) {
      getters.push(getValue);
      tensors.push(createVariable());
      return tensors[getters.length];
    },
    addStep: (_, value) => value,
  });
  const variables = new Float64Array(tensors.length);
  function setParameters(scaling: ScalingParameters): Float64Array {
    getters.forEach((getValue, index) => (variables[index + 1] = getValue(scaling)));
    return variables;
  }
  return [compileExpression(expr, tensors), setParameters] as const;
}

// Compiled once for all columns: V8 inlines a whole expression only at a call site that always calls it.
const [evaluateScaling, setScalingParameters] = compileTransform(buildScaling);
const [evaluateSoftClip, setSoftClipParameters] = compileTransform(buildSoftClip);

export function applyScaling(scaling: ScalingParameters, raw: Float64Array): Float64Array {
  const scalingVariables = setScalingParameters(scaling);
  const clipVariables = setSoftClipParameters(scaling);
  const hasClip = scaling.clip !== undefined;
  const scaled = new Float64Array(raw.length);
  for (let index = 0; index < raw.length; index++) {
    scalingVariables[0] = raw[index];
    const value = evaluateScaling(scalingVariables);
    clipVariables[0] = value;
    scaled[index] = hasClip ? evaluateSoftClip(clipVariables) : value;
  }
  return scaled;
}
