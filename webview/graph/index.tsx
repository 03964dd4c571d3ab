import { useSignal } from '@preact/signals';
import type { Core } from 'cytoscape';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { NetworkView } from '../../src/protocol/view-types';
import { Deferred } from '../controls/deferred';
import { getKeyName } from '../controls/keyboard';
import { useSize } from '../controls/use-size';
import {
  addToSelection,
  focusedElement,
  formatElementName,
  hoveredCard,
  isSelected,
  pendingConnection,
  pinCard,
  selection,
  setSelection,
  toElementRef,
  type Point,
} from '../state/selection';
import { DetailsCards } from './cards';
import { connectEndpoints, getSelectionCommands, type Command } from './commands';
import { ContextMenu } from './context-menu';
import { GraphFooter } from './footer';
import { findNavigationTarget } from './keyboard-navigation';
import { LayerHeaders } from './layer-headers';
import { containerSize, geometry as currentGeometry } from './layout-state';
import { getMemberCommands } from './member-switch';
import { getColumnCommands, NodeLabels } from './node-labels';
import { createCytoscape } from './nodes';
import type { NetworkGeometry } from './paint-state';
import { PointerHandler } from './pointer';
import { connectionTarget, startRendering } from './renderer';
import { Scrollbars } from './scrollbars';
import {
  cytoscapeInstance,
  getZoomCommands,
  panIntoView,
  resetViewport,
  toScreenPoint,
  zoomViewport,
} from './viewport';

const SelectionAnnouncement = ({ view }: { view: NetworkView }) => (
  <span class="visually-hidden" aria-live="polite">
    {focusedElement.value &&
      `${focusedElement.value.kind} ${formatElementName(view, focusedElement.value)}${selection.value.length > 1 ? `, ${selection.value.length} selected` : ''}`}
  </span>
);

function getViewportCommands(cy: Core): Command[] {
  return [
    { title: 'Zoom Out', key: '[', icon: 'zoom-out', run: () => zoomViewport(cy, -1) },
    { title: 'Zoom In', key: ']', icon: 'zoom-in', run: () => zoomViewport(cy, 1) },
    { title: 'Reset Zoom', key: '0', icon: 'screen-full', run: () => resetViewport(cy) },
  ];
}

function getAvailableCommands(cy: Core, geometry: NetworkGeometry): Command[] {
  const item = focusedElement.value;
  const pinCommand = item && {
    title: 'Pin Details',
    key: 'P',
    run: () => pinCard({ item, ...toScreenPoint(cy, geometry.getCenter(item)) }),
  };
  return [
    ...getSelectionCommands(geometry.view, selection.value),
    ...getColumnCommands(geometry, item),
    ...getZoomCommands(item),
    ...(pinCommand ? [pinCommand] : getViewportCommands(cy)),
    ...getMemberCommands(),
  ];
}

/** Returns whether the key was handled. */
function handleKey(event: KeyboardEvent, cy: Core, geometry: NetworkGeometry): boolean {
  const [key, item, pending] = [getKeyName(event), focusedElement.value, pendingConnection.value];
  const next = findNavigationTarget(geometry, item, key);
  if (next) {
    (event.shiftKey ? addToSelection : setSelection)(next);
    panIntoView(cy, geometry.getCenter(next));
  } else if (pending && (key === 'Enter' || key === 'Escape')) {
    if (key === 'Enter' && connectionTarget.value)
      connectEndpoints(geometry.view, pending.from, connectionTarget.value);
    pendingConnection.value = undefined;
  } else if (key === 'Escape') {
    setSelection(...(item?.kind === 'connection' ? [toElementRef(item.to)] : []));
  } else {
    const command = [...getAvailableCommands(cy, geometry), ...getViewportCommands(cy)].find(
      (candidate) => candidate.key === key,
    );
    command?.run();
    return command !== undefined;
  }
  return true;
}

const isOnButton = ({ target }: Event): boolean =>
  (target as Element).closest('vscode-button, .node-label button') !== null;

