// The search space, and sampling of trial candidates from it.

import type { LayerSpec, SearchSpec, TrainingSpec } from '../document/schema';
import { activations } from '../ir/activations';
import { canonicalizeLayers, resolveArchitecture, type Architecture } from '../model/architecture';
import { readsIndices } from '../model/layers';
import { hasStoredWeights, type ModelWithDataset } from '../model/model';
import { getSpecsWithoutWeights } from '../model/strip-weights';
import { algorithms } from '../training/optimizers';
import { resolveDefaultLayers, resolveSettings } from '../training/resolve-settings';
import { DEFAULT_SEED, type TrainingSettings } from '../training/settings';
import { checkTrainable } from '../training/trainability';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { Random } from '../util/random';
import { quoteString } from '../util/text';
import type { TrialConfig } from './study';
import { buildTrialLayers, findUnsearchableLayer, splitLayerStack, type LayerStack } from './trial-layers';

const LAYER_KEYS = ['depth', 'width', 'activation', 'dropout'] as const;
const TRAINING_KEYS = ['learningRate', 'batchSize', 'weightDecay'] as const;
const DIMENSION_KEYS = [...LAYER_KEYS, ...TRAINING_KEYS] as const;
type DimensionKey = (typeof DIMENSION_KEYS)[number];
/** A key without a value is not varied. */
type Dimensions = Pick<SearchSpec, DimensionKey>;

const INTEGER_KEYS: readonly DimensionKey[] = ['depth', 'width', 'batchSize'];
/** Epoch count of the last rung, as a multiple of the default epoch count. */
const MAX_EPOCHS_FACTOR = 2;

/**
 * A candidate without `layers` uses the document's layers. `mlp tune --json` prints these keys and values, so
 * they must not be renamed.
 */
export interface TrialCandidate extends TrialConfig {
  /**
   * `document` and `defaults` are reference trials, which train for their own epoch counts. `drawn` trials
   * are sampled.
   */
  readonly origin: 'document' | 'defaults' | 'drawn';
  /** For origin `document`: whether it has weights, which applying another trial would replace. */
  readonly hasWeights?: boolean;
}

/**
 * Returns the value at `quantile` of `dimension`. A range with `min` > 0 is log-uniform, except for depth.
 */
function getValueAtQuantile(
  key: DimensionKey,
  dimension: Dimensions[DimensionKey],
  quantile: number,
): number | string | undefined {
  if (typeof dimension !== 'object') return dimension;
  if (Array.isArray(dimension)) return dimension[Math.floor(quantile * dimension.length)];
  const isInteger = INTEGER_KEYS.includes(key);
  const { min, max } = dimension;
  const upperBound = max + Number(isInteger);
  const value =
    min > 0 && key !== 'depth' ? min * (upperBound / min) ** quantile : min + quantile * (upperBound - min);
  return Math.min(max, Math.max(min, isInteger ? Math.floor(value) : Number(value.toPrecision(2))));
}

const readsSetting = ({ algorithm = 'adam' }: TrainingSpec, key: keyof TrainingSpec): boolean =>
  !algorithms[algorithm].ignoredSettings.includes(key);

/** Returns ranges around the default settings and the default `hidden` layers. */
function createDefaultDimensions(defaults: TrainingSettings, hidden: LayerStack['hidden']): Dimensions {
  const createRange = (value: number, divisor: number, multiplier: number) => ({
    min: value / divisor,
    max: value * multiplier,
  });
  const { units = 1, activation = 'relu', dropout = 0 } = hidden.at(0) ?? {};
  const { batchSize, learningRate, weightDecay } = defaults;
  const dropoutRates = [0, 0, 0.05, 0.1, 0.2].map((offset) => Number((dropout + offset).toFixed(2)));
  return {
    depth: [0, ...[-1, -1, 0, 0, 0, 0, 1, 1].map((offset) => Math.max(0, hidden.length + offset))],
    width: [1 / 8, 1 / 4, 1 / 2, 1, 1, 2].map((factor) => Math.max(2, Math.round(factor * units))),
    activation: [activation, activation, 'silu', 'relu', 'tanh'],
    // Only the gradient descent algorithms, which are those with weight decay, support dropout.
    dropout: readsSetting(defaults, 'weightDecay') ? [0, ...dropoutRates] : 0,
    learningRate: createRange(learningRate, 4, 4),
    batchSize: batchSize === 'full' ? undefined : [1, 1, 2, 4].map((factor) => factor * batchSize),
    weightDecay: weightDecay > 0 ? createRange(weightDecay, 10, 4) : [0, 0.01],
  };
}

