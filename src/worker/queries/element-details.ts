// The query for the details of a connection, neuron or layer.

import type { GraphDescription } from '../../graph/description';
import { readLearnedFunction } from '../../graph/learned-functions';
import { hasWeightedLinks } from '../../graph/link-views';
import { quantizeForDisplay } from '../../graph/quantization';
import {
  countLayerParameters,
  getParameterOwnerIndex,
  getWeightRow,
  INPUT_LAYER,
  listLayerInputs,
  type Layer,
} from '../../model/architecture';
import {
  getLayerIndex,
  getLayerWidth,
  locateConnection,
  locateWeight,
  type ConnectionRef,
  type ElementRef,
  type NeuronRef,
} from '../../model/element-ref';
import { expandsFeatures, getLayerType } from '../../model/layers';
import type { CategoryValue, PiecewiseLinearFunction } from '../../model/layers/layer-type';
import type { Model } from '../../model/model';
import { createWeightReader, type ParameterReader, type WeightReader } from '../../model/weights';
import { createViewWeightReader } from '../../training/weight-reader';
import { pluralize } from '../../util/text';
import { describeInputEncoding } from '../encoding-summary';
import { getSampleActivations, getSampleGradients, sampleTrainingRows, type QueryContext } from './context';
import {
  computeGradientRms,
  computeHistogram,
  diagnoseNeuron,
  extractColumn,
  MAX_STATISTICS_SIDE,
  type Histogram,
  type NeuronHealth,
} from './layer-statistics';
import { buildInputImage, type HeatMap } from './raw-inputs';

const MAX_LISTED_CONNECTIONS = 48;
const MAX_LISTED_COLUMNS = 8;
const LISTED_CATEGORIES_PER_END = 3;
const MAX_HEAT_MAP_SIDE = 64;

/** A weight or a bias. */
export interface ParameterDetails {
  readonly value: number;
  readonly gradient?: number;
  /** The number of training rows from which `gradient` was computed. */
  readonly sampleRowCount?: number;
  /** The change in `value` since the start of the latest run. */
  readonly change?: number;
  /** The value at each snapshot of the latest run. */
  readonly history?: number[];
}

export interface WeightedConnection extends ConnectionRef {
  /** The name of the neuron at the other endpoint. */
  readonly name: string;
  readonly weight: number;
}

export interface ConnectionDetails {
  readonly kind: 'connection';
  readonly title: string;
  /** Undefined if the connection is pruned or its layer type has no weights. */
  readonly weight?: ParameterDetails;
  readonly isPruned: boolean;
}

export interface NeuronDetails {
  readonly kind: 'neuron';
  readonly title: string;
  readonly bias?: ParameterDetails;
  readonly biasName: string;
  /** The learned factor of a neuron that scales one value. */
  readonly gain?: ParameterDetails & { readonly name: string };
  /** Sorted by descending absolute weight, as is `outputs`. */
  readonly inputs: WeightedConnection[];
  readonly outputs: WeightedConnection[];
  readonly activationStats?: Histogram & { readonly rowCount: number; readonly health?: NeuronHealth };
  /** The incoming weights, reshaped to the input image. */
  readonly weightImage?: HeatMap;
  /** Set only for a neuron that is a learned function of one value. */
  readonly piecewiseLinear?: PiecewiseLinearFunction;
  /** For a learned value of a category: the categories with the highest and the lowest values. */
  readonly extremeCategories?: readonly CategoryValue[];
}

export interface WeightSummary {
  /** Rows × columns. */
  readonly shape: string;
  readonly parameterCount: number;
  readonly heatMap: HeatMap;
  readonly histogram: Histogram;
}

export interface LayerDetails {
  readonly kind: 'layer';
  readonly title: string;
  readonly units: number;
  /** Undefined for a layer without weights. */
  readonly weights?: WeightSummary;
  readonly gradientRms?: number;
  /** For a layer without weights, a description of any other parameters. */
  readonly parameterSummary?: string;
  /** For the input layer, its first columns. */
  readonly inputColumns?: {
    readonly columns: { readonly name: string; readonly encodingSummary: string }[];
    readonly totalCount: number;
  };
}

export type ElementDetails = ConnectionDetails | NeuronDetails | LayerDetails;

const toFiniteOrUndefined = (value?: number) => (Number.isFinite(value) ? value : undefined);

