// Decides how the connections between each pair of layers are drawn.

import type { Architecture, Layer } from '../model/architecture';
import { isFeatureTransform } from '../model/layers';
import type { KernelGrid } from '../model/layers/layer-type';
import { hasGlyphs, isBlock } from './layout-types';
import { sampleRange } from './quantization';
import type { InputColumnView, LayerView, LinkView } from './types';

/** Above these limits, lines and cells are illegible or too slow to redraw during a run. */
const MAX_LINES = { perNeuron: 64, perLink: 600, total: 2000 };
const MAX_HEAT_MAP_CELLS = { perSide: 96, total: 24_000 };

/** If false, the layer's incoming lines show only connectivity. */
export const hasWeightedLinks = (layer: Layer): boolean =>
  layer.weightRowCount > 0 && !isFeatureTransform(layer);

/** Samples about `maxCount` neurons and at least one per column. The largest columns keep only their first. */
function sampleByColumn(
  columns: readonly InputColumnView[],
  featureOffsets: readonly number[],
  maxCount: number,
): number[] {
  const ranges = columns.map(({ firstFeature, featureCount }) => [
    featureOffsets[firstFeature],
    featureOffsets[firstFeature + featureCount],
  ]);
  const countSamples = (quota: number) =>
    ranges.reduce((count, [start, end]) => count + Math.min(quota, end - start), 0);
  let quota = maxCount;
  while (quota > 1 && countSamples(quota) > maxCount) quota--;
  return ranges.flatMap(([start, end]) => sampleRange(start, Math.min(end, start + quota), quota));
}

function describeKernelGrid({
  rowCount,
  columnCount,
  getConnection,
}: KernelGrid): Pick<LinkView, 'rows' | 'columns' | 'cellEndpoints'> {
  const cellEndpoints = Array.from(
    { length: rowCount * columnCount },
    (_, cell) => getConnection(Math.floor(cell / columnCount), cell % columnCount) ?? [-1, -1],
  ).flat();
  return { rows: rowCount, columns: columnCount, cellEndpoints };
}

export function buildLinkViews(architecture: Architecture, layers: readonly LayerView[]): LinkView[] {
  const links = layers.flatMap(({ from: sources, units }, to) =>
    sources.map((source) => {
      const from = layers.findIndex(({ name }) => name === source);
      return { from, to, rows: units, columns: layers[from].units };
    }),
  );
  const maxLinesPerLink = Math.min(MAX_LINES.perLink, Math.max(16, (2 * MAX_LINES.total) / links.length));
  // A heat map would cover any lines into the same layer.
  const heatMapTargets = new Set(
    links.flatMap(({ rows, columns, from, to }) => {
      const isLarge = rows * columns > maxLinesPerLink || Math.max(rows, columns) > MAX_LINES.perNeuron;
      return isLarge || (hasGlyphs(layers[from]) && isBlock(layers[to])) ? to : [];
    }),
  );
  const heatMapCount = links.filter(
    ({ to }) => heatMapTargets.has(to) && hasWeightedLinks(architecture.layers[to - 1]),
  ).length;
  const maxSide = Math.max(
    4,
    Math.min(MAX_HEAT_MAP_CELLS.perSide, Math.floor(Math.sqrt(MAX_HEAT_MAP_CELLS.total / heatMapCount))),
  );
  return links.map((link): LinkView => {
    const layer = architecture.layers[link.to - 1];
    const { kernelGrid } = layer;
    if (layers[link.to].featureOffsets) return { ...link, renderMode: 'columnwise', rows: 0, columns: 0 };
    if (!heatMapTargets.has(link.to)) return { ...link, renderMode: 'lines' };
    if (!hasWeightedLinks(layer)) return { ...link, renderMode: 'band', rows: 0, columns: 0 };
    if (
      kernelGrid &&
      layer.from.length === 1 &&
      kernelGrid.rowCount * kernelGrid.columnCount <= MAX_HEAT_MAP_CELLS.total
    )
      return { ...link, renderMode: 'heatMap', ...describeKernelGrid(kernelGrid) };
    const [{ columns }, { featureOffsets }] = [layers[0], layers[link.from]];
    // A transposed heat map takes the whole height of its source, so no other link may share either layer.
    const isExclusive = links.every(
      (other) => other === link || (other.from !== link.from && other.to !== link.to),
    );
    const columnSample =
      columns && featureOffsets && isExclusive ? sampleByColumn(columns, featureOffsets, maxSide) : undefined;
    const sample = {
      targetUnits: sampleRange(0, link.rows, maxSide),
      sourceUnits: columnSample ?? sampleRange(0, link.columns, maxSide),
    };
    return {
      ...link,
      renderMode: 'heatMap',
      rows: sample.targetUnits.length,
      columns: sample.sourceUnits.length,
      sample,
      isTransposed: columnSample !== undefined,
    };
  });
}
