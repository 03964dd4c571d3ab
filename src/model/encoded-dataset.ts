// Reads a document's table, and chooses its encoding: refitted, or continued from the stored weights.

import { loadDataset, type Dataset } from '../data/dataset';
import { chooseCategoryForm, fitClasses, fitInputs } from '../data/encoding/fit';
import { fitTargetsForActivation } from '../data/encoding/fit-targets';
import { countValues } from '../data/encoding/statistics';
import { getClassTarget, getNumericTargets, getTask } from '../data/encoding/targets';
import type { LoadContext } from '../data/load-table';
import type { ColumnFormat } from '../data/parsing/parsed-column';
import { reportNewCategories } from '../data/quality/unseen-categories';
import { isHeldOut, resolveSplitDefaults } from '../data/split/stored-split';
import type { EncodingOptions } from '../document/encoding-schema';
import type {
  Encoding,
  FittedState,
  InferenceVersion,
  NetworkDocument,
  ScalingMethod,
} from '../document/schema';
import { hashJson } from '../document/section-hashes';
import { algorithms } from '../training/optimizers';
import { getOutputActivation } from '../training/setup';
import { DiagnosticCollector } from '../util/diagnostics';
import { allowsIndexFeatures } from './index-features';
import { resolveInferenceVersion } from './inference-version';
import { hasStoredLayerWeights, hasStoredWeights, isImported, type ModelWithDataset } from './model';

/** What a load keeps of the document's weights. */
export interface WeightOrigin {
  /** The run that produced the stored weights, if one did. */
  readonly previousRun?: FittedState;
  /** `previousRun`, unless the weights are reset. */
  readonly continuedRun?: FittedState;
  /** Whether any stored weights are kept. A reset keeps those of frozen layers. */
  readonly keepsWeights: boolean;
  /** Whether the stored weights were entered manually. */
  readonly isManual: boolean;
}

export function getWeightOrigin(document: NetworkDocument, isReset: boolean): WeightOrigin {
  const previousRun = hasStoredWeights(document) ? document.fitted : undefined;
  return {
    previousRun,
    continuedRun: isReset ? undefined : previousRun,
    keepsWeights:
      document.layers?.some((spec) => hasStoredLayerWeights(spec) && (!isReset || spec.frozen)) ?? false,
    isManual: hasStoredWeights(document) && !previousRun,
  };
}

function chooseScale(
  { data, training }: NetworkDocument,
  { keepsWeights, previousRun }: WeightOrigin,
): ScalingMethod {
  // `auto` clips outliers softly, which would distort a linear fit and prevent extrapolating a trend.
  const extrapolates = Boolean(data.time) || training?.algorithm === 'leastSquares';
  const defaultScale = data.rows ? 'none' : extrapolates ? 'standard' : 'auto';
  return data.scale ?? (keepsWeights ? (previousRun?.scale ?? 'none') : defaultScale);
}

/** The default network bounds its targets. Training stores its layers, and `fitted` then records the bound. */
export function shouldBoundTargets(
  { data, layers, training, fitted }: NetworkDocument,
  inference: InferenceVersion,
): boolean {
  if (data.nonNegative !== undefined) return data.nonNegative;
  if (layers)
    return (
      fitted !== undefined && getNumericTargets(fitted).some(({ lowerBound }) => lowerBound !== undefined)
    );
  return (
    inference > 1 && !data.rows && !(training?.algorithm && algorithms[training.algorithm].defaultLayers)
  );
}

const getColumnKey = ({ type, column }: ColumnFormat): string => `${type} ${column}`;

/** @param knownInputs If these cover all input columns, they are used and no statistics are computed. */
function fitEncoding(
  document: NetworkDocument,
  { train, roles }: Dataset,
  options: EncodingOptions,
  diagnostics: DiagnosticCollector,
  knownInputs: Encoding['inputs'] = [],
): Encoding {
  const { inference, scale } = options;
  const isOtherTask = document.fitted !== undefined && getTask(document.fitted) !== roles.task;
  const targets: Encoding['targets'] =
    roles.task === 'classification'
      ? [fitClasses(train)]
      : fitTargetsForActivation(isOtherTask ? 'linear' : getOutputActivation(document), train, options);
  const inputsByKey = new Map(knownInputs.map((input) => [getColumnKey(input), input]));
  const inputs = train.inputs.flatMap(({ format }) => inputsByKey.get(getColumnKey(format)) ?? []);
  return {
    inference: inference === 1 ? undefined : inference,
    scale,
    inputs: inputs.length === train.inputs.length ? inputs : fitInputs(train, options, diagnostics),
    targets,
  };
}

/** Returns the encoding that manually entered weights refer to: every column, unscaled. */
export async function encodeAllColumns(document: NetworkDocument, context: LoadContext): Promise<Encoding> {
  const diagnostics = new DiagnosticCollector();
  const inference = resolveInferenceVersion(document, true);
  const dataset = await loadDataset(
    { ...document.data, inference },
    { ...context, diagnostics },
    'allColumns',
    resolveSplitDefaults(document),
  );
  return fitEncoding(
    document,
    dataset,
    { inference, scale: 'none', allowsIndices: allowsIndexFeatures(document) },
    diagnostics,
  );
}

/** Whether `current` has the target columns of `previous`, and no new class. */
export function coversTargets(previous: Encoding, current: Encoding): boolean {
  const describeTargets = ({ targets }: Encoding) =>
    JSON.stringify(targets.map((target) => [target.column, target.type, 'classes' in target]));
  const classes = getClassTarget(previous)?.classes ?? [];
  return (
    describeTargets(previous) === describeTargets(current) &&
    (getClassTarget(current)?.classes ?? []).every((label) => classes.includes(label))
  );
}