/** Returns why the search cannot change the layers, or undefined if it can. */
function findFixedLayersReason(model: ModelWithDataset): { reason: string; key: string } | undefined {
  const { layers, training: { algorithm = 'adam' } = {} } = model.document;
  if (!algorithms[algorithm].needsGradients)
    return {
      reason: `The algorithm ${algorithm} cannot train a stack of dense layers`,
      key: 'training.algorithm',
    };
  const layerName = layers && findUnsearchableLayer(model);
  if (layerName === undefined) return undefined;
  return { reason: `Layer ${quoteString(layerName)} is not a plain dense layer`, key: 'layers' };
}

/** Reports layers that the search cannot change, and throws if `search` sets `explicitLayerKey` for them. */
function checkFixedLayers(
  model: ModelWithDataset,
  explicitLayerKey: string | undefined,
  diagnostics: DiagnosticCollector,
): boolean {
  const cause = findFixedLayersReason(model);
  if (!cause) return false;
  const message = `${cause.reason}, so the search cannot change the layers.`;
  if (explicitLayerKey)
    throw new InputError('conflicting-keys', `${message} Remove this key, or "${cause.key}".`, [
      'search',
      explicitLayerKey,
    ]);
  diagnostics.info('fixed-layers', `${message} Only the training settings are searched.`);
  return true;
}

function checkDifferentiable({ layers }: Architecture): void {
  const layer = layers.find(({ activation }) => !activations[activation].isDifferentiable);
  if (!layer) return;
  throw new InputError(
    'unsupported-model',
    `The trials use gradients, so the search cannot tune layer ${quoteString(layer.name)}: its activation ${quoteString(layer.activation)} is not differentiable. Use cross-validation to score this network.`,
  );
}

function checkSearchedSettings(spec: SearchSpec, training: TrainingSpec): void {
  const key = [...TRAINING_KEYS, 'epochs' as const].find(
    (name) => spec[name] !== undefined && !readsSetting(training, name),
  );
  if (!key) return;
  throw new InputError(
    'conflicting-keys',
    `${quoteString(key)} has no effect on the algorithm ${training.algorithm}. Remove this key, or "training.algorithm".`,
    ['search', key],
  );
}

const omitSettings = (training: TrainingSpec, keys: readonly string[]): TrainingSpec =>
  Object.fromEntries(Object.entries(training).filter(([key]) => !keys.includes(key)));

export class SearchSpace {
  /** Epoch count of a trial that reaches the last rung. Undefined if the algorithm has no epochs. */
  readonly epochs?: number;
  /** These may lie outside a restricted space, which therefore includes only a document that has weights. */
  readonly referenceCandidates: TrialCandidate[] = [];
  /** The document's settings that the search does not vary. */
  private readonly fixedSettings: TrainingSpec;
  private readonly variedKeys: readonly (typeof TRAINING_KEYS)[number][];
  private readonly dimensions: Dimensions;
  /** Returns the layers of a trial with the given hidden layers. Undefined if the layers are fixed. */
  private readonly buildLayers?: (hidden: LayerSpec[]) => LayerSpec[];
  private readonly random: Random;

