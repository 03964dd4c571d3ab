import {
  findFeaturewiseLayers,
  getWeightOwnerIndex,
  getWeightRow,
  listLayerInputs,
} from '../model/architecture';
import { locateConnection, type ConnectionRef, type NeuronRef } from '../model/element-ref';
import type { Model } from '../model/model';
import { gatherWeights, type WeightGatherRequest, type WeightReader } from '../model/weights';
import { formatConnectionName, formatNeuronName, type LabeledGraph } from './element-names';
import { buildLayerViews } from './layer-views';
import { buildLinkViews, hasWeightedLinks } from './link-views';
import { getMaxMagnitude, getSampledIndex, quantizeForDisplay } from './quantization';
import type { LayerView, LinkView, WeightFrame } from './types';

const MAX_LABELS = 4096;

/** The layers and links to draw for a model, and the names of its neurons and connections. */
export class GraphDescription {
  readonly layers: LayerView[];
  readonly links: LinkView[];
  readonly featureNames: readonly string[];
  /** The layers with all their labels. `layers` is truncated to `MAX_LABELS`. */
  private readonly labeledGraph: LabeledGraph;
  /** Names of the layers whose neurons correspond one-to-one to the input features. */
  readonly featurewiseLayers: ReadonlySet<string>;
  /** Cached, because a run requests 30 weight frames per second. */
  private cells?: WeightGatherRequest[];

  constructor(private readonly model: Model) {
    const layerViews = buildLayerViews(model);
    this.featureNames = layerViews[0].labels ?? [];
    this.featurewiseLayers = findFeaturewiseLayers(model.architecture);
    this.labeledGraph = { layers: layerViews };
    this.layers = layerViews.map((layer) => ({
      ...layer,
      labels: layer.labels?.slice(0, MAX_LABELS),
      sourceLabels: layer.sourceLabels?.slice(0, MAX_LABELS),
    }));
    this.links = buildLinkViews(model.architecture, layerViews);
  }

  getNeuronName(neuron: NeuronRef): string {
    return formatNeuronName(this.labeledGraph, neuron);
  }

  getConnectionName(connection: ConnectionRef): string {
    const { architecture } = this.model;
    const location = locateConnection(architecture, connection);
    const layer = location && architecture.layers[location.index];
    const weight = location && layer?.getConnectionWeight(connection.to.unit, location.column);
    return layer?.getWeightLabel && typeof weight === 'object'
      ? `${layer.name}: ${layer.getWeightLabel(weight)}`
      : formatConnectionName(this.labeledGraph, connection);
  }

  /** Returns the name of the connection from input `column` to neuron `unit` of a layer. */
  getIncomingConnectionName(layerIndex: number, unit: number, column: number): string {
    const { architecture } = this.model;
    const layer = architecture.layers[layerIndex];
    const { source, unit: sourceUnit } = listLayerInputs(architecture, layer)[column];
    return this.getConnectionName({
      from: { layer: source, unit: sourceUnit },
      to: { layer: layer.name, unit },
    });
  }

  /** Returns the weight or fixed factor from input `column` to neuron `unit`, or NaN if there is none. */
  getWeight(reader: WeightReader, layerIndex: number, unit: number, column: number): number {
    const weight = this.model.architecture.layers[layerIndex].getConnectionWeight(unit, column) ?? NaN;
    return typeof weight === 'number'
      ? weight
      : this.readWeightCell(reader, layerIndex, weight.row, weight.column);
  }

  getConnectionWeight(reader: WeightReader, connection: ConnectionRef): number {
    const location = locateConnection(this.model.architecture, connection);
    return location ? this.getWeight(reader, location.index, connection.to.unit, location.column) : NaN;
  }

  /** Returns a function that reads the weight between two neurons of `link`. */
  createLinkReader(reader: WeightReader, link: LinkView): (targetUnit: number, sourceUnit: number) => number {
    const columnOffset = this.getColumnOffset(link);
    return (targetUnit, sourceUnit) =>
      this.getWeight(reader, link.to - 1, targetUnit, columnOffset + sourceUnit);
  }

