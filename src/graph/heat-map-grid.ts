// Assigns a connection to each cell of a heat map, for the whole map or for the part that is in view.

import type { GraphLayout, LinkRoute } from './layout-types';
import { sampleRange } from './quantization';
import type { Point, Rectangle } from './shapes';
import type { LinkView, NeuronOrders } from './types';

const STRIP_GAP_PX = 1;

/** Cells of equal length along one axis, one for each of `units`. */
export interface CellRun {
  readonly start: number;
  readonly length: number;
  readonly units: readonly number[];
}

/** The sources run along x and the targets along y, unless `isTransposed`. Then each table column has its own strip. */
export interface HeatMapGrid {
  readonly isTransposed: boolean;
  readonly x: CellRun;
  readonly strips: readonly CellRun[];
}

export interface CellEndpoints {
  readonly sourceUnit: number;
  readonly targetUnit: number;
}

/** Returns the grid with a cell for every connection, or undefined if `route` has no such heat map. */
export function buildFullGrid(
  { link, heatMapBounds }: LinkRoute,
  { layerBounds }: GraphLayout,
  orders: NeuronOrders,
): HeatMapGrid | undefined {
  if (!heatMapBounds || !link.sample) return undefined;
  const { isTransposed = false } = link;
  const [xLayer, yLayer] = isTransposed ? [link.to, link.from] : [link.from, link.to];
  const listUnitsByNode = (layerIndex: number) =>
    layerBounds[layerIndex].nodes.map(({ firstUnit, unitCount }) =>
      orders.at(layerIndex)?.length
        ? orders[layerIndex]
        : sampleRange(firstUnit, firstUnit + unitCount, unitCount),
    );
  const { left, top, width, height } = heatMapBounds;
  const stripUnits = isTransposed ? listUnitsByNode(yLayer) : [listUnitsByNode(yLayer).flat()];
  const [stripHeight, gap] = [height / stripUnits.length, isTransposed ? STRIP_GAP_PX : 0];
  return {
    isTransposed,
    x: { start: left, length: width, units: listUnitsByNode(xLayer).flat() },
    strips: stripUnits.map((units, index) => ({
      start: top + index * stripHeight + gap,
      length: stripHeight - 2 * gap,
      units,
    })),
  };
}

/** Keeps the cells that a weight frame has. */
export function restrictToSample(
  { isTransposed, x, strips }: HeatMapGrid,
  { sample }: LinkView,
): HeatMapGrid {
  const [sources, targets] = [new Set(sample?.sourceUnits), new Set(sample?.targetUnits)];
  const filterRun = (run: CellRun, units: Set<number>) => ({
    ...run,
    units: run.units.filter((unit) => units.has(unit)),
  });
  return {
    isTransposed,
    x: filterRun(x, isTransposed ? targets : sources),
    strips: strips.map((strip) => filterRun(strip, isTransposed ? sources : targets)),
  };
}

/** Keeps the cells that intersect `area`, or a sample of about `maxSide` per axis. Returns undefined if there are none. */
export function restrictToArea(
  { isTransposed, x, strips }: HeatMapGrid,
  area: Rectangle,
  maxSide: number,
): HeatMapGrid | undefined {
  const clipRun = ({ start, length, units }: CellRun, areaStart: number, areaLength: number): CellRun[] => {
    const cellLength = length / units.length;
    const first = Math.max(0, Math.floor((areaStart - start) / cellLength));
    const end = Math.min(units.length, Math.ceil((areaStart + areaLength - start) / cellLength));
    if (first >= end) return [];
    return [
      {
        start: start + first * cellLength,
        length: (end - first) * cellLength,
        units: units.slice(first, end),
      },
    ];
  };
  const thinRun = (run: CellRun, maxCount: number) => ({
    ...run,
    units: sampleRange(0, run.units.length, Math.ceil(maxCount)).map((index) => run.units[index]),
  });
  const clippedX = clipRun(x, area.left, area.width).at(0);
  const clippedStrips = strips.flatMap((strip) => clipRun(strip, area.top, area.height));
  if (!clippedX || clippedStrips.length === 0) return undefined;
  return {
    isTransposed,
    x: thinRun(clippedX, maxSide),
    strips: clippedStrips.map((strip) => thinRun(strip, maxSide / clippedStrips.length)),
  };
}

const toEndpoints = ({ isTransposed }: HeatMapGrid, xUnit: number, yUnit: number): CellEndpoints =>
  isTransposed ? { sourceUnit: yUnit, targetUnit: xUnit } : { sourceUnit: xUnit, targetUnit: yUnit };

/** Returns a value for each cell, in row-major order. */
export const mapCells = <T>(grid: HeatMapGrid, getValue: (endpoints: CellEndpoints) => T): T[] =>
  grid.strips.flatMap(({ units }) =>
    units.flatMap((yUnit) => grid.x.units.map((xUnit) => getValue(toEndpoints(grid, xUnit, yUnit)))),
  );

/** Returns each strip with its range of rows in the result of `mapCells`. Omits empty strips. */
export function listStripBounds({
  x,
  strips,
}: HeatMapGrid): { bounds: Rectangle; firstRow: number; rowCount: number }[] {
  let rowCount = 0;
  return strips.flatMap(({ start, length, units }) => {
    rowCount += units.length;
    const bounds = { left: x.start, width: x.length, top: start, height: length };
    return units.length === 0 ? [] : { bounds, firstRow: rowCount - units.length, rowCount: units.length };
  });
}

export function findCellAt(grid: HeatMapGrid, point: Point): CellEndpoints | undefined {
  const findUnit = ({ start, length, units }: CellRun, coordinate: number) =>
    units[Math.floor((units.length * (coordinate - start)) / length)] as number | undefined;
  const xUnit = findUnit(grid.x, point.x);
  const yUnit = grid.strips.flatMap((strip) => findUnit(strip, point.y) ?? []).at(0);
  return xUnit === undefined || yUnit === undefined ? undefined : toEndpoints(grid, xUnit, yUnit);
}

export function findCellBounds(
  grid: HeatMapGrid,
  { sourceUnit, targetUnit }: CellEndpoints,
): Rectangle | undefined {
  const [xUnit, yUnit] = grid.isTransposed ? [targetUnit, sourceUnit] : [sourceUnit, targetUnit];
  const strip = grid.strips.find(({ units }) => units.includes(yUnit));
  if (!strip || !grid.x.units.includes(xUnit)) return undefined;
  const [width, height] = [grid.x.length / grid.x.units.length, strip.length / strip.units.length];
  return {
    left: grid.x.start + width * grid.x.units.indexOf(xUnit),
    top: strip.start + height * strip.units.indexOf(yUnit),
    width,
    height,
  };
}
