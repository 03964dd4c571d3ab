// The formulas of a layer whose type explains its neurons as sums of terms.

import { listLayerInputs } from '../model/architecture';
import type {
  LearnedTerm,
  NamedQuantity,
  NeuronTerm,
  Quantity,
  QuantityPrinter,
} from '../model/layers/explanation';
import { formatFactorTex, formatNumberTex, formatSumTex } from './tex';
import type { TexFormula, TraceContext } from './trace-context';

const tex = String.raw;

/** Returns the printers of the symbolic and the numeric form. */
function createPrinters(
  context: TraceContext,
  layerIndex: number,
): Record<keyof TexFormula, QuantityPrinter> {
  const { incoming } = context.trace.layers[layerIndex];
  return {
    symbolic: {
      formatQuantity: (quantity) =>
        'inputIndex' in quantity
          ? context.formatInputSymbol(layerIndex, quantity.inputIndex)
          : quantity.indices
            ? context.formatSymbol(quantity.letter, layerIndex, ...quantity.indices)
            : quantity.letter,
      formatInputSum: (formatTerm) => tex`\sum_i ${formatTerm(context.formatInputSymbol(layerIndex, 'i'))}`,
    },
    numeric: {
      formatQuantity: (quantity) =>
        formatFactorTex('inputIndex' in quantity ? incoming[quantity.inputIndex] : quantity.value),
      formatInputSum: (formatTerm) =>
        formatSumTex(Array.from(incoming, (value) => formatTerm(formatFactorTex(value)))),
    },
  };
}

function formatBothForms(
  context: TraceContext,
  layerIndex: number,
  format: (printer: QuantityPrinter) => string,
): TexFormula {
  const { symbolic, numeric } = createPrinters(context, layerIndex);
  return { symbolic: format(symbolic), numeric: format(numeric) };
}

export const formatQuantityTex = (
  context: TraceContext,
  layerIndex: number,
  quantity: Quantity,
): TexFormula => formatBothForms(context, layerIndex, ({ formatQuantity }) => formatQuantity(quantity));

/** The subscripts omit the column of a parameter that has only one. */
export function toParameterQuantity(
  context: TraceContext,
  layerIndex: number,
  parameter: LearnedTerm['parameter'],
): NamedQuantity {
  const { letter, name, row, column } = parameter;
  const { weightColumnCount, parameters } = context.architecture.layers[layerIndex];
  const columnCount = name === 'weight' ? weightColumnCount : (parameters[name]?.shape[1] ?? 1);
  return {
    letter,
    indices: columnCount > 1 ? [row, column] : [row],
    value: context.readElement(layerIndex, parameter),
  };
}

/** Returns a formula for each intermediate value of neuron `unit`. */
export function buildIntermediateFormulas(
  context: TraceContext,
  layerIndex: number,
  unit: number,
): TexFormula[] {
  return (context.explainNeuron(layerIndex, unit)?.intermediates ?? []).flatMap((quantity) => {
    if (!quantity.formatDefinition) return [];
    const { symbolic, numeric } = formatBothForms(context, layerIndex, quantity.formatDefinition);
    return {
      symbolic: `${formatQuantityTex(context, layerIndex, quantity).symbolic} = ${symbolic}`,
      numeric: `${numeric} = ${formatNumberTex(quantity.value)}`,
    };
  });
}

/** Formats each of `terms` as a product. */
export const formatTermsTex = (
  context: TraceContext,
  layerIndex: number,
  terms: readonly NeuronTerm[],
): TexFormula[] =>
  terms.map(({ parameter, factor }) => {
    const factors = [parameter && toParameterQuantity(context, layerIndex, parameter), factor].flatMap(
      (quantity) => (quantity ? formatQuantityTex(context, layerIndex, quantity) : []),
    );
    return {
      symbolic: factors.map(({ symbolic }) => symbolic).join(tex` \, `),
      numeric: factors.map(({ numeric }) => numeric).join(tex` \cdot `),
    };
  });

/** Returns [∂net / ∂output, delta] for each neuron of a layer that depends on neuron `unit` of `source`. */
export function listUpstreamTerms(
  context: TraceContext,
  layerIndex: number,
  source: string,
  unit: number,
): number[][] {
  const { architecture, displayTrace } = context;
  const inputIndices = listLayerInputs(architecture, architecture.layers[layerIndex]).flatMap(
    (input, inputIndex) => (input.source === source && input.unit === unit ? inputIndex : []),
  );
  return Array.from(displayTrace.layers[layerIndex].delta ?? [], (delta, consumerUnit) => {
    const explanation = context.explainNeuron(layerIndex, consumerUnit);
    return [inputIndices.reduce((sum, index) => sum + (explanation?.getDerivative(index) ?? 0), 0), delta];
  }).filter(([derivative]) => derivative !== 0);
}
