import { loadDataset, type Dataset } from '../data/dataset';
import { getTask } from '../data/encoding/targets';
import { parseLabeledSubset } from '../data/labeled-subset';
import type { LoadContext } from '../data/load-table';
import { reportUnseenCategories } from '../data/quality/unseen-categories';
import { canDetectTrainingRows, excludeTrainingRows } from '../data/split/overlap';
import { mapSplits, SPLIT_NAMES, type SplitName } from '../data/split/split';
import { isHeldOut, resolveSplitDefaults } from '../data/split/stored-split';
import type { Subset } from '../data/subset';
import type { DataSpec } from '../document/schema';
import { listModelChanges, reportChanges } from '../model/changes';
import { countModelParameters } from '../model/ensemble';
import { getModelDataSpec } from '../model/inference-version';
import type { Model } from '../model/model';
import { getModelStatus, type ModelStatus } from '../model/status';
import { computeEvaluationMetrics, scoreRows } from '../training/scoring';
import { NOT_HELD_OUT_WARNING, type ScoreReport } from '../training/train';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { checkLabels, reportUnpredictedClasses } from './class-diagnostics';
import { createExternalTableParser, type ExternalTable } from './external-table';
import { computeOutOfFoldOutputs, type OutOfFoldOutputs } from './out-of-fold';
import { getTrainedPositiveClass } from './positive-class';
import { createScoringSession } from './scoring-session';

export interface EvaluationReport extends ScoreReport {
  /** The number of rows of the external table that were excluded because they are training rows. */
  readonly sharedRows?: number;
}

/** Returns the document's `data` section with the columns that the model was trained on. */
function getTrainedDataSpec(model: Model): DataSpec {
  const { document, encoding } = model;
  const getColumnNames = (columns: readonly { column: string }[]) => columns.map(({ column }) => column);
  const usedColumns = getColumnNames([...encoding.inputs, ...encoding.targets]);
  return {
    ...getModelDataSpec(model),
    inputs: getColumnNames(encoding.inputs),
    targets: getColumnNames(encoding.targets),
    task: getTask(encoding),
    ignore: undefined,
    positiveClass: getTrainedPositiveClass(model),
    types: Object.fromEntries(
      Object.entries(document.data.types ?? {}).filter(([name]) => !usedColumns.includes(name)),
    ),
  };
}

async function loadDocumentDataset(
  model: Model,
  context: LoadContext,
  isOptional: boolean,
): Promise<Dataset | undefined> {
  try {
    const { document, encoding } = model;
    const datasetContext = isOptional ? { ...context, diagnostics: new DiagnosticCollector() } : context;
    return await loadDataset(
      getTrainedDataSpec(model),
      datasetContext,
      encoding,
      resolveSplitDefaults(document, document.fitted),
    );
  } catch (error) {
    if (!isOptional || !(error instanceof InputError)) throw error;
    context.diagnostics.warn(
      'not-held-out',
      `The scores may include rows that were trained on, because the training data could not be read: ${error.message}`,
    );
    return undefined;
  }
}

/** The rows that a model is scored on. */
export interface EvaluationRows {
  /** Undefined if an external table is scored and the document's table cannot be read. */
  readonly dataset?: Dataset;
  readonly subsets: Partial<Record<SplitName, Subset>>;
  readonly heldOut: boolean;
  readonly sharedRows?: number;
}

/** Reads the document's splits with the columns of `model`. `externalTable` replaces the test split. */
export async function loadEvaluationRows(
  model: Model,
  context: LoadContext,
  externalTable?: ExternalTable,
): Promise<EvaluationRows> {
  const { diagnostics } = context;
  const { document, encoding } = model;
  const { fitted } = document;
  const dataset = await loadDocumentDataset(model, context, externalTable !== undefined);
  const heldOut = dataset !== undefined && isHeldOut(dataset, fitted);
  if (dataset && !heldOut) diagnostics.warn('not-held-out', NOT_HELD_OUT_WARNING);
  const subsets = { train: dataset?.train, validation: dataset?.validation, test: dataset?.test };
  if (externalTable === undefined) return { dataset, subsets, heldOut };

  const parser = await createExternalTableParser(externalTable, model, context);
  const externalSubset = parseLabeledSubset(parser, encoding, getTrainedDataSpec(model), diagnostics);
  const test = dataset && fitted ? excludeTrainingRows(externalSubset, dataset, diagnostics) : externalSubset;
  checkLabels(encoding, test, diagnostics);
  reportUnseenCategories(encoding.inputs, test, diagnostics);
  return {
    dataset,
    subsets: { ...subsets, test },
    heldOut: heldOut && (!fitted || canDetectTrainingRows(externalSubset, dataset)),
    sharedRows: externalSubset.rows.length - test.rows.length,
  };
}

export async function scoreEvaluationRows(
  model: Model,
  { subsets, heldOut, sharedRows }: EvaluationRows,
  outOfFold: OutOfFoldOutputs | undefined,
  diagnostics: DiagnosticCollector,
): Promise<EvaluationReport> {
  const { encoding } = model;
  const positiveClass = getTrainedPositiveClass(model);
  const splitNames = SPLIT_NAMES.filter((splitName) => subsets[splitName]);
  const { session, rows, settings } = await createScoringSession(
    model,
    splitNames.flatMap((splitName) => subsets[splitName] ?? []),
    diagnostics,
  );
  const splitMetrics = rows.map((splitRows) =>
    scoreRows(session, encoding, splitRows, settings, positiveClass),
  );
  reportUnpredictedClasses(splitMetrics, diagnostics);
  return {
    members: model.members.length,
    parameters: countModelParameters(model),
    rows: mapSplits((splitName) => subsets[splitName]?.rows.length ?? 0),
    sharedRows,
    metrics: {
      ...Object.fromEntries(splitNames.map((splitName, index) => [splitName, splitMetrics[index]])),
      outOfFold:
        outOfFold && computeEvaluationMetrics(outOfFold, encoding, outOfFold, settings, positiveClass),
    },
    heldOut,
    diagnostics: diagnostics.all,
  };
}

/**
 * Weights that changed after the run may have been fitted to their member's fold.
 * @param status The model's status, if the caller has it. Computing it hashes all weights.
 */
export const hasOutOfFoldScore = (model: Model, status?: ModelStatus): boolean =>
  model.members.length > 1 &&
  model.dataset !== undefined &&
  isHeldOut(model.dataset, model.document.fitted) &&
  !(status ?? getModelStatus(model)).changed.includes('weights');

/** Scores the document's splits. `externalTable` replaces the test split. */
export async function evaluateModel(
  model: Model,
  context: LoadContext,
  externalTable?: ExternalTable,
): Promise<EvaluationReport> {
  const rows = await loadEvaluationRows(model, context, externalTable);
  const { dataset } = rows;
  const modelWithRows = { ...model, dataset };
  const status = getModelStatus(modelWithRows);
  reportChanges(model, listModelChanges(modelWithRows, status), context.diagnostics);
  const outOfFold = hasOutOfFoldScore(modelWithRows, status)
    ? await computeOutOfFoldOutputs(modelWithRows)
    : undefined;
  return scoreEvaluationRows(model, rows, outOfFold, context.diagnostics);
}