/** Returns a reader of the displayed member for each snapshot of the latest run, if the run has that member. */
function createSnapshotReaders({ sourceRun, memberIndex }: QueryContext): ParameterReader[] | undefined {
  const sourceWeights = sourceRun?.run.loop.sourceMembers.at(memberIndex);
  if (!sourceRun || !sourceWeights) return undefined;
  const { session } = sourceRun.run;
  // Snapshots omit frozen layers, and `session` has those of the first member.
  const frozenReader = createWeightReader(sourceWeights);
  return sourceRun.timeline.snapshots.map(({ memberValues }) => {
    const snapshotReader = createViewWeightReader(
      session.getLayerViews(undefined, memberValues[memberIndex]),
    );
    const getReader = (layerIndex: number) =>
      session.objective.architecture.layers[layerIndex].frozen ? frozenReader : snapshotReader;
    return {
      getElement: (...location) => getReader(location[0]).getElement(...location),
      getWeight: (...location) => getReader(location[0]).getWeight(...location),
      getBias: (...location) => getReader(location[0]).getBias(...location),
    };
  });
}

function getParameterDetails(
  context: QueryContext,
  readParameter: (reader: ParameterReader) => number,
): ParameterDetails | undefined {
  const value = readParameter(context.inspection.reader);
  if (Number.isNaN(value)) return undefined;
  const gradients = getSampleGradients(context);
  const history = createSnapshotReaders(context)?.map(readParameter);
  return {
    value,
    gradient: toFiniteOrUndefined(gradients && readParameter(gradients)),
    sampleRowCount: sampleTrainingRows(context.modelView)?.rowCount,
    change: toFiniteOrUndefined(history && value - history[0]),
    history,
  };
}

function getConnectionDetails(context: QueryContext, connection: ConnectionRef): ConnectionDetails {
  const { graph, model } = context.modelView;
  const hasCell = locateWeight(model.architecture, connection) !== undefined;
  const weight = hasCell
    ? getParameterDetails(context, (reader) => graph.getConnectionWeight(reader, connection))
    : undefined;
  return {
    kind: 'connection',
    title: graph.getConnectionName(connection),
    weight,
    isPruned: hasCell && !weight,
  };
}

function listStrongestConnections(
  { modelView }: QueryContext,
  connections: Omit<WeightedConnection, 'name'>[],
  remoteEndpoint: keyof ConnectionRef,
): WeightedConnection[] {
  return connections
    .filter(({ weight }) => !Number.isNaN(weight))
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
    .slice(0, MAX_LISTED_CONNECTIONS)
    .map((connection) => ({
      ...connection,
      name: modelView.graph.getNeuronName(connection[remoteEndpoint]),
    }));
}

function getGainDetails(context: QueryContext, layerIndex: number, unit: number): NeuronDetails['gain'] {
  const { architecture } = context.modelView.model;
  const { gain } = getLayerType(architecture.layers[layerIndex]);
  if (!gain) return undefined;
  const ownerIndex = getParameterOwnerIndex(architecture, layerIndex, gain.parameter);
  const details = getParameterDetails(context, (reader) =>
    reader.getElement(ownerIndex, gain.parameter, unit, 0),
  );
  return details && { ...details, name: gain.label };
}

/** Sorts by descending value, and omits the middle of a long list. */
function listExtremeCategories(categoryValues: readonly CategoryValue[]): CategoryValue[] {
  const sorted = categoryValues.toSorted((a, b) => b.value - a.value);
  return sorted.toSpliced(LISTED_CATEGORIES_PER_END, sorted.length - 2 * LISTED_CATEGORIES_PER_END);
}

