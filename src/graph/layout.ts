// Graph layout. Layers are arranged in columns by depth, and skip connections run in lanes below them.

import { computeSum } from '../util/statistics';
import { listInputSlots } from './input-slots';
import { computeHeaderWidth, LAYER_HEADER_HEIGHT_PX } from './layer-header';
import {
  isBlock,
  type GraphLayout,
  type LayerBounds,
  type LayoutInput,
  type LayoutOptions,
} from './layout-types';
import type { Rectangle, Size } from './shapes';
import type { LinkView } from './types';
import { NEURON_SPACING, PADDING, stackLayers, type VerticalLayout } from './vertical-layout';

/** The minimum distance between the centers of two columns, by the links into the second. */
const COLUMN_GAP: Record<LinkView['renderMode'], number> = {
  lines: 76,
  heatMap: 84,
  band: 64,
  columnwise: 44,
};
/** A wider container stretches the gaps up to these. */
const MAX_COLUMN_GAP: typeof COLUMN_GAP = { lines: 420, heatMap: 340, band: 130, columnwise: 96 };
/** The width that stays empty at both sides together, if there is room. */
const MAX_SIDE_MARGINS_PX = 56;
const COMPACT_GAP_FACTOR = 0.65;
const INSERT_BUTTON_WIDTH_PX = 12;
const HEAT_MAP_MARGIN_PX = 7;
export const LABEL_CHARACTER_WIDTH_PX = 6.8;
export const LABEL_MARGIN_PX = 6;
/** A folded column's label is followed by an arrow and its feature count. */
const FOLD_INDICATOR_CHARACTERS = 4;
const CAPTION_HEIGHT_PX = 16;

/** Returns the x of each column, and the total width, which exceeds `containerWidth` if the minimum gaps do. */
function spaceColumns(
  { links }: LayoutInput,
  { layerBounds }: VerticalLayout,
  {
    headerWidths,
    labelWidths,
    isCompact,
  }: { headerWidths: number[]; labelWidths: number[]; isCompact: boolean },
  containerWidth: number,
): { columnXs: number[]; width: number } {
  const getHeaderHalfWidth = (column: number) =>
    Math.max(...headerWidths.filter((_, layerIndex) => layerBounds[layerIndex].column === column)) / 2;
  const outerLayers = [layerBounds[0], layerBounds[layerBounds.length - 1]];
  const [left, right] = outerLayers.map(
    ({ column, width }, side) =>
      PADDING.side + Math.max(getHeaderHalfWidth(column), width / 2 + LABEL_MARGIN_PX + labelWidths[side]),
  );
  const gaps = Array.from({ length: outerLayers[1].column }, (_, column) => {
    const incomingLinks = links.filter(({ to }) => layerBounds[to].column === column + 1);
    const modes = incomingLinks.map(({ renderMode }) => renderMode);
    // Glyphs are wider than neurons, and would leave the heat map after them too little width.
    const isShrinkable = isCompact && !incomingLinks.some(({ isTransposed }) => isTransposed);
    const min = Math.max(
      ...modes.map(
        (mode) => COLUMN_GAP[mode] * (isShrinkable && mode !== 'columnwise' ? COMPACT_GAP_FACTOR : 1),
      ),
      getHeaderHalfWidth(column) + (isCompact ? 0 : INSERT_BUTTON_WIDTH_PX) + getHeaderHalfWidth(column + 1),
    );
    return { min, stretch: Math.max(min, ...modes.map((mode) => MAX_COLUMN_GAP[mode])) - min };
  });
  const spareWidth = containerWidth - left - right - computeSum(gaps.map(({ min }) => min));
  const freeWidth = spareWidth - Math.min(MAX_SIDE_MARGINS_PX, spareWidth / 4);
  const stretchFraction = Math.max(
    0,
    Math.min(1, freeWidth / (computeSum(gaps.map(({ stretch }) => stretch)) || 1)),
  );
  const widths = gaps.map(({ min, stretch }) => min + stretchFraction * stretch);
  const columnXs = [0, ...widths].map((_, column) => left + computeSum(widths.slice(0, column)));
  return { columnXs, width: Math.round(columnXs[columnXs.length - 1] + right) };
}

