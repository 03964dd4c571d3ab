// The formulas of each trace phase in scalar form, for one neuron or parameter.

import { Graph } from '../ir/graph';
import { losses } from '../ir/losses';
import { getWeightRow } from '../model/architecture';
import { locateConnection } from '../model/element-ref';
import { getLayerType, isAffineLayer } from '../model/layers';
import {
  buildIntermediateFormulas,
  formatQuantityTex,
  formatTermsTex,
  listUpstreamTerms,
} from './explained-formulas';
import { computeDescentStep, resolveParameter, type FormulaFocus } from './focused-parameter';
import {
  createPlaceholderTensor,
  formatActivationTex,
  formatExpressionTex,
  formatFactorTex,
  formatNumberTex,
  formatProductTex,
  formatSumTex,
} from './tex';
import type { TexFormula, TraceContext, TracePhase } from './trace-context';

const tex = String.raw;

/** Omits `symbolic` or `numeric` if it equals the formatted `result`. */
function createFormula(
  leftSide: string,
  symbolic: string,
  numeric: string | undefined,
  result: number,
): TexFormula {
  const resultTex = formatNumberTex(result);
  return {
    symbolic: symbolic === resultTex ? leftSide : `${leftSide} = ${symbolic}`,
    numeric:
      numeric === undefined || [resultTex, `(${resultTex})`].includes(numeric)
        ? resultTex
        : `${numeric} = ${resultTex}`,
  };
}

export const formatDerivativeTex = (dependent: string, variable: string): string =>
  tex`\frac{\partial ${dependent}}{\partial ${variable}}`;

function buildNetFormula(context: TraceContext, layerIndex: number, unit: number): TexFormula {
  const layer = context.architecture.layers[layerIndex];
  const { incoming, net } = context.trace.layers[layerIndex];
  const netSymbol = context.formatSymbol(context.netLetter, layerIndex, unit);
  const customFormula = getLayerType(layer).formula;
  if (customFormula) return createFormula(netSymbol, customFormula, undefined, net[unit]);
  const explanation = context.explainNeuron(layerIndex, unit);
  const terms = explanation && formatTermsTex(context, layerIndex, explanation.terms);
  const symbolicSum = terms
    ? formatSumTex(terms.map(({ symbolic }) => symbolic))
    : tex`\sum_i ${context.formatSymbol('w', layerIndex, unit, 'i')} \, ${context.formatInputSymbol(layerIndex, 'i')}`;
  const numericTerms =
    terms?.map(({ numeric }) => numeric) ??
    Array.from(incoming, (value, column) => [context.getWeight(layerIndex, unit, column), value])
      .filter(([weight]) => !Number.isNaN(weight))
      .map((factors) => formatProductTex(...factors));
  const bias = layer.hasBias
    ? [formatFactorTex(context.weights.getBias(layerIndex, getWeightRow(layer, unit)))]
    : [];
  return createFormula(
    netSymbol,
    layer.hasBias ? `${symbolicSum} + ${context.formatBiasSymbol(layerIndex, unit)}` : symbolicSum,
    formatSumTex([...numericTerms, ...bias]),
    net[unit],
  );
}

function buildForwardFormulas(
  context: TraceContext,
  layerIndex: number,
  { unit }: FormulaFocus,
): TexFormula[] {
  const layer = context.architecture.layers[layerIndex];
  const { net, output } = context.trace.layers[layerIndex];
  const [netSymbol, outputSymbol] = [
    context.formatSymbol(context.netLetter, layerIndex, unit),
    context.formatSymbol(context.outputLetter, layerIndex, unit),
  ];
  const { threshold, levels: [low, high] = [0, 1] } = layer.settings;
  const thresholdTex = formatNumberTex(Array.isArray(threshold) ? threshold[unit] : (threshold ?? 0));
  const formatActivation = (x: string | number) =>
    layer.activation === 'step'
      ? tex`\begin{cases} ${formatNumberTex(high)} & \text{if } ${typeof x === 'number' ? formatNumberTex(x) : x} \ge ${thresholdTex} \\ ${formatNumberTex(low)} & \text{else} \end{cases}`
      : formatActivationTex(layer.activation, x, '')?.value;
  const softmax = [
    tex`\frac{e^{${netSymbol}}}{\sum_k e^{${context.formatSymbol(context.netLetter, layerIndex, 'k')}}}`,
    tex`\frac{e^{${formatNumberTex(net[unit])}}}{${formatSumTex(Array.from(net, (value) => `e^{${formatNumberTex(value)}}`))}}`,
  ];
  return [
    ...buildIntermediateFormulas(context, layerIndex, unit),
    buildNetFormula(context, layerIndex, unit),
    createFormula(
      outputSymbol,
      formatActivation(netSymbol) ?? softmax[0],
      formatActivation(net[unit]) ?? softmax[1],
      output[unit],
    ),
  ];
}

