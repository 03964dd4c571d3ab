// Pointer input in the graph. Cytoscape pans or box-selects on any drag that is not handled here.

import { computed } from '@preact/signals';
import type { Core } from 'cytoscape';
import {
  hitTestBias,
  hitTestConnection,
  hitTestNode,
  isBlock,
  type ElementRef,
  type Endpoint,
} from '../../src/protocol/graph';
import { trackDrag } from '../controls/drag';
import { isEditable, sendQuery, view } from '../state/host';
import { weightFrame } from '../state/query-results';
import {
  findLayerView,
  getElementKey,
  hoveredCard,
  isSelected,
  pendingConnection,
  pinCard,
  selectedDetails,
  setSelection,
  toggleSelected,
  type Point,
} from '../state/selection';
import { commitDraggedParameter, draggedParameter, selectedEpoch } from '../state/ui-state';
import { connectEndpoints } from './commands';
import { heatMapDetails } from './layout-state';
import type { NetworkGeometry } from './paint-state';
import { toGraphPoint } from './viewport';

const HIT_TOLERANCE_PX = 5;
/** A drag of this distance changes a value by `scale`: the largest weight magnitude, or 1. */
const DRAG_PX_PER_SCALE = 120;

/** The selected neuron's largest weights that are inside heat maps, to be drawn as lines too. */
export const expandedConnections = computed(() => {
  const [details, network] = [selectedDetails.value, view.value];
  if (details?.kind !== 'neuron' || !network) return [];
  const heatMapLinks = network.links.filter(({ renderMode }) => renderMode === 'heatMap');
  return [...details.inputs, ...details.outputs].filter(({ from, to }) =>
    heatMapLinks.some(
      (link) => network.layers[link.from].name === from.layer && network.layers[link.to].name === to.layer,
    ),
  );
});

interface DragHandler {
  onMove(point: Point, offset: Point): void;
  onEnd(): void;
}

export class PointerHandler {
  constructor(
    private readonly cy: Core,
    private readonly geometry: NetworkGeometry,
  ) {}

  /** Returns the event's position relative to the top left of the graph container. */
  getScreenPoint({ clientX, clientY }: MouseEvent): Point {
    const { left = 0, top = 0 } = this.cy.container()?.getBoundingClientRect() ?? {};
    return { x: clientX - left, y: clientY - top };
  }

  findElementAt(event: MouseEvent): ElementRef | undefined {
    const { geometry, cy } = this;
    const point = this.getGraphPoint(event);
    return (
      hitTestBias(geometry, point) ??
      hitTestNode(geometry, point) ??
      hitTestConnection(geometry, point, HIT_TOLERANCE_PX / cy.zoom(), {
        weightFrame: weightFrame.value ?? geometry.view.weightFrame,
        overlayConnections: expandedConnections.value,
        detailGrids: heatMapDetails.value.map((detail) => detail?.grid),
      })
    );
  }

  handleHover(event: PointerEvent): void {
    const item = event.buttons === 0 ? this.findElementAt(event) : undefined;
    hoveredCard.value = item && { item, ...this.getScreenPoint(event) };
    const isDraggableValue =
      item &&
      (hitTestBias(this.geometry, this.getGraphPoint(event)) ??
        (item.kind === 'connection' && isSelected(item)));
    (event.currentTarget as HTMLElement).style.cursor = isDraggableValue
      ? 'ns-resize'
      : item
        ? 'pointer'
        : '';
  }

  handleDoubleClick(event: MouseEvent): void {
    const item = this.findElementAt(event);
    if (item) pinCard({ item, ...this.getScreenPoint(event) });
  }

  handlePointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    const { cy, geometry } = this;
    const item = this.findElementAt(event);
    const extendsSelection = event.shiftKey || event.ctrlKey || event.metaKey;
    const drag =
      item && isEditable.value && !extendsSelection
        ? this.createDragHandler(item, this.getGraphPoint(event))
        : undefined;
    cy.userPanningEnabled(!drag).boxSelectionEnabled(!drag);
    trackDrag(
      event,
      (moveEvent, offset) => drag?.onMove(this.getGraphPoint(moveEvent), offset),
      (outcome) => {
        cy.userPanningEnabled(true).boxSelectionEnabled(true);
        const pending = pendingConnection.value;
        if (outcome === 'drag') drag?.onEnd();
        else if (outcome === 'cancel') draggedParameter.value = undefined;
        else if (pending && item && item.kind !== 'connection')
          connectEndpoints(geometry.view, pending.from, this.toEndpoint(item));
        else if (item && extendsSelection) toggleSelected(item);
        else if (!extendsSelection) setSelection(...(item ? [item] : []));
        pendingConnection.value = undefined;
      },
    );
  }

  private getGraphPoint(event: MouseEvent): Point {
    return toGraphPoint(this.cy, this.getScreenPoint(event));
  }

  /** A neuron in a collapsed layer resolves to the whole layer, unless that neuron is selected. */
  private toEndpoint(item: Exclude<ElementRef, { kind: 'connection' }>): Endpoint {
    const layer = findLayerView(this.geometry.view, item.layer);
    return item.kind === 'layer' || (layer && isBlock(layer) && !isSelected(item))
      ? { layer: item.layer }
      : item;
  }

  /** Only a selected connection is draggable: otherwise a dense graph could not be panned. */
  private createDragHandler(item: ElementRef, start: Point): DragHandler | undefined {
    if (item.kind === 'connection') return isSelected(item) ? this.createValueDragHandler(item) : undefined;
    if (hitTestBias(this.geometry, start)) return this.createValueDragHandler(item);
    const from = this.toEndpoint(item);
    return {
      onMove: (pointer) => {
        const hoveredNode = hitTestNode(this.geometry, pointer);
        pendingConnection.value = {
          from,
          pointer,
          to:
            hoveredNode && getElementKey(hoveredNode) !== getElementKey(item)
              ? this.toEndpoint(hoveredNode)
              : undefined,
        };
      },
      onEnd: () => {
        if (pendingConnection.value?.to)
          connectEndpoints(this.geometry.view, from, pendingConnection.value.to);
      },
    };
  }

  private createValueDragHandler(item: ElementRef): DragHandler {
    const scales = (weightFrame.value?.links ?? []).map(({ scale }) => scale);
    const linkIndex = item.kind === 'connection' ? this.geometry.getLinkIndex(item) : -1;
    const scale =
      linkIndex >= 0 && this.geometry.layout.routes[linkIndex].heatMapBounds
        ? scales[linkIndex] || 1
        : Math.max(1, ...scales);
    const step = 10 ** Math.floor(Math.log10(scale) - 2);
    let initialValue: number | undefined;
    void sendQuery({
      type: 'elementDetails',
      params: item,
      revision: this.geometry.view.revision,
      epoch: selectedEpoch.value,
    }).then(({ result }) => {
      initialValue = (
        result?.kind === 'connection' ? result.weight : result?.kind === 'neuron' ? result.bias : undefined
      )?.value;
    });
    return {
      onMove: (_, offset) => {
        if (initialValue === undefined) return;
        setSelection(item);
        const value = Math.round((initialValue - (scale * offset.y) / DRAG_PX_PER_SCALE) / step) * step;
        draggedParameter.value = { element: item, value: Number(value.toPrecision(10)) };
      },
      onEnd: commitDraggedParameter,
    };
  }
}