  /** Returns an evenly spaced, row-major sample of at most `maxSide` × `maxSide` of a layer's weights. */
  sampleWeights(reader: WeightReader, layerIndex: number, maxSide: number) {
    const layer = this.model.architecture.layers[layerIndex];
    const [rows, columns] = [
      Math.min(maxSide, layer.weightRowCount),
      Math.min(maxSide, layer.weightColumnCount),
    ];
    const values = buildRowMajorArray(rows, columns, (row, column) =>
      this.readWeightCell(
        reader,
        layerIndex,
        getSampledIndex(row, rows, layer.weightRowCount),
        getSampledIndex(column, columns, layer.weightColumnCount),
      ),
    );
    return { rows, columns, values };
  }

  buildWeightFrame(reader: WeightReader): WeightFrame {
    const { layers } = this.model.architecture;
    this.cells ??= this.links.map((link) => this.findLinkCells(link));
    const weights = this.cells.map((cells) => gatherWeights(reader, cells));
    const usesCommonScale = (index: number) =>
      this.links[index].renderMode === 'lines' && hasWeightedLinks(layers[this.links[index].to - 1]);
    const scale =
      Math.max(0, ...weights.filter((_, index) => usesCommonScale(index)).map(getMaxMagnitude)) || 1;
    const readBiases = ({ collapsed, units, settings }: LayerView, layerIndex: number) =>
      Array.from(
        { length: settings?.hasBias && !collapsed ? units : 0 },
        (_, unit) => reader.getBias(layerIndex - 1, getWeightRow(layers[layerIndex - 1], unit)) || 0,
      );
    return {
      links: weights.map((values, index) =>
        quantizeForDisplay(values, usesCommonScale(index) ? scale : undefined),
      ),
      biases: this.layers.map((layer, index) => quantizeForDisplay(readBiases(layer, index), scale)),
    };
  }

  private isPruned(ownerIndex: number, row: number, column: number): boolean {
    const { weight } = this.model.weights[ownerIndex];
    return Boolean(weight?.pruningMask?.[row * weight.columnCount + column]);
  }

  private readWeightCell(reader: WeightReader, layerIndex: number, row: number, column: number): number {
    const ownerIndex = getWeightOwnerIndex(this.model.architecture, layerIndex);
    return this.isPruned(ownerIndex, row, column) ? NaN : reader.getWeight(ownerIndex, row, column);
  }

  /** Returns the index of the first source neuron of `link` in its target layer's concatenated input. */
  private getColumnOffset(link: LinkView): number {
    return this.links
      .slice(0, this.links.indexOf(link))
      .reduce((offset, { from, to }) => offset + (to === link.to ? this.layers[from].units : 0), 0);
  }

  private findLinkCells(link: LinkView): WeightGatherRequest {
    const { to, rows, columns, cellEndpoints, sample } = link;
    const columnOffset = this.getColumnOffset(link);
    const { architecture } = this.model;
    const [ownerIndex, cellCount] = [getWeightOwnerIndex(architecture, to - 1), rows * columns];
    const cells = {
      ownerIndex,
      rows: new Int32Array(cellCount).fill(-1),
      columns: new Int32Array(cellCount),
    };
    const values = buildRowMajorArray(rows, columns, (row, column) => {
      const cellIndex = row * columns + column;
      const unit = cellEndpoints?.[2 * cellIndex] ?? sample?.targetUnits[row] ?? row;
      const sourceUnit = cellEndpoints?.[2 * cellIndex + 1] ?? sample?.sourceUnits[column] ?? column;
      const weight =
        unit < 0
          ? undefined
          : architecture.layers[to - 1].getConnectionWeight(unit, columnOffset + sourceUnit);
      if (typeof weight === 'number') return weight;
      if (weight && !this.isPruned(ownerIndex, weight.row, weight.column))
        [cells.rows[cellIndex], cells.columns[cellIndex]] = [weight.row, weight.column];
      return NaN;
    });
    return { ...cells, values };
  }
}

function buildRowMajorArray(
  rows: number,
  columns: number,
  getValue: (row: number, column: number) => number,
): Float64Array {
  const values = new Float64Array(rows * columns);
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++) values[row * columns + column] = getValue(row, column);
  return values;
}