function getNeuronDetails(context: QueryContext, neuron: NeuronRef): NeuronDetails {
  const { graph, model } = context.modelView;
  const { architecture } = model;
  const layerIndex = neuron.layer === INPUT_LAYER ? -1 : getLayerIndex(architecture.layers, neuron.layer);
  const layer = layerIndex < 0 ? undefined : architecture.layers[layerIndex];
  const { reader } = context.inspection;
  const incomingConnections = (
    layer && hasWeightedLinks(layer) ? listLayerInputs(architecture, layer) : []
  ).map(({ source, unit }, column) => ({
    from: { layer: source, unit },
    to: neuron,
    weight: graph.getWeight(reader, layerIndex, neuron.unit, column),
  }));
  const outgoingConnections = architecture.layers.flatMap((otherLayer, otherIndex) => {
    const location = hasWeightedLinks(otherLayer)
      ? locateConnection(architecture, { from: neuron, to: { layer: otherLayer.name, unit: 0 } })
      : undefined;
    return Array.from({ length: location ? otherLayer.units : 0 }, (_, unit) => ({
      from: neuron,
      to: { layer: otherLayer.name, unit },
      weight: graph.getWeight(reader, otherIndex, unit, location?.column ?? 0),
    }));
  });

  const activations = getSampleActivations(context);
  const outputs =
    activations &&
    extractColumn(activations.layers[layerIndex + 1], neuron.unit, getLayerWidth(architecture, neuron.layer));
  const isHidden = layer && layer !== architecture.output && !expandsFeatures(layer);
  const { piecewiseLinear, categoryValues } = layer
    ? readLearnedFunction(architecture, reader, layerIndex, neuron.unit)
    : {};
  const getInputWeights = () =>
    incomingConnections
      .filter(({ from }) => graph.featurewiseLayers.has(from.layer))
      .slice(0, architecture.inputCount)
      .map(({ weight }) => weight);
  return {
    kind: 'neuron',
    title: graph.getNeuronName(neuron),
    bias:
      layer &&
      getParameterDetails(context, (reader) => reader.getBias(layerIndex, getWeightRow(layer, neuron.unit))),
    biasName: graph.layers[layerIndex + 1].settings?.biasName ?? '',
    inputs: listStrongestConnections(context, incomingConnections, 'from'),
    outputs: listStrongestConnections(context, outgoingConnections, 'to'),
    activationStats: outputs && {
      ...computeHistogram(outputs),
      rowCount: outputs.length,
      health: isHidden ? diagnoseNeuron(outputs, layer.activation) : undefined,
    },
    weightImage:
      layer && hasWeightedLinks(layer) && layer.from.some((source) => graph.featurewiseLayers.has(source))
        ? buildInputImage(context.modelView, getInputWeights)
        : undefined,
    gain: layer && getGainDetails(context, layerIndex, neuron.unit),
    piecewiseLinear,
    extremeCategories: categoryValues && listExtremeCategories(categoryValues),
  };
}

export function summarizeWeights(
  { architecture, weights }: Model,
  graph: GraphDescription,
  reader: WeightReader,
  layerIndex: number,
  maxHeatMapSide: number,
): WeightSummary {
  const layer = architecture.layers[layerIndex];
  const { values, ...shape } = graph.sampleWeights(reader, layerIndex, maxHeatMapSide);
  const prunedCount = weights[layerIndex].weight?.pruningMask?.reduce((sum, flag) => sum + flag, 0) ?? 0;
  return {
    shape: `${layer.weightRowCount} × ${layer.weightColumnCount}`,
    parameterCount: countLayerParameters(layer) - prunedCount,
    heatMap: { ...shape, ...quantizeForDisplay(values) },
    histogram: computeHistogram(graph.sampleWeights(reader, layerIndex, MAX_STATISTICS_SIDE).values),
  };
}

/** Returns, for example, "table 301 × 8; 2,408 parameters", or undefined if `layer` has no parameters. */
export function describeParameters(layer: Layer): string | undefined {
  const shapes = Object.entries(layer.parameters).flatMap(([name, spec]) =>
    spec ? `${name} ${spec.shape.join(' × ')}` : [],
  );
  if (shapes.length === 0) return undefined;
  return `${shapes.join(', ')}; ${pluralize(countLayerParameters(layer), 'parameter')}`;
}

function getLayerDetails(context: QueryContext, name: string): LayerDetails {
  const { graph, model } = context.modelView;
  const common = { kind: 'layer', title: name, units: getLayerWidth(model.architecture, name) } as const;
  if (name === INPUT_LAYER) {
    const columns = model.encoding.inputs
      .slice(0, MAX_LISTED_COLUMNS)
      .map((input) => ({ name: input.column, encodingSummary: describeInputEncoding(input) }));
    return { ...common, inputColumns: { columns, totalCount: model.encoding.inputs.length } };
  }
  const layerIndex = getLayerIndex(model.architecture.layers, name);
  const layer = model.architecture.layers[layerIndex];
  if (layer.weightRowCount === 0) return { ...common, parameterSummary: describeParameters(layer) };
  return {
    ...common,
    weights: summarizeWeights(model, graph, context.inspection.reader, layerIndex, MAX_HEAT_MAP_SIDE),
    gradientRms: computeGradientRms(context.modelView, getSampleGradients(context), layerIndex),
  };
}

export function getElementDetails(context: QueryContext, element: ElementRef): ElementDetails | undefined {
  if (element.kind === 'layer') return getLayerDetails(context, element.layer);
  if (element.kind === 'neuron')
    return getNeuronDetails(context, { layer: element.layer, unit: element.unit });
  return (
    locateConnection(context.modelView.model.architecture, element) && getConnectionDetails(context, element)
  );
}