/**
 * Formats one output's loss term and its derivative from the engine's definition, or from the textbook form
 * for cross-entropy.
 */
function formatLossTex(
  { tracer: { loss }, architecture }: TraceContext,
  y: string | number,
  t: string | number,
): { value: string; derivative: string; isNetDerivative: boolean } {
  const { units, activation } = architecture.output;
  const [net, output, target] = [
    createPlaceholderTensor(units),
    createPlaceholderTensor(units),
    createPlaceholderTensor(units),
  ];
  const names = new Map([
    [output, y],
    [target, t],
  ]);
  if (loss !== 'crossEntropy') {
    const { value, gradient, withRespectTo } = losses[loss].lower(
      new Graph(1),
      { activation, preActivation: net, output },
      target,
    );
    return {
      value: formatExpressionTex(value, names),
      derivative: formatExpressionTex(gradient, names),
      isNetDerivative: withRespectTo === net,
    };
  }
  const [a, b] = [y, t].map((value) => (typeof value === 'number' ? formatFactorTex(value) : value));
  if (activation === 'softmax')
    return { value: tex`(-${b} \ln ${a})`, derivative: `${a} - ${b}`, isNetDerivative: true };
  const divideByUnits = (term: string) => (units > 1 ? tex`\frac{${term}}{${units}}` : term);
  return {
    value: divideByUnits(tex`(-${b} \ln ${a} - (1 - ${b}) \ln(1 - ${a}))`),
    derivative: divideByUnits(`${a} - ${b}`),
    isNetDerivative: true,
  };
}

export function buildLossFormulas(context: TraceContext, layerIndex: number): TexFormula[] {
  const { loss, targets, layers } = context.trace;
  const index = targets.length > 1 ? 'k' : 0;
  const symbolic = formatLossTex(
    context,
    context.formatSymbol(context.outputLetter, layerIndex, index),
    index ? 't_k' : 't',
  ).value;
  const terms = Array.from(
    targets,
    (target, unit) => formatLossTex(context, layers[layerIndex].output[unit], target).value,
  );
  return [createFormula('E', index ? tex`\sum_k ${symbolic}` : symbolic, formatSumTex(terms), loss)];
}

