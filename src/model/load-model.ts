import { isDeepStrictEqual } from 'node:util';
import { getFeatureNames, getOutputSpec } from '../data/encoding/encode';
import { getInputTraits } from '../data/encoding/input-traits';
import type { LoadContext } from '../data/load-table';
import { MIN_ROWS_TO_SPLIT } from '../data/split/split-policy';
import type { LayerSpec, NetworkDocument } from '../document/schema';
import { chooseDefaultMemberCount } from '../training/defaults';
import { resolveDefaultLayers } from '../training/resolve-settings';
import { getProblemSize } from '../training/setup';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import { resolveArchitecture, type Architecture, type OutputSpec } from './architecture';
import { resolveEncodedArchitecture } from './encoded-architecture';
import {
  coversTargets,
  encodeAllColumns,
  getWeightOrigin,
  loadEncodedDataset,
  type WeightOrigin,
} from './encoded-dataset';
import { getMemberSeed, replaceMembers, unifyPruningMasks } from './ensemble';
import { checkIndexFeatureReaders } from './index-features';
import { loadWeights } from './load-weights';
import { getTrainingSeed, hasStoredWeights, isFitted, type Model, type ModelWithDataset } from './model';
import { findShapeMismatch, remapWeights } from './remap-weights';
import { setStoredParameters } from './weight-storage';
import { findLayerWithoutWeights, reinitializeKeepingMask, type Weights } from './weights';

export interface LoadModelOptions {
  /**
   * - `required` (default): reads the table, and remaps the weights to its current columns.
   * - `optional`: the same, but a trained model loads as it was trained, with `tableError`, if its file cannot be
   *   read or lacks a column that `data` names.
   * - `skip`: loads a trained model as it was trained. Any other document still needs its table.
   */
  readonly table?: 'required' | 'optional' | 'skip';
  /**
   * - `optional` (default): loads the weights that are stored.
   * - `required`: throws unless every layer has its weights.
   * - `reset`: keeps only frozen layers and pruning masks, and fits a new encoding, for training from scratch.
   *   An ensemble loads as one member, unless its members differ in a frozen layer.
   */
  readonly weights?: 'optional' | 'required' | 'reset';
}

function checkShapes(architecture: Architecture, members: readonly Weights[]): void {
  for (const [memberIndex, weights] of members.entries())
    weights.forEach((layer, index) => {
      const error = findShapeMismatch(architecture, index, layer, memberIndex);
      if (error) throw error;
    });
}

/** Keeps frozen layers and pruning masks. Returns one member, unless the members differ in a frozen layer. */
function resetMembers({ layers }: Architecture, members: readonly Weights[], seed: number): Weights[] {
  const differInFrozenLayer = members.some((weights) =>
    layers.some(({ frozen }, index) => frozen && !isDeepStrictEqual(weights[index], members[0][index])),
  );
  return (differInFrozenLayer ? members : [members[0]]).map((weights, memberIndex) =>
    layers.map((layer, index) =>
      layer.frozen
        ? weights[index]
        : reinitializeKeepingMask(layer, weights[index], getMemberSeed(seed, memberIndex)),
    ),
  );
}

/** Removes the output layer's parameters, and the settings that it only has because of `previousOutputs`. */
function resetOutputLayer(specs: readonly LayerSpec[], previousOutputs: OutputSpec): LayerSpec[] {
  const defaults = resolveArchitecture([{}], 1, previousOutputs).output;
  const { units, activation, bias, ...rest } = specs[specs.length - 1];
  const output = {
    ...rest,
    units: units === defaults.units || units === previousOutputs.count ? undefined : units,
    activation: activation === defaults.activation ? undefined : activation,
    bias,
  };
  return specs.with(-1, setStoredParameters(output, {}));
}

async function readStoredWeights(
  specs: readonly LayerSpec[],
  areNeeded: boolean,
  { fileAccessor, diagnostics }: LoadContext,
): Promise<Weights[]> {
  try {
    return await loadWeights(specs, fileAccessor);
  } catch (error) {
    if (areNeeded || !(error instanceof InputError)) throw error;
    diagnostics.warn(
      error.code,
      `The stored weights could not be read, so any pruned connections are restored. ${error.message}`,
      error.path,
    );
    return [specs.map(() => ({}))];
  }
}

function reportChangedInputs(
  before: readonly string[],
  after: readonly string[],
  diagnostics: DiagnosticCollector,
): void {
  const listMissing = (names: readonly string[], others: readonly string[]) =>
    [...new Set(names).difference(new Set(others))].map(quoteString);
  const [added, dropped] = [listMissing(after, before), listMissing(before, after)];
  if (added.length > 0)
    diagnostics.info('inputs-changed', `New inputs start with weight 0: ${formatTruncatedList(added)}.`);
  if (dropped.length > 0)
    diagnostics.info(
      'inputs-changed',
      `The weights of removed inputs are discarded: ${formatTruncatedList(dropped)}.`,
    );
}

/** If the table makes the default model a single network, splits it again so that it has validation rows. */
async function loadDatasetForMembers(document: NetworkDocument, context: LoadContext, origin: WeightOrigin) {
  const loaded = await loadEncodedDataset(document, context, origin);
  const { data, layers, training } = document;
  const problemSize = getProblemSize(loaded.dataset, loaded.encoding);
  const needsNewSplit =
    !(layers ?? training?.ensemble) &&
    data.validation === undefined &&
    problemSize.validationRowCount === 0 &&
    problemSize.trainingRowCount >= MIN_ROWS_TO_SPLIT &&
    chooseDefaultMemberCount(problemSize) === 1;
  return needsNewSplit
    ? loadEncodedDataset({ ...document, training: { ...training, ensemble: 1 } }, context, origin)
    : loaded;
}

