import type { LayerSpec } from '../document/schema';
import { activations, type ActivationName, type ActivationRange } from '../ir/activations';
import { InputError } from '../util/errors';
import { checkLimit } from '../util/limits';
import { formatSuggestion, pluralize, quoteString } from '../util/text';
import {
  DEFAULT_LAYER_KIND,
  getLayerType,
  isElementwiseLayer,
  layerSettingsShape,
  type LayerTypeName,
} from './layers';
import {
  computeFanIn,
  type InputTraits,
  type LayerImplementation,
  type SourceLayer,
} from './layers/layer-type';
import {
  getParameterSize,
  listNamedParameters,
  listParameters,
  type ByParameter,
  type ParameterSpec,
} from './layers/parameter-spec';

export const INPUT_LAYER = 'input';

/** A layer with all defaults resolved. */
export interface Layer extends LayerImplementation {
  readonly name: string;
  readonly kind: LayerTypeName;
  /** The parameters that the layer stores: no `weight` if it is tied, and no `bias` if that is turned off. */
  readonly parameters: ByParameter<ParameterSpec>;
  /** The shape of the `weight` that it uses, which may be another layer's. 0 × 0 if it uses none. */
  readonly weightRowCount: number;
  readonly weightColumnCount: number;
  /** The explicit type-specific settings, plus `threshold` and `levels`. */
  readonly settings: LayerSpec;
  readonly activation: ActivationName;
  /** The minimum and maximum output. */
  readonly range: ActivationRange;
  readonly from: readonly string[];
  readonly fanIn: number;
  readonly tiedTo?: string;
  readonly hasBias: boolean;
  readonly frozen: boolean;
  readonly dropout: number;
}

export interface Architecture extends Required<InputTraits> {
  readonly inputCount: number;
  readonly layers: readonly Layer[];
  readonly output: Layer;
  /** The output values for the negative and the positive class. Undefined for 0 and 1, and for regression. */
  readonly classLevels?: ActivationRange;
  /** The number of parameter values, including pruned weights and buffers. */
  readonly parameterCount: number;
  /** Multiply-accumulate operations per data row. */
  readonly macCount: number;
}

/** The required output: one of `count` classes, or `count` numbers. */
export interface OutputSpec {
  readonly kind: 'classes' | 'numbers';
  readonly count: number;
}

export const STEP_ACTIVATION_KEYS = ['threshold', 'levels'] as const;

function checkOutput({ units, dropout }: Layer, outputs: OutputSpec): void {
  if (units !== outputs.count && !(outputs.kind === 'classes' && outputs.count === 2 && units === 1)) {
    const requirement =
      outputs.kind === 'classes'
        ? `the target has ${outputs.count} classes. Remove "units", or set "data.task" to "regression" to predict a number`
        : `there ${outputs.count === 1 ? 'is' : 'are'} ${pluralize(outputs.count, 'target')}`;
    throw new InputError(
      'shape-mismatch',
      `The output layer has ${pluralize(units, 'unit')}, but ${requirement}.`,
      ['units'],
    );
  }
  if (dropout) throw new InputError('invalid-layer', 'The output layer cannot have dropout.', ['dropout']);
}

/** @param outputs Defined only for the output layer. */
function resolveUnits({ units, weights, activation }: LayerSpec, outputs?: OutputSpec): number {
  const isBinary = outputs?.kind === 'classes' && outputs.count === 2 && activation !== 'softmax';
  const resolvedUnits =
    units ?? (Array.isArray(weights) && weights.length > 0 ? weights.length : isBinary ? 1 : outputs?.count);
  if (resolvedUnits === undefined) throw new InputError('missing-key', 'A hidden layer needs "units".', []);
  return resolvedUnits;
}

function checkTie(layer: Layer, spec: LayerSpec, precedingLayers: readonly Layer[]): void {
  if (layer.tiedTo === undefined) return;
  const owners = precedingLayers.filter(hasOwnWeight);
  const owner = owners.find(({ name }) => name === layer.tiedTo);
  if (!owner) {
    const hint = formatSuggestion(
      layer.tiedTo,
      owners.map(({ name }) => name),
    );
    throw new InputError(
      'unknown-layer',
      `No earlier untied layer with weights is named ${quoteString(layer.tiedTo)}. ${hint}`,
      ['tiedTo'],
    );
  }
  if (spec.weights)
    throw new InputError(
      'conflicting-keys',
      'A tied layer cannot store weights. Remove "weights" or "tiedTo".',
      ['weights'],
    );
  if (getLayerType(owner).gain !== getLayerType(layer).gain)
    throw new InputError(
      'invalid-layer',
      `A ${layer.kind} layer cannot share the weights of the ${owner.kind} layer ${quoteString(owner.name)}.`,
      ['tiedTo'],
    );
  if (!haveSameWeightShape(owner, layer)) {
    const shapes = `${layer.weightRowCount} × ${layer.weightColumnCount} weights, but ${quoteString(owner.name)} has ${owner.weightRowCount} × ${owner.weightColumnCount}`;
    throw new InputError('shape-mismatch', `This layer needs ${shapes}.`, ['tiedTo']);
  }
}

