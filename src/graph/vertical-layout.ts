// Stacks the layers of each column of the graph, and the lanes of the skip connections that pass it.

import { computeSum } from '../util/statistics';
import type { InputSlot } from './input-slots';
import { LAYER_HEADER_HEIGHT_PX } from './layer-header';
import { hasGlyphs, isBlock, type LayerBounds, type LayoutInput, type NodeBounds } from './layout-types';
import type { Rectangle, Size } from './shapes';
import type { LayerView, LinkView } from './types';

export const PADDING = { top: 4, bottom: 22, side: 4 };
export const NEURON_SPACING = { min: 15, max: 84 };
const COLLAPSED_BLOCK = { width: 16, minHeight: 72 };
const GLYPH_SIZE = { width: 38, maxHeight: 30 };
const LANE = { margin: 16, halfWidth: 30 };
const STACK_GAP_PX = 8;

function assignColumns({ layers, links }: LayoutInput): number[] {
  const columns = layers.map(() => 0);
  for (const { from, to } of links) columns[to] = Math.max(columns[to], columns[from] + 1);
  return columns.with(-1, Math.max(...columns.slice(0, -1)) + 1);
}

function listUnitRanges(
  layer: LayerView,
  slots: readonly InputSlot[],
): Pick<NodeBounds, 'firstUnit' | 'unitCount'>[] {
  const { featureOffsets, collapsed, units } = layer;
  if (featureOffsets)
    return slots.map(({ firstFeature, featureCount }) => ({
      firstUnit: featureOffsets[firstFeature],
      unitCount: featureOffsets[firstFeature + featureCount] - featureOffsets[firstFeature],
    }));
  return collapsed
    ? [{ firstUnit: 0, unitCount: units }]
    : Array.from({ length: units }, (_, firstUnit) => ({ firstUnit, unitCount: 1 }));
}

function getHeightRange(layer: LayerView, nodeCount: number): { min: number; max: number } {
  return isBlock(layer)
    ? { min: COLLAPSED_BLOCK.minHeight, max: Math.max(120, 190 + 55 * Math.log2(layer.units / 8)) }
    : { min: Math.max(2, nodeCount) * NEURON_SPACING.min, max: nodeCount * NEURON_SPACING.max };
}

function getNodeSize(layer: LayerView, spacing: number, inputCount: number): Size {
  if (isBlock(layer)) return { width: COLLAPSED_BLOCK.width, height: spacing };
  if (hasGlyphs(layer))
    return { width: GLYPH_SIZE.width, height: Math.min(GLYPH_SIZE.maxHeight, spacing - 2) };
  // With few inputs, each neuron shows a plot of its output.
  const size = Math.min(inputCount <= 2 ? 54 : 26, 0.76 * spacing);
  return { width: size, height: size };
}

const getLaneHeight = ({ rows, columns }: LinkView): number =>
  Math.min(36, 4 + 3 * (rows * columns || Infinity));

export interface VerticalLayout {
  /** Centered on x = 0. */
  readonly layerBounds: Omit<LayerBounds, 'x' | 'headerWidth'>[];
  /** Per link, centered on x = 0. */
  readonly lanes: (Rectangle & { column: number })[][];
  readonly height: number;
}

/** Each column fills `containerHeight`, or exceeds it if its nodes need more. */
export function stackLayers(
  view: LayoutInput,
  slots: readonly InputSlot[],
  containerHeight: number,
): VerticalLayout {
  const { layers, links } = view;
  const columns = assignColumns(view);
  const layerBounds: VerticalLayout['layerBounds'] = [];
  const lanes: VerticalLayout['lanes'] = links.map(() => []);
  let maxHeight = containerHeight;
  for (const column of new Set(columns)) {
    const entries = layers.flatMap((layer, layerIndex) => {
      if (columns[layerIndex] !== column) return [];
      const ranges = listUnitRanges(layer, slots);
      return { layer, layerIndex, ranges, ...getHeightRange(layer, ranges.length) };
    });
    const skipLinks = links.filter(({ from, to }) => columns[from] < column && column < columns[to]);
    const fixedHeight =
      PADDING.top +
      PADDING.bottom +
      entries.length * (LAYER_HEADER_HEIGHT_PX + STACK_GAP_PX) -
      STACK_GAP_PX +
      computeSum(skipLinks.map((link) => getLaneHeight(link) + LANE.margin));
    const minHeight = computeSum(entries.map(({ min }) => min));
    const freeHeight = Math.max(minHeight, containerHeight - fixedHeight);
    maxHeight = Math.max(maxHeight, fixedHeight + freeHeight);
    let [top, bottom] = [PADDING.top, 0];
    for (const { layer, layerIndex, ranges, min, max } of entries) {
      const allottedHeight = (freeHeight * min) / minHeight;
      const height = Math.min(allottedHeight, max);
      const layerTop = top + LAYER_HEADER_HEIGHT_PX + (allottedHeight - height) / 2;
      const spacing = height / ranges.length;
      const size = getNodeSize(layer, spacing, view.inputCount);
      const left = -size.width / 2;
      layerBounds[layerIndex] = {
        column,
        // Except for the first layer in a column, the header is directly above the neurons.
        headerTop: top === PADDING.top ? top : layerTop - LAYER_HEADER_HEIGHT_PX,
        left,
        width: size.width,
        top: layerTop,
        height,
        nodes: ranges.map((range, nodeIndex) => ({
          ...range,
          ...size,
          left,
          top: layerTop + spacing * (nodeIndex + 0.5) - size.height / 2,
        })),
      };
      [top, bottom] = [top + LAYER_HEADER_HEIGHT_PX + allottedHeight + STACK_GAP_PX, layerTop + height];
    }
    for (const link of skipLinks) {
      const height = getLaneHeight(link);
      lanes[links.indexOf(link)].push({
        column,
        left: -LANE.halfWidth,
        width: 2 * LANE.halfWidth,
        top: bottom + LANE.margin,
        height,
      });
      bottom += LANE.margin + height;
    }
  }
  return {
    layerBounds,
    lanes: lanes.map((linkLanes) => linkLanes.sort((a, b) => a.column - b.column)),
    height: maxHeight,
  };
}