/** Returns the derivative with respect to a neuron's output, in symbolic and numeric form. */
function formatUpstreamGradientTex(
  context: TraceContext,
  layerIndex: number,
  unit: number,
): [string, string] {
  const { architecture, displayTrace, objectiveSymbol } = context;
  const [outputSymbol, value] = [
    context.formatSymbol(context.outputLetter, layerIndex, unit),
    formatFactorTex(displayTrace.layers[layerIndex].outputGradient?.[unit] ?? NaN),
  ];
  const { name } = architecture.layers[layerIndex];
  if (layerIndex === architecture.layers.length - 1) {
    if (context.notation.deltas === 'output')
      return [formatDerivativeTex(objectiveSymbol, outputSymbol), value];
    const [symbolic, numeric] = [
      formatLossTex(context, outputSymbol, `t_{${unit + 1}}`),
      formatLossTex(context, displayTrace.layers[layerIndex].output[unit], displayTrace.targets[unit]),
    ];
    return [tex`\left(${symbolic.derivative}\right)`, tex`\left(${numeric.derivative}\right)`];
  }
  const consumers = [...architecture.layers.entries()].filter(
    ([index, { from }]) => from.includes(name) && displayTrace.layers[index].delta,
  );
  if (
    consumers.some(
      ([, { kind, from, explainRow }]) =>
        getLayerType({ kind }).formula ?? (!explainRow && from.indexOf(name) !== from.lastIndexOf(name)),
    )
  )
    return [formatDerivativeTex(objectiveSymbol, outputSymbol), value];
  const sums = consumers.map(([index, consumer]) => {
    if (consumer.explainRow)
      return {
        symbolic: tex`\sum_k ${formatDerivativeTex(context.formatSymbol(context.netLetter, index, 'k'), outputSymbol)} \, ${context.formatSymbol('\\delta', index, 'k')}`,
        terms: listUpstreamTerms(context, index, name, unit),
      };
    const column =
      locateConnection(architecture, { from: { layer: name, unit }, to: { layer: consumer.name, unit: 0 } })
        ?.column ?? 0;
    const terms = Array.from(displayTrace.layers[index].delta ?? [], (delta, otherUnit) => [
      context.getWeight(index, otherUnit, column),
      delta,
    ]).filter(([weight]) => !Number.isNaN(weight));
    return {
      symbolic: tex`\sum_k ${context.formatSymbol('w', index, 'k', column)} \, ${context.formatSymbol('\\delta', index, 'k')}`,
      terms,
    };
  });
  return [
    tex`\left(${formatSumTex(sums.map(({ symbolic }) => symbolic))}\right)`,
    tex`\bigl(${formatSumTex(sums.flatMap(({ terms }) => terms.map((term) => formatProductTex(...term))))}\bigr)`,
  ];
}

function buildDeltaFormulas(context: TraceContext, layerIndex: number, { unit }: FormulaFocus): TexFormula[] {
  const { activation } = context.architecture.layers[layerIndex];
  const {
    net,
    output,
    activationDerivative,
    outputGradient,
    delta: deltas,
  } = context.displayTrace.layers[layerIndex];
  const [netSymbol, outputSymbol] = [
    context.formatSymbol(context.netLetter, layerIndex, unit),
    context.formatSymbol(context.outputLetter, layerIndex, unit),
  ];
  const [leftSide, result] = [
    `${context.formatSymbol('\\delta', layerIndex, unit)} = ${formatDerivativeTex(context.objectiveSymbol, netSymbol)}`,
    deltas?.[unit] ?? NaN,
  ];
  if (!outputGradient) {
    const [symbolic, numeric] = [
      formatLossTex(context, outputSymbol, `t_{${unit + 1}}`),
      formatLossTex(context, output[unit], context.displayTrace.targets[unit]),
    ];
    return [createFormula(leftSide, symbolic.derivative, numeric.derivative, result)];
  }
  const [symbolic, numeric] = formatUpstreamGradientTex(context, layerIndex, unit);
  const derivativeTex = formatActivationTex(activation, netSymbol, outputSymbol)?.derivative;
  if (derivativeTex === undefined || !activationDerivative) {
    const otherOutputSymbol = context.formatSymbol(context.outputLetter, layerIndex, 'm');
    const weightedMean = formatSumTex(
      Array.from(output, (value, otherUnit) => formatProductTex(value, outputGradient[otherUnit])),
    );
    return [
      createFormula(
        leftSide,
        tex`${outputSymbol} \left(${symbolic} - \sum_m ${otherOutputSymbol} ${formatDerivativeTex(context.objectiveSymbol, otherOutputSymbol)}\right)`,
        tex`${formatFactorTex(output[unit])} \bigl(${numeric} - \bigl(${weightedMean}\bigr)\bigr)`,
        result,
      ),
    ];
  }
  return [
    createFormula(
      `f'(${netSymbol})`,
      derivativeTex,
      formatActivationTex(activation, net[unit], output[unit])?.derivative,
      activationDerivative[unit],
    ),
    createFormula(
      leftSide,
      tex`f'(${netSymbol}) \, ${symbolic}`,
      tex`${formatFactorTex(activationDerivative[unit])} \cdot ${numeric}`,
      result,
    ),
  ];
}

