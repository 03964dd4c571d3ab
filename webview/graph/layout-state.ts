// The graph's layout, and the query results that depend on it or on the area in view.

import { computed, signal } from '@preact/signals';
import {
  buildDiagram,
  computeGraphLayout,
  GraphGeometry,
  hasGlyphs,
  isBlock,
  restrictToArea,
  type HeatMapGrid,
  type Rectangle,
  type Size,
} from '../../src/protocol/graph';
import type { NeuronOrders } from '../../src/protocol/view-types';
import { createPersistedSignal, isRunning, view } from '../state/host';
import { createQuerySignal, getResultIfShapeMatches, graphShapeKey } from '../state/polling';
import { activationOverlay, weightDeltaFrame } from '../state/query-results';
import { focusedElement } from '../state/selection';

const MAX_DETAIL_SIDE = 128;

/** Undefined while the graph is not shown. */
export const containerSize = signal<Size | undefined>(undefined);
/** `area` is in the layout's coordinates. */
export const viewport = signal<{ area: Rectangle; zoom: number }>({
  area: { left: 0, top: 0, width: 0, height: 0 },
  zoom: 1,
});
const isZoomedIn = computed(() => viewport.value.zoom > 1);
const expandedKeys = createPersistedSignal<readonly string[]>('expandedColumns', []);

export function toggleExpanded(key: string): void {
  const keys = expandedKeys.value;
  expandedKeys.value = keys.includes(key) ? keys.filter((other) => other !== key) : [...keys, key];
}

export const layout = computed(
  () =>
    view.value &&
    containerSize.value &&
    computeGraphLayout(view.value, containerSize.value, { expandedKeys: expandedKeys.value }),
);

const hasNeuronOrders = computed(
  () =>
    containerSize.value !== undefined &&
    view.value?.layers.some(isBlock) === true &&
    (view.value.status !== 'untrained' || isRunning.value),
);
const ordersResponse = createQuerySignal('neuronOrders', () =>
  hasNeuronOrders.value ? { params: undefined } : undefined,
);
let displayedOrders = { shapeKey: '', json: '[]' };
/** Serialized so that an equal result causes no update. While the user works on single weights, none moves. */
const ordersJson = computed(() => {
  const shapeKey = graphShapeKey.value;
  const isPinned = isZoomedIn.value || focusedElement.value?.kind === 'connection';
  if (!isPinned || shapeKey !== displayedOrders.shapeKey) {
    const orders = hasNeuronOrders.value
      ? (getResultIfShapeMatches(ordersResponse.value) ?? view.value?.neuronOrders)
      : [];
    displayedOrders = { shapeKey, json: JSON.stringify(orders) };
  }
  return displayedOrders.json;
});

export const geometry = computed(
  () =>
    view.value &&
    layout.value &&
    new GraphGeometry(view.value, layout.value, JSON.parse(ordersJson.value) as NeuronOrders),
);

const glyphRanges = computed(() =>
  view.value?.layers.some(hasGlyphs)
    ? layout.value?.slots.map(({ firstFeature, featureCount }) => ({ firstFeature, featureCount }))
    : undefined,
);
const glyphsResponse = createQuerySignal(
  'columnGlyphs',
  () => glyphRanges.value && { params: glyphRanges.value },
);

export const diagram = computed(() => {
  const response = glyphsResponse.value;
  const isCurrent = JSON.stringify(response?.query.params) === JSON.stringify(glyphRanges.value);
  return (
    geometry.value &&
    buildDiagram(geometry.value, (isCurrent ? getResultIfShapeMatches(response) : undefined) ?? [])
  );
});

/** A weight frame has only a sample of a large heat map, which is too coarse if zoomed in or expanded. */
const needsDetails = computed(
  () =>
    (isZoomedIn.value || expandedKeys.value.length > 0) &&
    !activationOverlay.value?.weightFrame &&
    !weightDeltaFrame.value,
);
const detailRequests = computed(() => {
  const requests = (needsDetails.value ? (geometry.value?.grids ?? []) : []).flatMap((grids, linkIndex) => {
    const grid = grids && restrictToArea(grids.full, viewport.value.area, MAX_DETAIL_SIDE);
    return grid ? { linkIndex, grid } : [];
  });
  return requests.length > 0 ? requests : undefined;
});
const detailsResponse = createQuerySignal(
  'heatMapDetails',
  () => detailRequests.value && { params: detailRequests.value },
);

export interface HeatMapDetail {
  readonly grid: HeatMapGrid;
  readonly weights: Float32Array;
}

/** Per link, the part of its heat map that is in view, with exact weights. */
export const heatMapDetails = computed(() => {
  const response = detailRequests.value && detailsResponse.value;
  const details: (HeatMapDetail | undefined)[] = [];
  getResultIfShapeMatches(response)?.forEach((weights, index) => {
    const request = response?.query.params[index];
    if (request) details[request.linkIndex] = { grid: request.grid, weights };
  });
  return details;
});