  /** @param memberCount Every candidate states it if above 1, since explicit layers default to one network. */
  constructor(
    model: ModelWithDataset,
    spec: SearchSpec,
    memberCount: number,
    diagnostics: DiagnosticCollector,
  ) {
    const { document, problemSize } = model;
    const training = { ...document.training, ...(memberCount > 1 && { ensemble: memberCount }) };
    checkSearchedSettings(spec, training);
    const explicitLayerKey = LAYER_KEYS.find((key) => spec[key] !== undefined);
    const hasFixedLayers = checkFixedLayers(model, explicitLayerKey, diagnostics);

    const documentLayers = getSpecsWithoutWeights(model);
    const documentStack = splitLayerStack(
      documentLayers.map((layer, index) => ({ ...layer, name: model.architecture.layers[index].name })),
    );
    const defaultStack = {
      ...(hasFixedLayers ? documentStack : splitLayerStack(resolveDefaultLayers(problemSize, training))),
      // A further feature layer could decode the adversarial perturbation, which `checkTrainable` rejects.
      ...(training.adversarial ? { features: documentStack.features } : {}),
    };
    const defaultLayers = hasFixedLayers ? undefined : buildTrialLayers(documentStack, defaultStack);
    const explicitFeatures = document.layers ? documentStack.features : [];
    // A `search` that sets a layer key describes the network, so only the required default layers are added.
    const features =
      explicitFeatures.length > 0
        ? explicitFeatures
        : defaultStack.features.filter((layer) => !explicitLayerKey || readsIndices(layer));
    if (!hasFixedLayers) this.buildLayers = (hidden) => buildTrialLayers(documentStack, { features, hidden });

    const architecture = defaultLayers
      ? resolveArchitecture(defaultLayers, problemSize.inputCount, problemSize.outputs, problemSize)
      : model.architecture;
    const defaults = resolveSettings(
      omitSettings(training, [...TRAINING_KEYS, 'epochs']),
      architecture,
      problemSize,
      diagnostics,
    );
    if (algorithms[defaults.algorithm].needsGradients) checkDifferentiable(architecture);
    checkTrainable(architecture, defaults, problemSize);
    if (readsSetting(training, 'epochs')) this.epochs = spec.epochs ?? MAX_EPOCHS_FACTOR * defaults.epochs;
    this.dimensions = { ...createDefaultDimensions(defaults, defaultStack.hidden), ...spec };
    this.variedKeys = TRAINING_KEYS.filter(
      (key) => readsSetting(training, key) && this.dimensions[key] !== undefined,
    );
    this.fixedSettings = omitSettings(training, [...this.variedKeys, ...(this.epochs ? ['epochs'] : [])]);
    this.random = new Random(spec.seed ?? DEFAULT_SEED, 'search');

    const isRestricted = [...DIMENSION_KEYS, 'epochs' as const].some((key) => spec[key] !== undefined);
    if (isRestricted && !hasStoredWeights(document)) return;
    const serializeConfig = (layerGraph: Architecture, settings: TrainingSpec) =>
      JSON.stringify([canonicalizeLayers(layerGraph), settings]);
    // The defaults run first, so that a search that is stopped early has a reasonable result.
    if (
      !isRestricted &&
      serializeConfig(model.architecture, training) !== serializeConfig(architecture, this.fixedSettings)
    )
      this.referenceCandidates.push({
        origin: 'defaults',
        layers: defaultLayers,
        training: this.fixedSettings,
      });
    this.referenceCandidates.push({
      origin: 'document',
      hasWeights: hasStoredWeights(document),
      layers: hasFixedLayers ? undefined : documentLayers,
      training,
    });
  }

  /** Uses Latin hypercube sampling, which spreads the samples evenly along each dimension. */
  sampleCandidates(candidateCount: number): TrialCandidate[] {
    const columns = DIMENSION_KEYS.map((key) => {
      const strata = Int32Array.from({ length: candidateCount }, (_, stratum) => stratum);
      this.random.shuffle(strata);
      return Array.from(strata, (stratum) =>
        getValueAtQuantile(key, this.dimensions[key], (stratum + this.random.nextUniform()) / candidateCount),
      );
    });
    return Array.from({ length: candidateCount }, (_, index) => {
      const sample = Object.fromEntries(
        DIMENSION_KEYS.map((key, column) => [key, columns[column][index]]),
      ) as Record<Exclude<DimensionKey, 'activation'>, number> & Pick<LayerSpec, 'activation'>;
      const { depth, width, activation, dropout } = sample;
      const hiddenLayer = { units: width, activation, ...(dropout > 0 && { dropout }) };
      return {
        origin: 'drawn',
        layers: this.buildLayers?.(new Array<LayerSpec>(depth).fill(hiddenLayer)),
        training: {
          ...this.fixedSettings,
          ...Object.fromEntries(this.variedKeys.map((key) => [key, sample[key]])),
        },
      };
    });
  }
}