export const formatTotalGradientTex = ({ tracer }: TraceContext, variable: string): string =>
  `${losses[tracer.loss].reduction === 'sum' ? '' : tex`\frac{1}{${tracer.trainingRows.length}}`}${tex`\sum_{\text{rows}}`} ${formatDerivativeTex('E', variable)}`;

export const TOTAL_LOSS_TEX = tex`E_{\text{all}}`;

function buildGradientFormulas(context: TraceContext, layerIndex: number, focus: FormulaFocus): TexFormula[] {
  const { unit, column, term } = focus;
  const { displayTrace, trace, objectiveSymbol, tracer } = context;
  const parameter = resolveParameter(context, layerIndex, focus);
  const [deltaSymbol, deltaValue] = [
    context.formatSymbol('\\delta', layerIndex, unit),
    displayTrace.layers[layerIndex].delta?.[unit] ?? NaN,
  ];
  const layer = context.architecture.layers[layerIndex];
  const factor = term ? term.factor : column === undefined ? undefined : { inputIndex: column };
  const factorTex = factor && formatQuantityTex(context, layerIndex, factor);
  const [symbolic, numeric] = !((layer.explainRow ?? isAffineLayer(layer)) && context.isUntied(layerIndex))
    ? [tex`\sum_{\text{uses}} \delta \, ${formatDerivativeTex(context.netLetter, parameter.symbol)}`]
    : factorTex
      ? [
          tex`${deltaSymbol} \, ${factorTex.symbolic}`,
          tex`${formatFactorTex(deltaValue)} \cdot ${factorTex.numeric}`,
        ]
      : [deltaSymbol];
  const outputSymbol = context.formatSymbol(context.outputLetter, trace.layers.length - 1, 'k');
  const totalGradients = tracer.computeTotalGradients();
  return [
    createFormula(
      formatDerivativeTex(objectiveSymbol, parameter.symbol),
      symbolic,
      numeric,
      parameter.read(displayTrace.gradients),
    ),
    ...(displayTrace === trace
      ? []
      : [
          createFormula(
            formatDerivativeTex('E', parameter.symbol),
            tex`\sum_k ${formatDerivativeTex('E', outputSymbol)} ${formatDerivativeTex(outputSymbol, parameter.symbol)}`,
            undefined,
            parameter.read(trace.gradients),
          ),
        ]),
    ...(totalGradients
      ? [
          createFormula(
            formatDerivativeTex(TOTAL_LOSS_TEX, parameter.symbol),
            formatTotalGradientTex(context, parameter.symbol),
            undefined,
            parameter.read(totalGradients),
          ),
        ]
      : []),
  ];
}

function buildUpdateFormulas(context: TraceContext, layerIndex: number, focus: FormulaFocus): TexFormula[] {
  const { scope, rate } = context.update;
  const parameter = resolveParameter(context, layerIndex, focus);
  const { value, gradient, updatedValue } = computeDescentStep(context, layerIndex, focus);
  return [
    {
      symbolic: tex`${parameter.symbol} \leftarrow ${parameter.symbol} - \gamma \, ${formatDerivativeTex(scope === 'all' ? TOTAL_LOSS_TEX : 'E', parameter.symbol)}`,
      numeric: `${formatNumberTex(value)} - ${formatProductTex(rate, gradient)} = ${formatNumberTex(updatedValue)}`,
    },
  ];
}

const FORMULA_BUILDERS = {
  forward: buildForwardFormulas,
  error: buildLossFormulas,
  delta: buildDeltaFormulas,
  derivative: buildGradientFormulas,
  update: buildUpdateFormulas,
};

export const buildScalarFormulas = (
  context: TraceContext,
  { kind, layerIndex }: TracePhase,
  focus: FormulaFocus,
): TexFormula[] => FORMULA_BUILDERS[kind](context, layerIndex, focus);