function checkSettings({ kind, activation, units, settings }: Layer, spec: LayerSpec): void {
  const isApplicable = (key: string) =>
    key in getLayerType({ kind }).settingsShape ||
    (activation === 'step' && STEP_ACTIVATION_KEYS.some((stepKey) => stepKey === key));
  const inapplicableKey = Object.keys(settings).find((key) => !isApplicable(key));
  if (inapplicableKey)
    throw new InputError(
      'invalid-layer',
      `This setting does not apply to a ${kind} layer with the activation ${quoteString(activation)}.`,
      [inapplicableKey],
    );
  if (units !== (spec.units ?? units))
    throw new InputError(
      'shape-mismatch',
      `This ${kind} layer has ${pluralize(units, 'unit')}. Remove "units".`,
      ['units'],
    );
  if (Array.isArray(spec.threshold) && spec.threshold.length !== units)
    throw new InputError(
      'shape-mismatch',
      `There are ${pluralize(spec.threshold.length, 'threshold')} for ${pluralize(units, 'unit')}.`,
      ['threshold'],
    );
  if (activation === 'softmax' && units === 1)
    throw new InputError('invalid-layer', 'The softmax of one unit is always 1. Use "sigmoid".', [
      'activation',
    ]);
}

/** The path of a thrown `InputError` is relative to the layer. */
function resolveLayer(
  spec: LayerSpec,
  name: string,
  precedingLayers: readonly Layer[],
  input: SourceLayer,
  outputs?: OutputSpec,
): Layer {
  const availableSources: SourceLayer[] = [input, ...precedingLayers];
  if (availableSources.some((other) => other.name === name))
    throw new InputError('invalid-layer', `The name ${quoteString(name)} is already in use.`, ['name']);
  const {
    kind = DEFAULT_LAYER_KIND,
    from = [availableSources[availableSources.length - 1].name],
    tiedTo,
    frozen = false,
    dropout = 0,
  } = spec;
  checkLimit('sourceLayers', from.length, `The layer reads ${pluralize(from.length, 'layer')}`, ['from']);
  const sources = from.map((source, sourceIndex) => {
    const sourceLayer = availableSources.find((other) => other.name === source);
    if (sourceLayer) return sourceLayer;
    throw new InputError(
      'unknown-layer',
      `No earlier layer is named ${quoteString(source)}. ${formatSuggestion(
        source,
        availableSources.map((other) => other.name),
      )}`,
      ['from', sourceIndex],
    );
  });
  const layerType = getLayerType(spec);
  const implementation = layerType.buildLayer(
    spec,
    sources,
    layerType.hasConfigurableUnits ? resolveUnits(spec, outputs) : 0,
  );
  const defaultOutputActivation =
    outputs?.kind === 'numbers' ? 'linear' : implementation.units === 1 ? 'sigmoid' : 'softmax';
  const activation =
    spec.activation ?? layerType.defaultActivation ?? (outputs ? defaultOutputActivation : 'relu');
  const explicitSettings = Object.entries<unknown>(spec).filter(
    ([key, value]) =>
      value !== undefined &&
      (key in layerSettingsShape || STEP_ACTIVATION_KEYS.some((stepKey) => stepKey === key)),
  );
  const { weight, bias } = implementation.parameters;
  const [rows, columns = 0] = weight?.shape ?? [0];
  const hasBias = bias !== undefined && spec.bias !== false;
  const layer = {
    ...implementation,
    parameters: {
      ...implementation.parameters,
      weight: tiedTo === undefined ? weight : undefined,
      bias: hasBias ? bias : undefined,
    },
    weightRowCount: rows,
    weightColumnCount: columns,
    name,
    kind,
    settings: Object.fromEntries(explicitSettings.sort(([a], [b]) => (a < b ? -1 : 1))),
    activation,
    range: spec.levels ?? activations[activation].range,
    from,
    fanIn: computeFanIn(sources),
    tiedTo,
    frozen,
    dropout,
    hasBias,
  };
  if (outputs) checkOutput(layer, outputs);
  checkSettings(layer, spec);
  checkTie(layer, spec, precedingLayers);
  return layer;
}

const countIntermediateValues = ({ units, fanIn, macCount, weightRowCount }: Layer): number =>
  units + Math.max(fanIn, macCount / Math.max(1, weightRowCount));

export function resolveLayerNames(specs: readonly LayerSpec[]): string[] {
  return specs.map(
    ({ name }, index) => name ?? (index === specs.length - 1 ? 'output' : `hidden${index + 1}`),
  );
}

export function checkLayerCount({ length }: readonly unknown[]): void {
  checkLimit('layers', length, `The network has ${pluralize(length, 'layer')}`, ['layers']);
}

