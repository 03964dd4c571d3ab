// The formulas of each trace phase in matrix form, for dense layers.

import { locateConnection } from '../model/element-ref';
import { isAffineLayer } from '../model/layers';
import type { WeightReader } from '../model/weights';
import {
  buildLossFormulas,
  formatDerivativeTex,
  formatTotalGradientTex,
  TOTAL_LOSS_TEX,
} from './scalar-formulas';
import { formatFactorTex, formatMatrixTex } from './tex';
import type { TexFormula, TraceContext, TracePhase } from './trace-context';

const tex = String.raw;

const formatVectorTex = (values: ArrayLike<number>, maxSide: number): string =>
  formatMatrixTex(values.length, 1, (row) => values[row], maxSide);

/** @param maxSide The maximum number of rows and columns to print per matrix. */
function createFormulaBuilders(context: TraceContext, layerIndex: number, maxSide: number) {
  const { architecture, displayTrace, objectiveSymbol, weights } = context;
  const { units, fanIn, hasBias, name, activation } = architecture.layers[layerIndex];
  const layerTrace = displayTrace.layers[layerIndex];
  const formatVector = (values: ArrayLike<number> = []) => formatVectorTex(values, maxSide);
  const formatWeights = (reader: WeightReader) =>
    formatMatrixTex(
      units,
      fanIn,
      (row, column) => context.getWeight(layerIndex, row, column, reader),
      maxSide,
    );
  const formatBiases = (reader: WeightReader) =>
    formatMatrixTex(units, 1, (row) => reader.getBias(layerIndex, row), maxSide);
  const [weightSymbol, biasSymbol, netSymbol, outputSymbol, deltaSymbol] = [
    context.formatSymbol('W', layerIndex),
    context.formatBiasSymbol(layerIndex),
    context.formatSymbol(context.netLetter, layerIndex),
    context.formatSymbol(context.outputLetter, layerIndex),
    context.formatSymbol('\\delta', layerIndex),
  ];
  const parameters = [
    [weightSymbol, formatWeights] as const,
    ...(hasBias ? [[biasSymbol, formatBiases] as const] : []),
  ];

  function buildUpstreamFormula(): TexFormula {
    const consumers = [...architecture.layers.entries()].filter(
      ([index, { from }]) => from.includes(name) && displayTrace.layers[index].delta,
    );
    if (
      consumers.length === 0 ||
      consumers.some(
        ([, { kind, from }]) => !isAffineLayer({ kind }) || from.indexOf(name) !== from.lastIndexOf(name),
      )
    )
      return {
        symbolic: formatDerivativeTex(objectiveSymbol, outputSymbol),
        numeric: formatVector(layerTrace.outputGradient),
      };
    const terms = consumers.map(([index, consumer]) => {
      const columnOffset =
        locateConnection(architecture, {
          from: { layer: name, unit: 0 },
          to: { layer: consumer.name, unit: 0 },
        })?.column ?? 0;
      const columnSlice = consumer.from.length > 1 ? `_{:,${columnOffset + 1}:${columnOffset + units}}` : '';
      return {
        symbolic: tex`\big(${context.formatSymbol('W', index)}${columnSlice}\big)^{\mathsf T} ${context.formatSymbol('\\delta', index)}`,
        numeric: `${formatMatrixTex(units, consumer.units, (row, column) => context.getWeight(index, column, columnOffset + row), maxSide)} ${formatVector(displayTrace.layers[index].delta)}`,
      };
    });
    const joinTerms = (select: (term: TexFormula) => string) =>
      tex`\left(${terms.map(select).join(' + ')}\right)`;
    return { symbolic: joinTerms((term) => term.symbolic), numeric: joinTerms((term) => term.numeric) };
  }

  return {
    formatParameters: () => parameters.map(([symbol, format]) => `${symbol} = ${format(weights)}`),
    forward: (): TexFormula[] => [
      {
        symbolic: `${netSymbol} = ${weightSymbol} ${context.formatInputSymbol(layerIndex)}${hasBias ? ` + ${biasSymbol}` : ''}`,
        numeric: `${formatWeights(weights)} ${formatVector(layerTrace.incoming)}${hasBias ? ` + ${formatBiases(weights)}` : ''} = ${formatVector(layerTrace.net)}`,
      },
      {
        symbolic: tex`${outputSymbol} = \operatorname{${activation}}(${netSymbol})`,
        numeric: formatVector(layerTrace.output),
      },
    ],
    error: () => buildLossFormulas(context, layerIndex),
    delta(): TexFormula[] {
      const leftSide = `${deltaSymbol} = ${formatDerivativeTex(objectiveSymbol, netSymbol)}`;
      if (!layerTrace.outputGradient || activation === 'softmax')
        return [{ symbolic: leftSide, numeric: formatVector(layerTrace.delta) }];
      const { symbolic, numeric } = buildUpstreamFormula();
      return [
        {
          symbolic: tex`${leftSide} = f'(${netSymbol}) \odot ${symbolic}`,
          numeric: tex`${formatVector(layerTrace.activationDerivative)} \odot ${numeric} = ${formatVector(layerTrace.delta)}`,
        },
      ];
    },
    derivative(): TexFormula[] {
      const totalGradients = context.tracer.computeTotalGradients();
      const inputRowTex = formatMatrixTex(1, fanIn, (_, column) => layerTrace.incoming[column], maxSide);
      return [
        {
          symbolic: tex`${formatDerivativeTex(objectiveSymbol, weightSymbol)} = ${deltaSymbol} {${context.formatInputSymbol(layerIndex)}}^{\mathsf T}`,
          numeric: `${formatVector(layerTrace.delta)} ${inputRowTex} = ${formatWeights(displayTrace.gradients)}`,
        },
        ...(hasBias
          ? [
              {
                symbolic: `${formatDerivativeTex(objectiveSymbol, biasSymbol)} = ${deltaSymbol}`,
                numeric: formatBiases(displayTrace.gradients),
              },
            ]
          : []),
        ...(totalGradients
          ? parameters.map(([symbol, format]) => ({
              symbolic: `${formatDerivativeTex(TOTAL_LOSS_TEX, symbol)} = ${formatTotalGradientTex(context, symbol)}`,
              numeric: format(totalGradients),
            }))
          : []),
      ];
    },
    update(): TexFormula[] {
      const { scope, rate } = context.update;
      const gradients = context.tracer.computeGradients(scope);
      const updatedWeights: WeightReader = {
        getWeight: (...indices) => weights.getWeight(...indices) - rate * gradients.getWeight(...indices),
        getBias: (...indices) => weights.getBias(...indices) - rate * gradients.getBias(...indices),
      };
      return parameters.map(([symbol, format]) => ({
        symbolic: tex`${symbol} \leftarrow ${symbol} - \gamma \, ${formatDerivativeTex(scope === 'all' ? TOTAL_LOSS_TEX : 'E', symbol)}`,
        numeric: `${format(weights)} - ${formatFactorTex(rate)} ${format(gradients)} = ${format(updatedWeights)}`,
      }));
    },
  };
}

