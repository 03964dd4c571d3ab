import { getClassTarget, getNumericTargets } from '../data/encoding/targets';
import { parseColumnsWithFormats } from '../data/labeled-subset';
import { loadMainTable, type LoadContext } from '../data/load-table';
import { formatDate, MS_PER_DAY } from '../data/parsing/dates';
import { TableParser } from '../data/parsing/table-parser';
import { flagRows } from '../data/quality/prediction-flags';
import { reportUnseenCategories } from '../data/quality/unseen-categories';
import { deduplicateColumnNames } from '../data/readers/grid';
import { getAllRowIndices } from '../data/table/row-indices';
import { formatRowLocation } from '../data/table/table';
import { writeCsv } from '../data/table/write-csv';
import type { NumericTarget } from '../document/schema';
import type { ThreadConfig } from '../engine/runtime';
import { losses } from '../ir/losses';
import { listColumnChanges, reportChanges } from '../model/changes';
import { getModelDataSpec } from '../model/inference-version';
import { isImported, type Model } from '../model/model';
import { getDocumentPrecision } from '../model/precision';
import { MIN_PARALLEL_MAC_COUNT } from '../training/model-session';
import { RunError } from '../util/errors';
import { formatTruncatedList, pluralize, quoteString } from '../util/text';
import { createExternalTableParser, type ExternalTable } from './external-table';
import { getPredictedClass, toTargetUnit } from './metrics';
import { createScoringSession } from './scoring-session';

/** The significant decimal digits of each precision. */
const SIGNIFICANT_DIGITS = { f32: 7, f64: 15 };
const PROBABILITY_DIGITS = 6;

export type PredictedValue = string | number | boolean;

/** The predictions as `--json` prints them. Every list except `classes` has one entry per row. */
export interface PredictResult {
  /** A class label, a number or an ISO date. A list of numbers if the model has several targets. */
  readonly predictions: (PredictedValue | PredictedValue[])[];
  /** The values of the output layer. */
  readonly outputs: number[][];
  /** For classification: the class labels, in the order of `probabilities`. */
  readonly classes?: PredictedValue[];
  /** Present if the output layer gives probabilities. */
  readonly probabilities?: number[][];
  /** The cells that were imputed, unseen or outside the training range. */
  readonly flags: string[][];
}

/** Converts the labels to numbers or booleans if all of them are JSON literals of that type. */
export function parseClassLabels(classes: readonly string[]): readonly PredictedValue[] {
  if (classes.every((label) => String(Number(label)) === label)) return classes.map(Number);
  return classes.every((label) => label === 'true' || label === 'false')
    ? classes.map((label) => label === 'true')
    : classes;
}

export const hasProbabilityOutputs = ({ architecture }: Model): boolean =>
  losses.crossEntropy.requiredActivations.some((name) => name === architecture.output.activation);

/** Removes rounding noise. The network outputs `value − center`, so `digits` applies to that difference. */
function roundPrediction(value: number, { type, center, factor }: NumericTarget, digits: number): number {
  const unit = type === 'date' ? MS_PER_DAY : 1;
  const getDecimalExponent = (magnitude: number) => Math.floor(Math.log10(Math.abs(magnitude * unit) || 1));
  const distance = center === 0 ? value : Math.max(Math.abs(value - center), 1 / Math.abs(factor));
  const significantDigits = Math.max(
    1,
    Math.min(SIGNIFICANT_DIGITS.f64, digits + getDecimalExponent(value) - getDecimalExponent(distance)),
  );
  return Number((value * unit).toPrecision(significantDigits)) / unit;
}

/** A model's predictions for every row of a table. */
export class Predictions {
  private readonly units: number;
  private readonly labels?: readonly PredictedValue[];
  /** The class labels if the outputs are probabilities, otherwise empty. */
  private readonly probabilityClasses: readonly string[];

  constructor(
    readonly model: Model,
    readonly parser: TableParser,
    private readonly outputs: Float64Array,
    readonly flags: readonly (string[] | undefined)[],
  ) {
    const { units } = model.architecture.output;
    const classes = getClassTarget(model.encoding)?.classes;
    this.units = units;
    this.labels = classes && parseClassLabels(classes);
    this.probabilityClasses = classes && hasProbabilityOutputs(model) ? classes : [];
  }

  toJSON(): PredictResult {
    const mapRows = <T>(getValue: (row: number) => T) =>
      Array.from({ length: this.parser.table.rowCount }, (_, row) => getValue(row));
    const levels = this.model.architecture.classLevels;
    const hasProbabilities = this.probabilityClasses.length > 0;
    return {
      predictions: mapRows((row) =>
        this.model.encoding.targets.length === 1
          ? this.getPredictedValues(row)[0]
          : this.getPredictedValues(row),
      ),
      outputs: mapRows((row) =>
        this.getOutputs(row).map((output) =>
          levels ? levels[0] + output * (levels[1] - levels[0]) : output,
        ),
      ),
      ...(this.labels && { classes: [...this.labels] }),
      ...(hasProbabilities && { probabilities: mapRows((row) => this.getProbabilities(row)) }),
      flags: mapRows((row) => this.flags[row] ?? []),
    };
  }

