import { getWeightOwnerIndex } from '../../model/architecture';
import { listNamedParameters } from '../../model/layers/parameter-spec';
import { loadModel } from '../../model/load-model';
import {
  createWeightReader,
  type ParameterReader,
  type WeightReader,
  type Weights,
} from '../../model/weights';
import { ANSWER_KEY_FORMATS, renderAnswerKey } from '../../trace/answer-key';
import { TraceContext, type TraceNotation } from '../../trace/trace-context';
import { getDefaultUpdateScope, Tracer, type UpdateScope } from '../../trace/tracer';
import { validateSettings } from '../../training/validate';
import { formatNumber } from '../../util/format';
import { formatTextTable } from '../../util/text';
import { printResult, runWithDocument, type OutputOptions } from '../io';

const SIGNIFICANT_DIGITS = 6;
const MAX_PRINTED_VALUES = 12;

interface TraceCommandOptions extends OutputOptions, TraceNotation {
  readonly row: number;
  /** Counted from 1. */
  readonly member: number;
  readonly steps: number;
  readonly update?: UpdateScope;
  readonly format?: keyof typeof ANSWER_KEY_FORMATS;
}

/** Returns the gradients and the updated values of each trainable parameter other than `weight` and `bias`. */
function serializeNamedParameters(
  { tracer, trace, architecture }: TraceContext,
  layerIndex: number,
  updatedWeights: Weights,
): Record<string, number[] | number[][] | undefined> {
  const entries = listNamedParameters(architecture.layers[layerIndex].parameters)
    .filter(([, { isTrainable }]) => isTrainable)
    .flatMap(
      ([
        name,
        {
          shape: [rowCount, columnCount],
        },
      ]) => {
        const readValues = (reader?: ParameterReader) => {
          if (!reader) return undefined;
          const rows = Array.from({ length: rowCount }, (_, row) =>
            Array.from({ length: columnCount ?? 1 }, (__, column) =>
              reader.getElement(layerIndex, name, row, column),
            ),
          );
          return columnCount === undefined ? rows.flat() : rows;
        };
        const capitalizedName = name[0].toUpperCase() + name.slice(1);
        return [
          [`${name}Gradient`, readValues(trace.gradients)],
          [`total${capitalizedName}Gradient`, readValues(tracer.computeTotalGradients())],
          [`updated${capitalizedName}`, readValues(createWeightReader(updatedWeights))],
        ] as const;
      },
    );
  return Object.fromEntries(entries);
}

/** Builds one step of the `--json` output. NaN, printed as null, marks a missing gradient or connection. */
function serializeTraceStep(context: TraceContext, row: number) {
  const { tracer, trace, displayTrace, architecture, update } = context;
  const updatedWeights = tracer.computeUpdatedWeights(update.scope, update.rate);
  const totalGradients = tracer.computeTotalGradients();
  const layers = architecture.layers.map(({ name, weightRowCount, weightColumnCount, parameters }, index) => {
    const ownerIndex = getWeightOwnerIndex(architecture, index);
    const buildMatrix = (getValue: (row: number, column: number) => number) =>
      Array.from({ length: weightRowCount }, (_, rowIndex) =>
        Array.from({ length: weightColumnCount }, (__, column) =>
          tracer.weights[ownerIndex].weight?.pruningMask?.[rowIndex * weightColumnCount + column]
            ? NaN
            : getValue(rowIndex, column),
        ),
      );
    const readWeightMatrix = (reader?: WeightReader) =>
      reader && buildMatrix((...cell) => reader.getWeight(ownerIndex, ...cell));
    const readBiases = (reader?: WeightReader) =>
      reader &&
      Array.from({ length: parameters.bias?.shape[0] ?? 0 }, (_, rowIndex) =>
        reader.getBias(index, rowIndex),
      );
    const { net, output } = trace.layers[index];
    const toArray = (values?: Float64Array) => Array.from(values ?? net.map(() => NaN));
    return {
      name,
      net: toArray(net),
      output: toArray(output),
      delta: toArray(trace.layers[index].delta),
      outputDelta: displayTrace === trace ? undefined : toArray(displayTrace.layers[index].delta),
      weightGradient: readWeightMatrix(trace.gradients),
      biasGradient: readBiases(trace.gradients),
      totalWeightGradient: readWeightMatrix(totalGradients),
      totalBiasGradient: readBiases(totalGradients),
      updatedWeights: buildMatrix(
        (rowIndex, column) =>
          updatedWeights[ownerIndex].weight?.values[rowIndex * weightColumnCount + column] ?? NaN,
      ),
      updatedBias: Array.from(updatedWeights[index].bias?.values ?? []),
      ...serializeNamedParameters(context, index, updatedWeights),
    };
  });
  return { row, loss: trace.loss, targets: Array.from(trace.targets), update, layers };
}