/** Returns one line for the row's inputs and targets, and one for each dense layer's parameters. */
export function formatInitialMatrices(context: TraceContext, maxSide: number): string[] {
  const { architecture, trace } = context;
  const rowFormulas = [
    `${context.formatInputSymbol(0)} = ${formatVectorTex(trace.layers[0].incoming, maxSide)}`,
    tex`\boldsymbol{t} = ${formatVectorTex(trace.targets, maxSide)}`,
  ];
  const layers = architecture.layers.flatMap(({ kind }, layerIndex) =>
    isAffineLayer({ kind }) ? [createFormulaBuilders(context, layerIndex, maxSide).formatParameters()] : [],
  );
  return [rowFormulas, ...layers].map((line) => line.join(tex` \qquad `));
}

/** Returns undefined unless the layer is dense and, in the derivative and update phases, untied. */
export function buildMatrixFormulas(
  context: TraceContext,
  { kind, layerIndex }: TracePhase,
  maxSide: number,
): TexFormula[] | undefined {
  const isSupported =
    kind === 'derivative' || kind === 'update'
      ? context.isUntiedDense(layerIndex)
      : isAffineLayer(context.architecture.layers[layerIndex]);
  return isSupported ? createFormulaBuilders(context, layerIndex, maxSide)[kind]() : undefined;
}
