// The parameter that a trace focuses on, and its gradient descent step.

import { getWeightRow } from '../model/architecture';
import type { LearnedTerm, ParameterElement } from '../model/layers/explanation';
import type { ParameterReader } from '../model/weights';
import { formatQuantityTex, toParameterQuantity } from './explained-formulas';
import type { TraceContext } from './trace-context';

/** Selects a parameter of neuron `unit`: that of `term`, the weight from input `column`, or else the bias. */
export interface FormulaFocus {
  readonly unit: number;
  readonly column?: number;
  readonly term?: LearnedTerm;
}

/** Returns the element that `focus` selects, or undefined if the layer has no such parameter. */
export function locateFocusedElement(
  { architecture }: TraceContext,
  layerIndex: number,
  { unit, column, term }: FormulaFocus,
): ParameterElement | undefined {
  const layer = architecture.layers[layerIndex];
  if (term) return term.parameter;
  if (column === undefined)
    return layer.hasBias ? { name: 'bias', row: getWeightRow(layer, unit), column: 0 } : undefined;
  const weightIndex = layer.getConnectionWeight(unit, column);
  return typeof weightIndex === 'object' ? { name: 'weight', ...weightIndex } : undefined;
}

/** Returns the focused parameter's value, its gradient, and its value after one gradient descent step. */
export function computeDescentStep(
  context: TraceContext,
  layerIndex: number,
  focus: FormulaFocus,
  scope = context.update.scope,
) {
  const parameter = resolveParameter(context, layerIndex, focus);
  const [value, gradient] = [
    parameter.read(context.weights),
    parameter.read(context.tracer.computeGradients(scope)),
  ];
  return { value, gradient, updatedValue: value - context.update.rate * gradient };
}

/** Returns the focused parameter's symbol, and a function that reads it from a `ParameterReader`. */
export function resolveParameter(context: TraceContext, layerIndex: number, focus: FormulaFocus) {
  const { unit, column, term } = focus;
  const element = locateFocusedElement(context, layerIndex, focus);
  return {
    symbol: term
      ? formatQuantityTex(context, layerIndex, toParameterQuantity(context, layerIndex, term.parameter))
          .symbolic
      : column === undefined
        ? context.formatBiasSymbol(layerIndex, unit)
        : context.formatSymbol('w', layerIndex, unit, column),
    read: (reader: ParameterReader) => (element ? context.readElement(layerIndex, element, reader) : NaN),
  };
}
