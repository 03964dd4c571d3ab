// Maps between the cells of a kernel grid and their connections.

import type { CellEndpoints } from './heat-map-grid';
import type { LinkView } from './types';

/** Returns the row-major index of the cell, or −1 if the grid has none for these neurons. */
export function findKernelCellIndex(
  { cellEndpoints = [] }: LinkView,
  { sourceUnit, targetUnit }: CellEndpoints,
): number {
  const offset = cellEndpoints.findIndex(
    (unit, index) => index % 2 === 0 && unit === targetUnit && cellEndpoints[index + 1] === sourceUnit,
  );
  return offset < 0 ? -1 : offset / 2;
}

/** Returns undefined for a gap between kernels, and outside the grid. */
export function getKernelCell(
  { cellEndpoints, rows, columns }: LinkView,
  row: number,
  column: number,
): CellEndpoints | undefined {
  if (!cellEndpoints || row < 0 || row >= rows || column < 0 || column >= columns) return undefined;
  const offset = 2 * (row * columns + column);
  const [targetUnit, sourceUnit] = cellEndpoints.slice(offset, offset + 2);
  return targetUnit < 0 ? undefined : { sourceUnit, targetUnit };
}

/** Returns the next cell in a direction, across a gap, or `cell` at the edge. Undefined if `cell` is not in the grid. */
export function stepKernelCell(
  link: LinkView,
  cell: CellEndpoints,
  dx: number,
  dy: number,
): CellEndpoints | undefined {
  const cellIndex = findKernelCellIndex(link, cell);
  if (cellIndex < 0) return undefined;
  const getCellAt = (distance: number) =>
    getKernelCell(
      link,
      Math.floor(cellIndex / link.columns) + distance * Math.sign(dy),
      (cellIndex % link.columns) + distance * Math.sign(dx),
    );
  return getCellAt(1) ?? getCellAt(2) ?? cell;
}