/** A layer's incoming heat maps divide its height equally, in the gap to its left. */
function computeHeatMapBounds(
  link: LinkView,
  { layers, links }: LayoutInput,
  layerBounds: readonly LayerBounds[],
): Rectangle {
  const [source, target] = [layerBounds[link.from], layerBounds[link.to]];
  const previousLayers = layerBounds.filter(({ column }) => column === target.column - 1);
  const gapLeft = Math.max(...previousLayers.map(({ left, width }) => left + width)) + HEAT_MAP_MARGIN_PX;
  const gapWidth = target.left - HEAT_MAP_MARGIN_PX - gapLeft;
  // Unless the target is a block of the same height, the bands need room to bend.
  const maxWidth = (isBlock(layers[link.to]) && !link.cellEndpoints ? 1 : 0.85) * gapWidth;
  if (link.isTransposed) return { left: gapLeft, width: maxWidth, top: source.top, height: source.height };
  // Skip connections enter from below.
  const incomingLinks = links.filter(({ to }) => to === link.to).sort((a, b) => b.from - a.from);
  const slotHeight = Math.max(target.height, 40 * incomingLinks.length) / incomingLinks.length;
  const availableHeight = slotHeight - (incomingLinks.length > 1 ? CAPTION_HEIGHT_PX + 4 : 0);
  const width = Math.min(maxWidth, Math.max(48, (availableHeight * link.columns) / link.rows));
  // The cells of a kernel grid are square.
  const height = link.cellEndpoints
    ? Math.min(availableHeight, (width * link.rows) / link.columns)
    : availableHeight;
  const top =
    target.top +
    (target.height - slotHeight * incomingLinks.length + availableHeight - height) / 2 +
    slotHeight * incomingLinks.indexOf(link);
  return { left: gapLeft + (gapWidth - width) / 2, top, width, height };
}

/** Fills `containerSize`. A network that does not fit is folded, and if that is not enough, it exceeds the container. */
export function computeGraphLayout(
  view: LayoutInput,
  containerSize: Size,
  {
    expandedKeys = [],
    labelWidth = Math.max(90, Math.min(220, containerSize.width * 0.2)),
  }: LayoutOptions = {},
): GraphLayout {
  const { layers, links } = view;
  const nodesHeight = containerSize.height - PADDING.top - PADDING.bottom - LAYER_HEADER_HEIGHT_PX;
  const slots = listInputSlots(
    layers[0],
    expandedKeys,
    Math.max(8, Math.floor(nodesHeight / NEURON_SPACING.min)),
  );
  const verticalLayout = stackLayers(view, slots, containerSize.height);
  const outputLayer = layers[layers.length - 1];
  const labelWidths = [
    slots.map(({ label, group }) => label.length + (group ? FOLD_INDICATOR_CHARACTERS : 0)),
    outputLayer.collapsed ? [] : (outputLayer.labels ?? []).map(({ length }) => length),
  ].map((lengths) => Math.min(labelWidth, LABEL_CHARACTER_WIDTH_PX * Math.max(0, ...lengths)));
  const computeSpacing = (isCompact: boolean) => {
    const headerWidths = layers.map((layer) =>
      computeHeaderWidth(
        layer,
        !isCompact && layer !== outputLayer && layer.settings?.hasConfigurableUnits === true,
      ),
    );
    return {
      isCompact,
      headerWidths,
      ...spaceColumns(view, verticalLayout, { headerWidths, labelWidths, isCompact }, containerSize.width),
    };
  };
  const fullSpacing = computeSpacing(false);
  const { isCompact, headerWidths, columnXs, width } =
    fullSpacing.width > Math.ceil(containerSize.width) ? computeSpacing(true) : fullSpacing;

  const moveToColumn = <T extends Rectangle>(bounds: T, column: number): T => ({
    ...bounds,
    left: bounds.left + columnXs[column],
  });
  const layerBounds = verticalLayout.layerBounds.map((bounds, layerIndex) => ({
    ...moveToColumn(bounds, bounds.column),
    x: columnXs[bounds.column],
    headerWidth: headerWidths[layerIndex],
    nodes: bounds.nodes.map((node) => moveToColumn(node, bounds.column)),
  }));
  const routes = links.map((link, linkIndex) => ({
    link,
    lanes: verticalLayout.lanes[linkIndex].map((lane) => moveToColumn(lane, lane.column)),
    heatMapBounds: link.renderMode === 'heatMap' ? computeHeatMapBounds(link, view, layerBounds) : undefined,
  }));
  return { width, height: verticalLayout.height, layerBounds, routes, slots, labelWidth, isCompact };
}
