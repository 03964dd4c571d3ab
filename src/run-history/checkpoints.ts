// Creates a run's initial and final checkpoints, and restores either into a document.

import type { LoadContext } from '../data/load-table';
import { mapSplits } from '../data/split/split';
import { parseDocument } from '../document/parse';
import type { DataSpec, FittedState, NetworkDocument } from '../document/schema';
import { serializeDocument } from '../document/serialize';
import { evaluateModel } from '../evaluation/evaluate';
import type { FileAccessor } from '../fs/file-accessor';
import { replaceMembers } from '../model/ensemble';
import { loadModel } from '../model/load-model';
import type { Model, ModelWithDataset } from '../model/model';
import { computeFingerprints, getModelStatus } from '../model/status';
import { storeWeights } from '../model/weight-storage';
import type { TrainedSections } from '../training/apply-result';
import { resolvePrecision } from '../training/resolve-settings';
import { summarizeMetrics, type TrainingResult, type TrainingRun } from '../training/train';
import { DiagnosticCollector, type Diagnostic } from '../util/diagnostics';
import { formatTruncatedList } from '../util/text';

export type CheckpointKind = 'first' | 'last';

type Checkpoint = Required<TrainedSections> & Pick<NetworkDocument, 'training'>;

/**
 * `first` holds the scores of `last`. Its own are computed on restore, which saves each run an evaluation.
 * The run history stores these keys, so they must not be renamed.
 */
export type Checkpoints = Record<CheckpointKind, Checkpoint> & Pick<NetworkDocument, 'data'>;

export interface RestoreResult {
  readonly text: string;
  /** Reports restored `data` settings, and a table that is missing or has changed. */
  readonly diagnostics: readonly Diagnostic[];
}

/**
 * @param initialModel The model before the first training step.
 * @param fileAccessor Receives the weights files of a large network.
 */
export async function createCheckpoints(
  initialModel: ModelWithDataset,
  run: TrainingRun,
  { changes: { layers, fitted }, members: finalMembers }: TrainingResult,
  fileAccessor: FileAccessor,
): Promise<Checkpoints> {
  const finalModel = replaceMembers({ ...run.network, specs: layers }, finalMembers);
  const createCheckpoint = async (
    { document, specs, architecture, members }: Model,
    overrides: Partial<FittedState>,
  ) => ({
    layers: await storeWeights(specs, architecture, members, run.settings.precision, fileAccessor),
    training: document.training,
    fitted: { ...fitted, ...overrides },
  });
  return {
    data: initialModel.document.data,
    first: await createCheckpoint(initialModel, {
      bestEpoch: 0,
      fingerprint: { ...fitted.fingerprint, ...computeFingerprints(initialModel, initialModel.members) },
    }),
    last: await createCheckpoint(finalModel, {}),
  };
}

const isJsonEqual = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Returns `saved`, but with the inline rows of `current`, and with its path for a file that has moved. */
async function mergeDataSpecs(
  saved: DataSpec,
  current: DataSpec,
  fileAccessor: FileAccessor,
): Promise<DataSpec> {
  const data = { ...saved };
  const getVersion = async (path: string) => (await fileAccessor.open(path).catch(() => undefined))?.version;
  if (saved.rows && current.rows && isJsonEqual(saved.columns, current.columns)) data.rows = current.rows;
  for (const key of ['file', 'validation', 'test'] as const) {
    const [path, currentPath] = [saved[key], current[key]];
    if (typeof path !== 'string' || typeof currentPath !== 'string') continue;
    const version = await getVersion(path);
    // In the editor, the previous path of a moved table opens the same file as its current path.
    if (version === undefined || version === (await getVersion(currentPath))) data[key] = currentPath;
  }
  return data;
}

async function recomputeScores(
  document: NetworkDocument,
  fitted: FittedState,
  context: LoadContext,
): Promise<FittedState> {
  const { metrics, heldOut } = await evaluateModel(
    await loadModel(document, context, { table: 'skip' }),
    context,
  );
  const {
    train = fitted.scores.train,
    validation,
    test,
  } = mapSplits((splitName) => metrics[splitName] && summarizeMetrics(metrics[splitName]));
  const outOfFold = metrics.outOfFold && summarizeMetrics(metrics.outOfFold);
  return { ...fitted, scores: { train, validation, test, outOfFold }, heldOut };
}

/** @param runFileAccessor Reads the run's weights files, which are copied for the document. */
export async function restoreCheckpoint(
  text: string,
  checkpoints: Checkpoints,
  checkpointKind: CheckpointKind,
  runFileAccessor: FileAccessor,
  baseContext: LoadContext,
): Promise<RestoreResult> {
  const context = { ...baseContext, diagnostics: new DiagnosticCollector() };
  const { fileAccessor } = context;
  const currentDocument = parseDocument(text);
  const data = await mergeDataSpecs(checkpoints.data, currentDocument.data, fileAccessor);
  const { layers, training, fitted } = checkpoints[checkpointKind];
  const document = { ...currentDocument, data, layers, training, fitted };

  // Verify that the checkpoint loads with the current table before writing anything.
  const checkpointContext = {
    ...context,
    fileAccessor: { ...fileAccessor, readWeights: (name: string) => runFileAccessor.readWeights(name) },
  };
  const { specs, architecture, members } = await loadModel(document, checkpointContext, {
    table: 'skip',
    weights: 'required',
  });
  const restoredModel = await loadModel(document, checkpointContext, { table: 'optional' });
  if (checkpointKind === 'first')
    document.fitted = await recomputeScores(document, fitted, checkpointContext);
  document.layers = await storeWeights(
    specs,
    architecture,
    members,
    resolvePrecision(fitted.training),
    fileAccessor,
  );

  const diagnostics = new DiagnosticCollector();
  const keys = Object.keys({ ...currentDocument.data, ...data }) as (keyof DataSpec)[];
  const changedKeys = keys
    .filter((key) => !isJsonEqual(data[key], currentDocument.data[key]))
    .map((key) => `"data.${key}"`);
  if (changedKeys.length > 0)
    diagnostics.info('data-settings-restored', `Also restored: ${formatTruncatedList(changedKeys)}.`);
  const { tableError } = restoredModel;
  if (tableError) diagnostics.warn(tableError.code, tableError.message, tableError.path);
  else if (getModelStatus(restoredModel).status === 'stale')
    diagnostics.warn(
      'stale',
      'The table has changed since that run, so its weights and scores are for the previous rows.',
    );
  return { text: serializeDocument(text, document), diagnostics: diagnostics.all };
}