export function resolveArchitecture(
  specs: readonly LayerSpec[],
  inputCount: number,
  outputs: OutputSpec,
  { indexInputs = [], continuousInputs = [] }: InputTraits = {},
): Architecture {
  checkLayerCount(specs);
  const continuousUnits = new Map(continuousInputs.map((featureIndex) => [featureIndex, featureIndex]));
  const input = { name: INPUT_LAYER, units: inputCount, indexInputs, continuousUnits };
  const layers: Layer[] = [];
  resolveLayerNames(specs).forEach((name, index) => {
    try {
      layers.push(
        resolveLayer(specs[index], name, layers, input, index === specs.length - 1 ? outputs : undefined),
      );
    } catch (error) {
      if (!(error instanceof InputError) || !error.path) throw error;
      throw new InputError(error.code, error.message, ['layers', index, ...error.path]);
    }
  });

  const output = layers[layers.length - 1];
  const parameterCount = layers.reduce((sum, layer) => sum + countLayerParameters(layer), 0);
  checkLimit('parameters', parameterCount, `The network has ${pluralize(parameterCount, 'parameter')}`, [
    'layers',
  ]);
  // Sliding-window, tied and parameterless layers can have huge activations with few parameters.
  const valueCount = layers.reduce((sum, layer) => sum + countIntermediateValues(layer), 0);
  checkLimit(
    'layerValues',
    valueCount,
    `The layers’ inputs and outputs hold ${pluralize(valueCount, 'value')} for each row`,
    ['layers'],
  );
  const hasLevels =
    outputs.kind === 'classes' && (output.settings.levels ?? output.activation === 'hardTanh');
  const macCount = layers.reduce((sum, layer) => sum + layer.macCount + layer.units, 0);
  return {
    inputCount,
    indexInputs,
    continuousInputs,
    layers,
    output,
    classLevels: hasLevels ? output.range : undefined,
    parameterCount,
    macCount,
  };
}

const serializeNamedShapes = ({ parameters }: Layer): string =>
  JSON.stringify(listNamedParameters(parameters).map(([name, { shape }]) => [name, shape]));

export const hasOwnWeight = ({ parameters }: Layer): boolean => parameters.weight !== undefined;
export const haveSameWeightShape = (a: Layer, b: Layer): boolean =>
  a.weightRowCount === b.weightRowCount && a.weightColumnCount === b.weightColumnCount;
export const haveSameParameterShapes = (a: Layer, b: Layer): boolean =>
  haveSameWeightShape(a, b) && serializeNamedShapes(a) === serializeNamedShapes(b);
export const hasTrainableParameters = ({ frozen, weightRowCount, parameters }: Layer): boolean =>
  !frozen && (weightRowCount > 0 || listParameters(parameters).some(([, { isTrainable }]) => isTrainable));
export const getWeightRow = (layer: Layer, unit: number): number => layer.getWeightRow?.(unit) ?? unit;

export function countLayerParameters({ parameters }: Layer): number {
  return listParameters(parameters).reduce((sum, [, spec]) => sum + getParameterSize(spec), 0);
}

/** Returns the source layer and unit of each input of `layer`. */
export function listLayerInputs(
  { inputCount, layers }: Architecture,
  layer: Layer,
): { source: string; unit: number }[] {
  return layer.from.flatMap((source) => {
    const length = layers.find(({ name }) => name === source)?.units ?? inputCount;
    return Array.from({ length }, (_, unit) => ({ source, unit }));
  });
}

/**
 * Returns the names of the input layer and of the elementwise layers that preserve its features' identity.
 * @param isIncluded Selects the layers to follow, in place of the elementwise ones.
 */
export function findFeaturewiseLayers(
  { layers }: Architecture,
  isIncluded: (layer: Layer) => boolean = isElementwiseLayer,
): Set<string> {
  const featurewiseLayers = new Set([INPUT_LAYER]);
  for (const layer of layers)
    if (isIncluded(layer) && layer.from.length === 1 && featurewiseLayers.has(layer.from[0]))
      featurewiseLayers.add(layer.name);
  return featurewiseLayers;
}

export function getWeightOwnerIndex({ layers }: Architecture, index: number): number {
  const { tiedTo } = layers[index];
  return tiedTo === undefined ? index : layers.findIndex(({ name }) => name === tiedTo);
}

/** Returns the index of the layer that stores the parameter `name` of the layer at `index`. */
export const getParameterOwnerIndex = (architecture: Architecture, index: number, name: string): number =>
  name === 'weight' ? getWeightOwnerIndex(architecture, index) : index;

/**
 * Describes the layers without their names, so that renaming one does not make a model stale.
 * `fitted.fingerprint.settings` hashes the result as JSON: its keys and their order are part of the file format.
 */
export function canonicalizeLayers({ layers }: Architecture) {
  const findLayerIndex = (name?: string) => layers.findIndex((layer) => layer.name === name);
  return layers.map((layer) => ({
    kind: layer.kind,
    settings: layer.settings,
    units: layer.units,
    activation: layer.activation,
    from: layer.from.map(findLayerIndex),
    tiedTo: findLayerIndex(layer.tiedTo),
    hasBias: layer.hasBias,
    frozen: layer.frozen,
    dropout: layer.dropout,
  }));
}