/** An imported network keeps its scaling, and takes ranges and baselines from its first table. */
function mergeStatistics(imported: Encoding, current: Encoding): Encoding {
  const currentInputs = new Map(current.inputs.map((input) => [input.column, input]));
  const inputs = imported.inputs.map((input) => {
    const measured = currentInputs.get(input.column);
    return input.type === 'number' && measured?.type === 'number'
      ? {
          ...measured,
          center: input.center,
          factor: input.factor,
          clip: input.clip,
          missingIndicator: input.missingIndicator,
        }
      : input;
  });
  const targets = imported.targets.map((target, index) =>
    coversTargets(imported, current) ? { ...target, baseline: current.targets[index].baseline } : target,
  );
  return { scale: imported.scale, inputs, targets: targets as Encoding['targets'] };
}

/** Returns the targets of `previous`, without a bound that the current training rows violate. */
function continueTargets(previous: Encoding, current: Encoding): Encoding['targets'] {
  if (getClassTarget(previous)) return previous.targets;
  return getNumericTargets(previous).map(({ lowerBound, ...target }, index) =>
    lowerBound === undefined || getNumericTargets(current)[index].lowerBound === undefined
      ? target
      : { ...target, lowerBound },
  );
}

/** Adds the values that occur once in `train`, since fitting again would not give them a feature either. */
function includeRareValues(inputs: Encoding['inputs'], train: Dataset['train']): Encoding['inputs'] {
  return inputs.map((input, index) => {
    if (input.type !== 'category' || !input.rareFraction) return input;
    const column = train.inputs[index];
    const rareValues = [...countValues(column, train.rows)].flatMap(([value, count]) =>
      count === 1 ? column.labels[value] : [],
    );
    return { ...input, values: [...input.values, ...rareValues] };
  });
}

/** Returns `current`, in which each column that `fitted` also has keeps the encoding of `fitted`. */
function continueEncoding(fitted: FittedState, current: Encoding, options: EncodingOptions): Encoding {
  const previous = isImported(fitted) ? mergeStatistics(fitted, current) : fitted;
  const previousInputs = new Map(previous.inputs.map((input) => [getColumnKey(input), input]));
  return {
    inference: current.inference,
    scale: previous.scale,
    inputs: current.inputs
      .map((input) => previousInputs.get(getColumnKey(input)) ?? input)
      .map((input) => (input.type === 'category' ? chooseCategoryForm(input, options) : input)),
    targets: coversTargets(previous, current) ? continueTargets(previous, current) : current.targets,
  };
}

type EncodedDataset = Pick<ModelWithDataset, 'dataset' | 'encoding' | 'encodingOptions' | 'heldOut'>;

export async function loadEncodedDataset(
  document: NetworkDocument,
  context: LoadContext,
  origin = getWeightOrigin(document, false),
): Promise<EncodedDataset> {
  const { previousRun, continuedRun, keepsWeights, isManual } = origin;
  const inference = resolveInferenceVersion(document, keepsWeights);
  const data = { ...document.data, inference };
  const previousEncoding = continuedRun
    ? { inference, scale: continuedRun.scale, inputs: continuedRun.inputs, targets: continuedRun.targets }
    : isManual && keepsWeights
      ? 'allColumns'
      : undefined;
  const retainedRun = keepsWeights ? previousRun : undefined;
  const defaults = resolveSplitDefaults(document, retainedRun);
  const scale = continuedRun?.scale ?? chooseScale(document, origin);
  if (scale !== (data.scale ?? scale))
    context.diagnostics.warn(
      'ignored-setting',
      `"data.scale" takes effect when you train from scratch. The stored weights keep the scaling "${scale}".`,
      ['data', 'scale'],
    );
  const encodingOptions = {
    inference,
    scale,
    boundsTargets: shouldBoundTargets(document, inference),
    allowsIndices: allowsIndexFeatures(document),
  };

  async function load(diagnostics: DiagnosticCollector) {
    const dataset = await loadDataset(data, { ...context, diagnostics }, previousEncoding, defaults);
    const knownInputs = isImported(continuedRun) ? undefined : continuedRun?.inputs;
    const refitted = fitEncoding(document, dataset, encodingOptions, diagnostics, knownInputs);
    const encoding = continuedRun ? continueEncoding(continuedRun, refitted, encodingOptions) : refitted;
    if (continuedRun)
      reportNewCategories(
        includeRareValues(encoding.inputs, dataset.train),
        inference,
        dataset.train,
        diagnostics,
      );
    return { dataset, encoding, encodingOptions, heldOut: isHeldOut(dataset, retainedRun) };
  }
  if (!context.datasetCache) return load(context.diagnostics);
  const paths = [data.file, data.validation, data.test].filter((path) => typeof path === 'string');
  const files = await Promise.all(
    paths.map((path) => context.fileAccessor.open(path).catch(() => undefined)),
  );
  const output = [getOutputActivation(document), document.fitted && getTask(document.fitted)];
  const trainingRowsKey = retainedRun && [retainedRun.heldOut, retainedRun.fingerprint.trainingRows];
  const key = hashJson([
    data,
    files.map((file) => file?.version),
    previousEncoding,
    defaults,
    encodingOptions,
    output,
    trainingRowsKey,
  ]);
  const diagnostics = new DiagnosticCollector();
  const cached = context.datasetCache.get(key) as
    { result: EncodedDataset; diagnostics: DiagnosticCollector } | undefined;
  const entry = cached ?? { result: await load(diagnostics), diagnostics };
  context.datasetCache.set(key, entry);
  context.diagnostics.addAll(entry.diagnostics.all);
  return entry.result;
}
