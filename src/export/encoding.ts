// Lowers input encoding and output decoding to graph operations before and after the network.

import type {
  ColumnEncoder,
  FeatureGroup,
  RawValueSpec,
  WordFeatures,
} from '../data/encoding/encoders/column-encoder';
import {
  buildScaling,
  buildSoftClip,
  hasLargeCenter,
  type ScalingBuilder,
  type ScalingParameters,
} from '../data/encoding/scaling';
import { getClassTarget, getNumericTargets } from '../data/encoding/targets';
import type { InputEncoding } from '../document/schema';
import { abs, add, div, ifLess, max, min, mul, sub, type Expr } from '../ir/expression';
import type { ColumnSlice, Graph } from '../ir/graph';
import { createConstant, type Tensor } from '../ir/tensor';
import type { Model } from '../model/model';

/** Relative tolerance for the float32 rounding of a missing-value code such as -999.9. */
const MISSING_CODE_TOLERANCE = 1e-7;
/** The tolerance for the code 0, close to the smallest normal float32. */
const MIN_MISSING_CODE_TOLERANCE = 1e-37;
const FLOAT32_MAX = 3.4e38;

/** Sets the name of `value` in generated code, and returns `value`. */
export type NameTensorFn = (name: string, value: Tensor) => Tensor;

/** Returns a constant row of `values`, or a scalar if they are all equal. */
const createRowConstant = (nameTensor: NameTensorFn, name: string, values: number[]): Expr =>
  values.every((value) => value === values[0]) ? values[0] : nameTensor(name, createConstant(values));

/** Replaces −Infinity and Infinity with the ends of each column's finite range. NaN is unchanged. */
function lowerInfinities(
  graph: Graph,
  specs: readonly RawValueSpec[],
  raw: Tensor,
  nameTensor: NameTensorFn,
): Tensor {
  if (specs.every(({ finiteRange }) => !finiteRange)) return raw;
  const [minima, maxima] = (['min', 'max'] as const).map((key) =>
    createRowConstant(
      nameTensor,
      `column_${key}`,
      specs.map(({ finiteRange }) => finiteRange?.[key] ?? 0),
    ),
  );
  const finite = ifLess(raw, Infinity, ifLess(-Infinity, raw, raw, minima), ifLess(0, raw, maxima, raw));
  return nameTensor('finite', graph.compute(finite));
}

/** @param missingNumbers The numbers in `data.missing`. */
export const getMissingCodes = (input: InputEncoding, missingNumbers: readonly number[]): number[] => [
  ...(input.missingCodes ?? []),
  ...(input.type === 'number' ? missingNumbers : []),
];

/** Replaces each column's missing-value codes with Infinity. */
function lowerMissingCodes(
  graph: Graph,
  missingCodes: readonly (readonly number[])[],
  rawInput: Tensor,
  nameTensor: NameTensorFn,
): Tensor {
  const maxCodeCount = missingCodes.reduce((maxCount, { length }) => Math.max(maxCount, length), 0);
  let raw = rawInput;
  for (let index = 0; index < maxCodeCount; index++) {
    const codes = missingCodes.map((columnCodes) => columnCodes.at(index) ?? 0);
    const distance = abs(sub(raw, createRowConstant(nameTensor, 'column_codes', codes)));
    const tolerances = createRowConstant(
      nameTensor,
      'code_margins',
      codes.map((code, column) =>
        index < missingCodes[column].length
          ? Math.max(Math.abs(code) * MISSING_CODE_TOLERANCE, MIN_MISSING_CODE_TOLERANCE)
          : 0,
      ),
    );
    raw = nameTensor('without_codes', graph.compute(ifLess(distance, tolerances, Infinity, raw)));
  }
  return raw;
}

/** Scales all columns at once. Column i of `raw` has the parameters `scalings[i]`. */
function lowerScaling(
  graph: Graph,
  scalings: readonly ScalingParameters[],
  raw: Tensor,
  nameTensor: NameTensorFn,
): Tensor {
  const builder: ScalingBuilder = {
    createParameter: (name, getValue) =>
      createRowConstant(nameTensor, `column_${name}`, scalings.map(getValue)),
    addStep: (name, value) => nameTensor(name, graph.compute(value)),
  };
  const scaled = buildScaling(raw, builder, { roundsCenter: scalings.some(hasLargeCenter) });
  const hasClip = scalings.some(({ clip }) => clip);
  return graph.compute(hasClip ? buildSoftClip(scaled, builder, { usesReciprocal: true }) : scaled);
}

function lowerFeatureGroup(
  graph: Graph,
  group: Exclude<FeatureGroup, WordFeatures>,
  nameTensor: NameTensorFn,
): Tensor {
  if (group.kind === 'dense') return graph.compute(group.value, { rows: 'batch', columns: 1 });
  const indices = createRowConstant(nameTensor, 'positions', [...new Array(group.count).keys()]);
  const distance = group.activeIndices.map((index) => abs(sub(index, indices))).reduce((a, b) => min(a, b));
  return nameTensor('one_hot', graph.compute(ifLess(distance, 0.5, group.activeValue, 0)));
}