/** Returns the rows of a layer's lookup table that the traced row selects, or undefined if it has no table. */
function listSelectedTableRows(
  { architecture, trace }: TraceContext,
  layerIndex: number,
): number[] | undefined {
  return listNamedParameters(architecture.layers[layerIndex].parameters)
    .find(([, { segments }]) => segments)?.[1]
    .segments?.map(({ start, featureIndex }) => start + trace.layers[layerIndex].incoming[featureIndex]);
}

function formatTraceStep(
  context: TraceContext,
  title: string,
  { loss, update, layers }: ReturnType<typeof serializeTraceStep>,
): string {
  const formatValues = (values: readonly number[]) =>
    values
      .slice(0, MAX_PRINTED_VALUES)
      .map((value) => formatNumber(value, SIGNIFICANT_DIGITS))
      .join(' ') + (values.length > MAX_PRINTED_VALUES ? ' …' : '');
  const sections = layers.map(({ name, ...values }, layerIndex) => {
    const tableRows = listSelectedTableRows(context, layerIndex);
    const rows = Object.entries<number[] | number[][] | undefined>(values).flatMap(([key, list = []]) => {
      const lines = list.every((element) => typeof element === 'number')
        ? [formatValues(list)]
        : (tableRows?.map((row) => `[${row}] ${formatValues(list[row])}`) ?? list.map(formatValues)).slice(
            0,
            MAX_PRINTED_VALUES,
          );
      return lines.filter(Boolean).map((text, index) => [index === 0 ? `  ${key}` : '', text]);
    });
    return `${name}\n${formatTextTable(rows)}`;
  });
  const scopeLabel = update.scope === 'all' ? 'all training rows' : 'this row';
  return `${[`${title}: loss ${formatNumber(loss, SIGNIFICANT_DIGITS)}. The update is for ${scopeLabel}, at the rate ${update.rate}.`, ...sections].join('\n\n')}\n`;
}

/** Each step after the first uses the next training row and the weights updated by the previous step. */
export function handleTraceCommand(file: string, options: TraceCommandOptions): Promise<void> {
  return runWithDocument(file, async (document, context) => {
    const network = await loadModel(document, context);
    const settings = validateSettings(network, context.diagnostics);
    const tracer = await Tracer.start(network, network.dataset, options.member - 1);
    const { trainingRows } = tracer;
    const update = {
      scope:
        options.update ??
        (tracer.computeTotalGradients() ? getDefaultUpdateScope(settings, trainingRows.length) : 'row'),
      rate: settings.learningRate,
    };
    let { row } = options;
    const steps = Array.from({ length: options.steps }, (_, index) => {
      const title = `Step ${index + 1}: ${tracer.selectRow(row)}`;
      const traceContext = new TraceContext(tracer, options, update);
      const stepValues = serializeTraceStep(traceContext, row);
      const text = options.format
        ? renderAnswerKey(traceContext, row, title, options.format)
        : formatTraceStep(traceContext, `${title} (--row ${row})`, stepValues);
      tracer.weights = tracer.computeUpdatedWeights(update.scope, update.rate);
      row = trainingRows.find((trainingRow) => trainingRow > row) ?? trainingRows[0];
      return { stepValues, text };
    });
    const body = steps.map(({ text }) => text).join('\n');
    const laterSteps = steps.length > 1 ? steps.slice(1).map(({ stepValues }) => stepValues) : undefined;
    await printResult(options, { ...steps[0].stepValues, later: laterSteps }, () =>
      options.format ? ANSWER_KEY_FORMATS[options.format].wrapDocument(body) : body,
    );
  });
}
