// Geometry of the graph's elements, for rendering and hit testing.

import type { ConnectionRef, ElementRef, Endpoint } from '../model/element-ref';
import type { ConnectionLine } from './curves';
import {
  buildFullGrid,
  findCellBounds,
  listStripBounds,
  mapCells,
  restrictToSample,
  type HeatMapGrid,
} from './heat-map-grid';
import { findKernelCellIndex } from './kernel-cells';
import {
  hasGlyphs,
  type GraphLayout,
  type LayoutInput,
  type LinkRoute,
  type NodeBounds,
} from './layout-types';
import type { Point, Rectangle } from './shapes';
import type { NeuronOrders } from './types';

const BIAS_MARKER_SIZE_PX = 7;
const MIN_NEURON_SIZE_FOR_BIAS_PX = 17;

/** A link's levels in display order, and the rectangle that each range of its rows fills. */
export interface HeatMapImage {
  readonly levels: Int8Array;
  readonly columnCount: number;
  readonly strips: ReturnType<typeof listStripBounds>;
}

/** The upper edge from left to right, and the lower edge from right to left. */
type BandOutline = readonly [upper: Point[], lower: Point[]];

interface LinkGrids {
  readonly full: HeatMapGrid;
  /** The cells that a weight frame has, and the index of each in the frame. */
  readonly sampled: HeatMapGrid;
  readonly frameIndices: Int32Array;
}

/** A view combined with its layout and the order of its neurons. */
export class GraphGeometry<View extends LayoutInput = LayoutInput> {
  /** Per link, one line per weight in row-major order. Empty unless the link is drawn as lines. */
  readonly lines: readonly (readonly ConnectionLine[])[];
  /** Per link. Undefined unless it is a heat map other than a kernel grid. */
  readonly grids: readonly (LinkGrids | undefined)[];

  constructor(
    readonly view: View,
    readonly layout: GraphLayout,
    readonly orders: NeuronOrders = [],
  ) {
    this.lines = layout.routes.map((route) => {
      const { rows, columns, renderMode } = route.link;
      return Array.from({ length: renderMode === 'lines' ? rows * columns : 0 }, (_, cell) =>
        this.buildLine(route, cell % columns, Math.floor(cell / columns)),
      );
    });
    this.grids = layout.routes.map((route) => {
      const [{ link }, full] = [route, buildFullGrid(route, layout, orders)];
      if (!full || !link.sample) return undefined;
      const sampled = restrictToSample(full, link);
      const [rows, columns] = [link.sample.targetUnits, link.sample.sourceUnits].map(
        (units) => new Map(units.map((unit, index) => [unit, index])),
      );
      const frameIndices = mapCells(
        sampled,
        ({ targetUnit, sourceUnit }) =>
          (rows.get(targetUnit) ?? 0) * link.columns + (columns.get(sourceUnit) ?? 0),
      );
      return { full, sampled, frameIndices: new Int32Array(frameIndices) };
    });
  }

  getLayerIndex(name: string): number {
    return this.view.layers.findIndex((layer) => layer.name === name);
  }

  getNodeIndex(layerIndex: number, unit: number): number {
    return this.layout.layerBounds[layerIndex].nodes.findLastIndex(({ firstUnit }) => firstUnit <= unit);
  }

  getNode(layerIndex: number, unit: number): NodeBounds {
    return this.layout.layerBounds[layerIndex].nodes[this.getNodeIndex(layerIndex, unit)];
  }

  /** Returns the index of a neuron from the top of its layer. `getUnit` is the inverse. */
  getRank(layerIndex: number, unit: number): number {
    return this.orders.at(layerIndex)?.length ? this.orders[layerIndex].indexOf(unit) : unit;
  }

  getUnit(layerIndex: number, rank: number): number {
    return this.orders.at(layerIndex)?.at(rank) ?? rank;
  }

  getNeuronY(layerIndex: number, unit: number): number {
    const { top, height, firstUnit, unitCount } = this.getNode(layerIndex, unit);
    return top + (height * (this.getRank(layerIndex, unit) - firstUnit + 0.5)) / unitCount;
  }

  /** Returns −1 if no link joins the layers of `connection`. */
  getLinkIndex({ from, to }: ConnectionRef): number {
    const [source, target] = [this.getLayerIndex(from.layer), this.getLayerIndex(to.layer)];
    return this.view.links.findIndex((link) => link.from === source && link.to === target);
  }

  getLine(connection: ConnectionRef): ConnectionLine | undefined {
    const linkIndex = this.getLinkIndex(connection);
    return linkIndex < 0
      ? undefined
      : this.buildLine(this.layout.routes[linkIndex], connection.from.unit, connection.to.unit);
  }

  /** Returns a line for each column of a `columnwise` link, which stands for the column's first connection. */
  getColumnLines({ link }: LinkRoute): ConnectionLine[] {
    if (link.renderMode !== 'columnwise') return [];
    const [source, target] = [this.layout.layerBounds[link.from], this.layout.layerBounds[link.to]];
    return source.nodes.map(({ firstUnit, top, height }, nodeIndex) => ({
      from: { layer: this.view.layers[link.from].name, unit: firstUnit },
      to: { layer: this.view.layers[link.to].name, unit: target.nodes[nodeIndex].firstUnit },
      points: [source.left + source.width, target.left + target.width].map((x) => ({
        x,
        y: top + height / 2,
      })),
    }));
  }