export interface RawValueRules {
  /** The numbers in `data.missing`. */
  readonly missingNumbers: readonly number[];
  /** If false, an infinite value is missing. */
  readonly replacesInfinities: boolean;
}

/** Returns the raw values of all `encoders`, before and after scaling. Missing values are not finite in `raw`. */
function lowerRawValues(
  graph: Graph,
  encoders: readonly ColumnEncoder[],
  rawInput: Tensor,
  nameTensor: NameTensorFn,
  { missingNumbers, replacesInfinities }: RawValueRules,
): { raw: Tensor; scaled: Tensor } {
  const specs = encoders.flatMap(({ rawValues }) => rawValues);
  if (specs.length === 0) return { raw: rawInput, scaled: rawInput };
  const missingCodes = encoders.flatMap(({ input, rawValues }) =>
    rawValues.map(() => getMissingCodes(input, missingNumbers)),
  );
  const values = nameTensor('raw', graph.concatSlices([{ source: rawInput, start: 0, count: specs.length }]));
  const finite = replacesInfinities ? lowerInfinities(graph, specs, values, nameTensor) : values;
  const raw = lowerMissingCodes(graph, missingCodes, finite, nameTensor);
  const scalings = specs.map(({ scaling }) => scaling);
  return { raw, scaled: lowerScaling(graph, scalings, raw, nameTensor) };
}

/**
 * `rawInput` has the raw values of all `encoders`, and then their word flags. The caller removes the slices that
 * no feature reads.
 */
export function lowerEncoding(
  graph: Graph,
  encoders: readonly ColumnEncoder[],
  rawInput: Tensor,
  nameTensor: NameTensorFn,
  rules: RawValueRules,
): Tensor {
  const { raw, scaled } = lowerRawValues(graph, encoders, rawInput, nameTensor, rules);
  let nextWordColumn = encoders.flatMap(({ rawValues }) => rawValues).length;
  function lowerWords({ words, activeValue }: WordFeatures): Tensor {
    const flags = graph.concatSlices([{ source: rawInput, start: nextWordColumn, count: words.length }]);
    nextWordColumn += words.length;
    return nameTensor('words', graph.compute(mul(nameTensor('word_flags', flags), activeValue)));
  }

  const sliceColumn = (name: string, source: Tensor, start: number) =>
    nameTensor(name, graph.concatSlices([{ source, start, count: 1 }]));
  const slices: ColumnSlice[] = [];
  let nextColumn = 0;
  for (const { rawValues, buildFeatures } of encoders) {
    const values = rawValues.map(() => {
      const column = nextColumn++;
      return {
        column,
        raw: sliceColumn('raw', raw, column),
        scaled: sliceColumn('position', scaled, column),
      };
    });
    for (const group of buildFeatures(values)) {
      const source = group.kind === 'words' ? lowerWords(group) : lowerFeatureGroup(graph, group, nameTensor);
      // Features that are consecutive scaled values share one slice of `scaled`.
      const column = values.find((value) => value.scaled === source)?.column;
      const last = slices.at(-1);
      if (column === undefined) slices.push({ source, start: 0, count: source.columns });
      else if (last?.source === scaled && last.start + last.count === column)
        slices[slices.length - 1] = { ...last, count: last.count + 1 };
      else slices.push({ source: scaled, start: column, count: 1 });
    }
  }
  return nameTensor('features', graph.concatSlices(slices));
}

/** Returns the targets in their original units, or one score per class. */
export function lowerDecoding(
  graph: Graph,
  { encoding, architecture }: Model,
  output: Tensor,
  nameTensor: NameTensorFn,
): Tensor {
  if (!getClassTarget(encoding)) {
    const targets = getNumericTargets(encoding);
    const targetScales = createRowConstant(
      nameTensor,
      'target_spreads',
      targets.map(({ factor }) => 1 / factor),
    );
    const values = graph.compute(
      add(
        mul(output, targetScales),
        createRowConstant(
          nameTensor,
          'target_centres',
          targets.map(({ center }) => center),
        ),
      ),
    );
    const bounds = targets.map(({ lowerBound = -FLOAT32_MAX }) => lowerBound);
    if (targets.every(({ lowerBound }) => lowerBound === undefined)) return values;
    return graph.compute(max(values, createRowConstant(nameTensor, 'target_bounds', bounds)));
  }
  const levels = architecture.classLevels;
  const score = levels ? graph.compute(div(sub(output, levels[0]), levels[1] - levels[0])) : output;
  return score.columns > 1 ? score : graph.concatenate([graph.compute(sub(1, score)), score]);
}
