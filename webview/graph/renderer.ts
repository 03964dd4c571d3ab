// Synchronizes Cytoscape, the canvas under it and the layer headers over it with the state.

import { computed, effect } from '@preact/signals';
import type { Core } from 'cytoscape';
import { getConnectionError, type ElementRef, type GraphLayout } from '../../src/protocol/graph';
import { view } from '../state/host';
import { activationOverlay, neuronMaps, weightDeltaFrame, weightFrame } from '../state/query-results';
import {
  focusedElement,
  getElementKey,
  hoveredCard,
  isExistingElement,
  pendingConnection,
  selection,
  toElementRef,
} from '../state/selection';
import { theme } from '../state/theme';
import { diagram, geometry, heatMapDetails, layout, viewport } from './layout-state';
import { createNodeDefinitions, createStylesheet, updateNodeClasses } from './nodes';
import { paintGraph } from './paint';
import type { NetworkGeometry, PaintState } from './paint-state';
import { expandedConnections } from './pointer';
import { constrainViewport, getTextScale } from './viewport';

/** The target endpoint of `pendingConnection`. */
export const connectionTarget = computed(() => {
  const { from, to, pointer } = pendingConnection.value ?? {};
  const endpoint = pointer ? to : focusedElement.value;
  return from &&
    endpoint &&
    'layer' in endpoint &&
    getElementKey(toElementRef(endpoint)) !== getElementKey(toElementRef(from))
    ? endpoint
    : undefined;
});

export const connectionError = computed(() => {
  const [from, to] = [pendingConnection.value?.from, connectionTarget.value];
  return from && to && view.value ? getConnectionError(view.value.layers, from.layer, to.layer) : undefined;
});

// Serialized so that dependents update only when the hovered element changes, not on each pointer move.
const hoveredJson = computed(() => hoveredCard.value && JSON.stringify(hoveredCard.value.item));

const highlightedElements = computed(() => {
  const unselectedElements = [
    hoveredJson.value ? (JSON.parse(hoveredJson.value) as ElementRef) : [],
    connectionTarget.value && !connectionError.value ? toElementRef(connectionTarget.value) : [],
  ];
  return [...selection.value, ...unselectedElements.flat()].filter((item) => isExistingElement(item));
});

function createPaintState(networkGeometry: NetworkGeometry): PaintState {
  const singleItem =
    selection.value.length === 1 && !pendingConnection.value ? selection.value[0] : undefined;
  const { from, pointer } = pendingConnection.value ?? {};
  const to = connectionTarget.value ? networkGeometry.getCenter(connectionTarget.value) : pointer;
  const { zoom, area } = viewport.value;
  return {
    geometry: networkGeometry,
    zoom,
    visibleArea: area,
    textScale: getTextScale(zoom),
    diagram: diagram.value,
    heatMapDetails: heatMapDetails.value,
    theme: theme.value,
    weightFrame:
      activationOverlay.value?.weightFrame ??
      weightDeltaFrame.value ??
      weightFrame.value ??
      networkGeometry.view.weightFrame,
    isWeightDelta: weightDeltaFrame.value !== undefined,
    neuronMaps: neuronMaps.value,
    overlay: activationOverlay.value,
    highlightedElements: highlightedElements.value,
    focusedNeuron:
      singleItem?.kind === 'neuron' && !activationOverlay.value?.activeLinkIndices ? singleItem : undefined,
    expandedConnections: expandedConnections.value,
    connectionPreview:
      from && to && isExistingElement(toElementRef(from))
        ? { from: networkGeometry.getCenter(from), to, isInvalid: connectionError.value !== undefined }
        : undefined,
  };
}

function repaint(canvas: HTMLCanvasElement, headers: HTMLElement, state: PaintState): void {
  const { zoom, visibleArea, textScale, theme: colors } = state;
  const [x, y, context] = [
    -zoom * visibleArea.left,
    -zoom * visibleArea.top,
    canvas.getContext('2d', { alpha: false }),
  ];
  if (!context) return;
  const [width, height] = [visibleArea.width, visibleArea.height].map((length) =>
    Math.round(devicePixelRatio * zoom * length),
  );
  if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
  headers.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
  headers.style.setProperty('--text-scale', String(textScale));
  headers.style.visibility = zoom < 1 ? 'hidden' : '';
  context.reset();
  // An opaque canvas needs no blending, and lets the browser skip the content under it.
  context.fillStyle = colors.background;
  context.fillRect(0, 0, width, height);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.transform(zoom, 0, 0, zoom, x, y);
  paintGraph(context, state);
}

/** Returns a dispose function. */
export function startRendering(cy: Core, canvas: HTMLCanvasElement, headers: HTMLElement): () => void {
  let paintedLayout: GraphLayout | undefined;
  const disposers = [
    effect(() => void cy.style(createStylesheet(theme.value))),
    effect(() => {
      if (!view.value || !layout.value) return undefined;
      const { layers } = view.value;
      cy.elements().remove();
      cy.add(createNodeDefinitions(view.value, layout.value));
      return effect(() => {
        const from = pendingConnection.value?.from.layer;
        updateNodeClasses(
          cy,
          highlightedElements.value,
          (layer) =>
            from !== undefined && layer !== from && getConnectionError(layers, from, layer) !== undefined,
        );
      });
    }),
    effect(() => geometry.value && constrainViewport(cy.resize(), geometry.value)),
    effect(() => {
      if (!geometry.value) return undefined;
      const state = createPaintState(geometry.value);
      // A new layout is painted at once, so that it appears together with its nodes and headers.
      if (paintedLayout !== state.geometry.layout) {
        paintedLayout = state.geometry.layout;
        repaint(canvas, headers, state);
        return undefined;
      }
      const animationFrameId = requestAnimationFrame(() => repaint(canvas, headers, state));
      return () => cancelAnimationFrame(animationFrameId);
    }),
  ];
  return () => disposers.forEach((dispose) => dispose());
}