export function GraphView({ view }: { view: NetworkView }) {
  const containerRef = useRef<HTMLDivElement>(null);
  const nodesRef = useRef<HTMLDivElement>(null);
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const headersRef = useRef<HTMLDivElement>(null);
  const cy = cytoscapeInstance.value;
  const menuPosition = useSignal<Point | undefined>(undefined);
  const size = useSize(containerRef);
  const geometry = currentGeometry.value;
  const pointerHandler = cy && geometry && new PointerHandler(cy, geometry);

  useLayoutEffect(() => {
    if (!nodesRef.current || !canvasRef.current || !headersRef.current) return undefined;
    const graph = createCytoscape(nodesRef.current);
    const stopRendering = startRendering(graph, canvasRef.current, headersRef.current);
    cytoscapeInstance.value = graph;
    return () => {
      stopRendering();
      [containerSize.value, cytoscapeInstance.value] = [undefined, undefined];
      graph.destroy();
    };
  }, []);
  useLayoutEffect(() => void (containerSize.value = size.width > 0 ? size : undefined), [size]);

  /** Scrolls sideways. Cytoscape zooms on any other wheel event. */
  function onWheelCapture(event: WheelEvent): void {
    const { deltaX, deltaY, shiftKey } = event;
    if (!shiftKey && Math.abs(deltaX) <= Math.abs(deltaY)) return;
    event.stopPropagation();
    cy?.panBy({ x: -(deltaX || deltaY), y: 0 });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!cy || !geometry || event.ctrlKey || event.metaKey || isOnButton(event)) return;
    if (event.key === 'ContextMenu' || (event.key === 'F10' && event.shiftKey)) {
      const { left = 0, top = 0 } = containerRef.current?.getBoundingClientRect() ?? {};
      const { x, y } = focusedElement.value
        ? toScreenPoint(cy, geometry.getCenter(focusedElement.value))
        : { x: 20, y: 20 };
      menuPosition.value = { x: left + x, y: top + y };
    } else if (!handleKey(event, cy, geometry)) return;
    hoveredCard.value = undefined;
    event.preventDefault();
    event.stopPropagation();
  }

  function onContextMenu(event: MouseEvent): void {
    event.preventDefault();
    event.stopPropagation();
    if (menuPosition.value) return;
    const item = pointerHandler?.findElementAt(event);
    if (!item || !isSelected(item)) setSelection(...(item ? [item] : []));
    menuPosition.value = { x: event.clientX, y: event.clientY };
  }

  function closeMenu(): void {
    if (!menuPosition.value) return;
    menuPosition.value = undefined;
    containerRef.current?.focus();
  }

  return (
    <section class="graph">
      <div
        class="graph-viewport"
        ref={containerRef}
        role="application"
        tabIndex={0}
        aria-label={`A ${view.layers.map(({ units }) => units).join('-')} network. The arrow keys move among its layers and neurons, and Shift+F10 lists the actions.`}
        onKeyDown={onKeyDown}
        onContextMenu={onContextMenu}
        onWheelCapture={onWheelCapture}
        onPointerDown={(event) => !isOnButton(event) && pointerHandler?.handlePointerDown(event)}
        onPointerUp={(event) => event.button === 0 && !isOnButton(event) && containerRef.current?.focus()}
        onPointerMove={(event) =>
          isOnButton(event) ? (hoveredCard.value = undefined) : pointerHandler?.handleHover(event)
        }
        onPointerLeave={() => (hoveredCard.value = undefined)}
        onDblClick={(event) => !isOnButton(event) && pointerHandler?.handleDoubleClick(event)}
      >
        <canvas class="weights" ref={canvasRef} />
        <div class="canvas" ref={nodesRef} />
        <div class="headers" ref={headersRef}>
          {geometry && <LayerHeaders geometry={geometry} />}
          {geometry && <NodeLabels geometry={geometry} />}
        </div>
      </div>
      {cy && geometry && <Scrollbars cy={cy} contentSize={geometry.layout} />}
      <Deferred>
        <GraphFooter view={view} viewportCommands={cy ? getViewportCommands(cy) : []} />
      </Deferred>
      <SelectionAnnouncement view={view} />
      <DetailsCards hidesHover={menuPosition.value !== undefined} />
      {cy && geometry && menuPosition.value && (
        <ContextMenu
          position={menuPosition.value}
          commands={getAvailableCommands(cy, geometry)}
          onClose={closeMenu}
        />
      )}
    </section>
  );
}