  /** Yields the table, with the prediction columns appended, as chunks of CSV. */
  toCsvChunks(): Generator<string> {
    const { table } = this.parser;
    const digits = SIGNIFICANT_DIGITS[getDocumentPrecision(this.model.document)];
    const addedColumns = [
      ...this.model.encoding.targets.map(({ column }) => `predicted_${column}`),
      ...this.probabilityClasses.map((label) => `probability_${label}`),
      'flags',
    ];
    const names = deduplicateColumnNames([...table.columns.map(({ name }) => name), ...addedColumns]);
    const getRowCells = (row: number) => [
      ...this.getPredictedValues(row, digits).map((prediction) =>
        typeof prediction === 'boolean' ? String(prediction) : prediction,
      ),
      ...this.getProbabilities(row).map((probability) => Number(probability.toPrecision(PROBABILITY_DIGITS))),
      this.flags[row]?.join('; ') ?? '',
    ];
    return writeCsv(
      table,
      { names, stringValues: this.labels?.map(String) ?? [], getCells: getRowCells },
      this.parser.resolveTableDecimalMark(),
    );
  }

  private getOutputs(row: number): number[] {
    const outputs = new Array<number>(this.units);
    for (let unit = 0; unit < this.units; unit++) outputs[unit] = this.outputs[row * this.units + unit];
    return outputs;
  }

  getPredictedValues(row: number, digits?: number): PredictedValue[] {
    if (this.labels) return [this.labels[getPredictedClass(this.outputs, row, this.units)]];
    return getNumericTargets(this.model.encoding).map((target, index) => {
      const exact = toTargetUnit(target, this.outputs[row * this.units + index]);
      const value = digits ? roundPrediction(exact, target, digits) : exact;
      return target.type === 'date' ? formatDate(value) : value;
    });
  }

  getProbabilities(row: number): number[] {
    if (this.probabilityClasses.length === 0) return [];
    return this.units === 1 ? [1 - this.outputs[row], this.outputs[row]] : this.getOutputs(row);
  }
}

/** Predicts the rows of `externalTable`, or of the document's table if it is undefined. */
export async function predictTable(
  model: Model,
  context: LoadContext,
  externalTable?: ExternalTable,
  threads?: ThreadConfig,
): Promise<Predictions> {
  reportChanges(model, listColumnChanges(model), context.diagnostics);
  const spec = getModelDataSpec(model);
  const parser =
    externalTable === undefined
      ? new TableParser(await loadMainTable(spec, context), spec)
      : await createExternalTableParser(externalTable, model, context);
  const { table } = parser;
  const subset = {
    table,
    inputs: parseColumnsWithFormats(parser, model.encoding.inputs, context.diagnostics),
    targets: [],
    rows: getAllRowIndices(table),
  };
  if (table.rowCount === 0) return new Predictions(model, parser, new Float64Array(), []);

  const isLarge =
    table.rowCount * model.architecture.macCount * model.members.length > MIN_PARALLEL_MAC_COUNT;
  const { session, rows } = await createScoringSession(
    model,
    [subset],
    context.diagnostics,
    isLarge ? threads : undefined,
  );
  let outputs;
  try {
    ({ outputs } = session.evaluate(rows[0]));
  } finally {
    await session.runtime.dispose();
  }
  const overflowIndex = outputs.findIndex((output) => !Number.isFinite(output));
  if (overflowIndex >= 0)
    throw new RunError(
      'numeric-overflow',
      `${formatRowLocation(table, Math.floor(overflowIndex / model.architecture.output.units))}: the values are too large to compute with.`,
    );
  // The training range of an imported model is unknown.
  const unboundedRange = isImported(model.document.fitted) && { min: -Infinity, max: Infinity };
  const inputs = model.encoding.inputs.map((input) => ({ ...input, ...unboundedRange }));
  const { flags, expectedFlags } = flagRows(inputs, subset);
  reportUnseenCategories(inputs, subset, context.diagnostics);
  if (expectedFlags.length > 0)
    context.diagnostics.info(
      'expected-flags',
      `Expected in new rows, and therefore not flagged: ${formatTruncatedList(expectedFlags.map(quoteString))}.`,
    );
  const flaggedCount = flags.filter(Boolean).length;
  if (flaggedCount > 0)
    context.diagnostics.info(
      'flagged-rows',
      `${pluralize(flaggedCount, 'row has', 'rows have')} values that were imputed, unseen or out of the training range: see "flags".`,
    );
  return new Predictions(model, parser, outputs, flags);
}