  /** Returns undefined unless the link is a heat map. `frameLevels` are its levels in a weight frame. */
  arrangeHeatMap(linkIndex: number, frameLevels: Int8Array): HeatMapImage | undefined {
    const [{ link, heatMapBounds }, grids] = [this.layout.routes[linkIndex], this.grids[linkIndex]];
    if (!heatMapBounds) return undefined;
    if (!grids)
      return {
        levels: frameLevels,
        columnCount: link.columns,
        strips: [{ bounds: heatMapBounds, firstRow: 0, rowCount: link.rows }],
      };
    const { sampled, frameIndices } = grids;
    const levels = new Int8Array(frameIndices.length);
    for (let index = 0; index < levels.length; index++) levels[index] = frameLevels[frameIndices[index]];
    return { levels, columnCount: sampled.x.units.length, strips: listStripBounds(sampled) };
  }

  /**
   * Returns the bounds of the heat map cell of `connection`.
   * @param detailGrid The grid that is drawn over the link's sample, if any.
   */
  getCellBounds(connection: ConnectionRef, detailGrid?: HeatMapGrid): Rectangle | undefined {
    const linkIndex = this.getLinkIndex(connection);
    if (linkIndex < 0) return undefined;
    const [{ link, heatMapBounds }, grids] = [this.layout.routes[linkIndex], this.grids[linkIndex]];
    const [sourceUnit, targetUnit] = [connection.from.unit, connection.to.unit];
    if (grids)
      return (
        findCellBounds(detailGrid ?? grids.sampled, { sourceUnit, targetUnit }) ??
        findCellBounds(grids.full, { sourceUnit, targetUnit })
      );
    const cellIndex = findKernelCellIndex(link, { sourceUnit, targetUnit });
    if (!heatMapBounds || cellIndex < 0) return undefined;
    const [width, height] = [heatMapBounds.width / link.columns, heatMapBounds.height / link.rows];
    return {
      width,
      height,
      left: heatMapBounds.left + width * (cellIndex % link.columns),
      top: heatMapBounds.top + height * Math.floor(cellIndex / link.columns),
    };
  }

  /** Returns the shaded bands behind a heat map or a pooling diagram. */
  getShadedBands(route: LinkRoute): BandOutline[] {
    const { renderMode, to } = route.link;
    const isShaded = renderMode === 'heatMap' || (renderMode === 'band' && this.view.layers[to].pooling);
    return isShaded ? this.getBandOutlines(route) : [];
  }

  /** Returns the bands that join a link's layers, to its heat map if it has one. */
  getBandOutlines({ link, lanes, heatMapBounds }: LinkRoute): BandOutline[] {
    const [source, target] = [this.layout.layerBounds[link.from], this.layout.layerBounds[link.to]];
    const buildOutline = (...edges: (readonly [x: number, extent: Rectangle])[]) =>
      [
        edges.map(([x, { top }]) => ({ x, y: top })),
        edges.map(([x, { top, height }]) => ({ x, y: top + height })).reverse(),
      ] as const;
    const start = [source.left + source.width + 2, source] as const;
    const waypoints = lanes.flatMap((lane) =>
      [lane.left, lane.left + lane.width].map((x) => [x, lane] as const),
    );
    const end = [target.left - 2, target] as const;
    if (!heatMapBounds) return [buildOutline(start, ...waypoints, end)];
    const outgoingBand = buildOutline([heatMapBounds.left + heatMapBounds.width, heatMapBounds], end);
    return link.isTransposed
      ? [outgoingBand]
      : [buildOutline(start, ...waypoints, [heatMapBounds.left, heatMapBounds]), outgoingBand];
  }

  getCenter(element: ElementRef | Endpoint): Point {
    if ('from' in element) {
      const cell = this.getCellBounds(element);
      const [a, b] = this.getLine(element)?.points.slice(-2) ?? [
        this.getCenter(element.from),
        this.getCenter(element.to),
      ];
      return cell ? { x: cell.left, y: cell.top } : { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
    }
    const layerIndex = this.getLayerIndex(element.layer);
    const { x, headerTop } = this.layout.layerBounds[layerIndex];
    const unit = 'unit' in element ? element.unit : undefined;
    return { x, y: unit === undefined ? headerTop + 12 : this.getNeuronY(layerIndex, unit) };
  }

  /** Returns the bounds of the bias marker at a neuron's lower left, or undefined if it is not drawn. */
  getBiasMarkerBounds(layerIndex: number, { left, top, height }: NodeBounds): Rectangle | undefined {
    const layer = this.view.layers[layerIndex];
    if (
      layer.collapsed ||
      hasGlyphs(layer) ||
      !layer.settings?.hasBias ||
      height < MIN_NEURON_SIZE_FOR_BIAS_PX
    )
      return undefined;
    return {
      left: left - BIAS_MARKER_SIZE_PX - 1,
      top: top + height - BIAS_MARKER_SIZE_PX + 2,
      width: BIAS_MARKER_SIZE_PX,
      height: BIAS_MARKER_SIZE_PX,
    };
  }

  private buildLine({ link, lanes }: LinkRoute, fromUnit: number, toUnit: number): ConnectionLine {
    const [source, target] = [this.layout.layerBounds[link.from], this.layout.layerBounds[link.to]];
    const [sourceLayer, targetLayer] = [this.view.layers[link.from], this.view.layers[link.to]];
    const laneFraction = (fromUnit + (toUnit + 0.5) / targetLayer.units) / sourceLayer.units;
    const waypoints = lanes.flatMap(({ left, width, top, height }) =>
      [left, left + width].map((x) => ({ x, y: top + laneFraction * height })),
    );
    return {
      from: { layer: sourceLayer.name, unit: fromUnit },
      to: { layer: targetLayer.name, unit: toUnit },
      points: [
        { x: source.left + source.width, y: this.getNeuronY(link.from, fromUnit) },
        ...waypoints,
        { x: target.left, y: this.getNeuronY(link.to, toUnit) },
      ],
    };
  }
}