async function loadWithTable(
  document: NetworkDocument,
  context: LoadContext,
  isReset: boolean,
): Promise<ModelWithDataset> {
  const { diagnostics } = context;
  const origin = getWeightOrigin(document, isReset);
  const encodedDataset = await loadDatasetForMembers(document, context, origin);
  const { dataset, encoding } = encodedDataset;
  const features = getFeatureNames(encoding);
  const problemSize = getProblemSize(dataset, encoding);
  const { fitted } = document;

  let specs = document.layers ?? resolveDefaultLayers(problemSize, document.training);
  if (
    fitted &&
    (!coversTargets(fitted, encoding) || getOutputSpec(fitted).count !== problemSize.outputs.count)
  ) {
    specs = resetOutputLayer(specs, getOutputSpec(fitted));
    if (origin.continuedRun)
      diagnostics.warn(
        'weights-discarded',
        'The targets have changed, so the output layer is reinitialized.',
      );
  }
  const architecture = resolveEncodedArchitecture(specs, encoding);
  checkIndexFeatureReaders(architecture);

  const excludesManualColumns = origin.isManual && dataset.roles.excludedColumns.size > 0;
  const oldEncoding = excludesManualColumns ? await encodeAllColumns(document, context) : origin.previousRun;
  const oldFeatures = oldEncoding ? getFeatureNames(oldEncoding) : features;
  const oldTraits = getInputTraits(oldEncoding ?? encoding);
  const haveInputsChanged = !isDeepStrictEqual(
    [oldFeatures, oldTraits],
    [features, getInputTraits(encoding)],
  );
  const oldArchitecture = haveInputsChanged
    ? resolveArchitecture(specs, oldFeatures.length, problemSize.outputs, oldTraits)
    : architecture;
  const storedMembers = await readStoredWeights(specs, origin.keepsWeights, context);
  const isDiscarded = (index: number) =>
    isReset &&
    !architecture.layers[index].frozen &&
    storedMembers.some((weights) => findShapeMismatch(oldArchitecture, index, weights[index]));
  let members = storedMembers.map((weights): Weights =>
    weights.map((layer, index) => (isDiscarded(index) ? {} : layer)),
  );
  checkShapes(oldArchitecture, members);
  members = unifyPruningMasks(members);
  const seed = getTrainingSeed(document);
  if (haveInputsChanged) {
    members = members.map((weights, memberIndex) =>
      remapWeights(
        { architecture: oldArchitecture, features: oldFeatures },
        weights,
        { architecture, features },
        getMemberSeed(seed, memberIndex),
      ),
    );
    if (origin.keepsWeights) reportChangedInputs(oldFeatures, features, diagnostics);
  }
  if (isReset) members = resetMembers(architecture, members, seed);

  return replaceMembers({ ...encodedDataset, document, specs, architecture, problemSize }, members);
}

/** @param document Satisfies `isFitted`. */
async function loadAsTrained(document: NetworkDocument, { fileAccessor }: LoadContext): Promise<Model> {
  const { fitted: encoding, layers: specs } = document as Required<NetworkDocument>;
  const architecture = resolveEncodedArchitecture(specs, encoding);
  checkIndexFeatureReaders(architecture);
  const members = await loadWeights(specs, fileAccessor);
  checkShapes(architecture, members);
  return replaceMembers({ document, specs, architecture, encoding }, unifyPruningMasks(members));
}

export const isTableUnreadable = (error: unknown): error is InputError =>
  error instanceof InputError && String(error.path) === 'data,file';

const isColumnMissing = (error: unknown): error is InputError =>
  error instanceof InputError && error.code === 'unknown-column' && error.path?.[0] === 'data';

/** Resolves a document into a model. Every command, query and library function gets its model here. */
export function loadModel(
  document: NetworkDocument,
  context: LoadContext,
  options?: LoadModelOptions & { table?: 'required' },
): Promise<ModelWithDataset>;
export function loadModel(
  document: NetworkDocument,
  context: LoadContext,
  options: LoadModelOptions,
): Promise<Model>;
export async function loadModel(
  document: NetworkDocument,
  context: LoadContext,
  { table = 'required', weights = 'optional' }: LoadModelOptions = {},
): Promise<Model> {
  if (weights === 'required' && !hasStoredWeights(document))
    throw new InputError('untrained', 'The network has no weights yet. Train it first.', []);
  const model =
    table === 'skip' && isFitted(document)
      ? await loadAsTrained(document, context)
      : await loadWithTable(document, context, weights === 'reset').catch(async (error: unknown) => {
          const isTableError = isTableUnreadable(error) || isColumnMissing(error);
          if (table !== 'optional' || !isTableError || !isFitted(document)) throw error;
          context.diagnostics[error.code === 'no-table' ? 'info' : 'warn'](
            error.code,
            error.message,
            error.path,
          );
          return { ...(await loadAsTrained(document, context)), tableError: error };
        });
  const untrainedIndex =
    weights === 'required' ? findLayerWithoutWeights(model.architecture, model.weights) : -1;
  if (untrainedIndex >= 0)
    throw new InputError('untrained', 'This layer has no weights yet. Train it first.', [
      'layers',
      untrainedIndex,
    ]);
  return model;
}
