// The strip of layer types beside the graph. A type is dragged, clicked, or inserted with the keyboard.

import { signal, useSignal } from '@preact/signals';
import { useMemo } from 'preact/hooks';
import type { LayerTypeName } from '../../src/protocol/domain';
import type { QueryResult } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import { Deferred } from '../controls/deferred';
import { trackDrag } from '../controls/drag';
import { getKeyName, moveFocusByArrowKey } from '../controls/keyboard';
import { toPixelStyle } from '../controls/pixel-style';
import { isEditable, sendEdit, sendQuery, showErrorStatus, view as latestView } from '../state/host';
import { focusedElement, setSelection, type Point } from '../state/selection';
import { DropTargets } from './drop-targets';
import { findGapAt, getGraphViewport } from './gaps';
import { PALETTE_ENTRIES } from './layer-types';

type Insertions = QueryResult<'layerInsertions'>;

const LAYER_TYPES = Object.keys(PALETTE_ENTRIES) as LayerTypeName[];

const focusGraph = (): void => getGraphViewport()?.focus();

/** Returns the index of the gap before `nextLayer`, else after the selected layer, else the type's default. */
function findGapIndex(view: NetworkView, { previews, defaultIndex }: Insertions, nextLayer?: string): number {
  const selected = focusedElement.value;
  const selectedLayer = selected?.kind === 'connection' ? selected.from.layer : selected?.layer;
  const consumer = view.layers.find(
    ({ from }) => selectedLayer !== undefined && from.includes(selectedLayer),
  );
  const index = previews.findIndex((preview) =>
    nextLayer === undefined
      ? preview.nextLayer === consumer?.name && !preview.error
      : preview.nextLayer === nextLayer,
  );
  return index < 0 ? defaultIndex : index;
}

/** Returns undefined if the document has changed since `revision`. */
const queryInsertions = async (type: LayerTypeName, revision: number): Promise<Insertions | undefined> =>
  (await sendQuery({ type: 'layerInsertions', params: { type }, revision })).result;

function useInsertions(
  { revision }: NetworkView,
  type: LayerTypeName,
  isEnabled: boolean,
): Insertions | undefined {
  const insertions = useMemo(() => {
    const result = signal<Insertions | undefined>(undefined);
    if (isEnabled) void queryInsertions(type, revision).then((value) => (result.value = value));
    return result;
  }, [type, revision, isEnabled]);
  return insertions.value;
}

/** Inserts a layer and selects it, or shows why it does not fit. */
async function insertLayer(type: LayerTypeName, nextLayer?: string): Promise<void> {
  focusGraph();
  // The view may have changed during a drag.
  const view = latestView.value;
  const insertions = view && (await queryInsertions(type, view.revision));
  if (!insertions) {
    showErrorStatus('invalid-edit', 'The network is still loading. Insert the layer again.');
    return;
  }
  const {
    nextLayer: layer,
    name = '',
    error,
  } = insertions.previews[findGapIndex(view, insertions, nextLayer)];
  if (error) {
    showErrorStatus('invalid-edit', error);
    return;
  }
  sendEdit([{ kind: 'insertLayer', layer, type }]);
  setSelection({ kind: 'layer', layer: name });
}

const TypeLabel = ({ type }: { type: LayerTypeName }) => (
  <>
    <svg viewBox="0 0 16 16" aria-hidden="true">
      <path d={PALETTE_ENTRIES[type].glyph} />
    </svg>
    <span>{PALETTE_ENTRIES[type].label}</span>
  </>
);

export function LayerPalette({ view }: { view: NetworkView }) {
  const currentType = useSignal(LAYER_TYPES[0]);
  const hasKeyboardFocus = useSignal(false);
  /** The layer after the gap that the arrow keys chose. */
  const chosenLayer = useSignal<string | undefined>(undefined);
  const dragPosition = useSignal<Point | undefined>(undefined);
  const [type, pointer] = [currentType.value, dragPosition.value];
  const isInserting = isEditable.value && (pointer !== undefined || hasKeyboardFocus.value);
  const insertions = useInsertions(view, type, isInserting);
  const keyboardPreview = insertions?.previews[findGapIndex(view, insertions, chosenLayer.value)];

  function onPointerDown(event: PointerEvent, draggedType: LayerTypeName): void {
    if (event.button !== 0 || !isEditable.value) return;
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    currentType.value = draggedType;
    hasKeyboardFocus.value = false;
    trackDrag(
      event,
      ({ clientX, clientY }) => (dragPosition.value = { x: clientX, y: clientY }),
      (outcome) => {
        const nextLayer = dragPosition.value && findGapAt(dragPosition.value);
        dragPosition.value = undefined;
        if (outcome === 'click' || (outcome === 'drag' && nextLayer !== undefined))
          void insertLayer(draggedType, nextLayer);
        else focusGraph();
      },
    );
  }

  function stepPosition(offset: number): void {
    hasKeyboardFocus.value = true;
    if (!insertions) return;
    const index = findGapIndex(view, insertions, chosenLayer.value) + offset;
    if (index in insertions.previews) chosenLayer.value = insertions.previews[index].nextLayer;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const key = getKeyName(event);
    if (key === 'Escape') focusGraph();
    else if (key === 'Left' || key === 'Right') {
      event.preventDefault();
      stepPosition(key === 'Left' ? -1 : 1);
    } else moveFocusByArrowKey(event, 'button');
  }

  function onFocusOut({ currentTarget, relatedTarget }: FocusEvent): void {
    if ((currentTarget as HTMLElement).contains(relatedTarget as Node)) return;
    hasKeyboardFocus.value = false;
    chosenLayer.value = undefined;
  }

  return (
    <>
      <div
        class="palette"
        role="toolbar"
        aria-orientation="vertical"
        aria-label="Layer types. Up and Down choose a type, Left and Right a position, and Enter inserts it."
        onKeyDown={onKeyDown}
        onFocusOut={onFocusOut}
      >
        <Deferred>
          {LAYER_TYPES.map((entryType) => (
            <button
              key={entryType}
              data-type={entryType}
              title={`${PALETTE_ENTRIES[entryType].tooltip}.\nDrag it between two layers, or click to insert it.`}
              aria-label={PALETTE_ENTRIES[entryType].tooltip}
              tabIndex={entryType === type ? 0 : -1}
              disabled={!isEditable.value}
              onPointerDown={(event) => onPointerDown(event, entryType)}
              onFocus={({ currentTarget }) => {
                currentType.value = entryType;
                hasKeyboardFocus.value = !currentTarget.matches(':active');
              }}
              // `onPointerDown` handles pointer clicks, so this handles only keyboard clicks (`detail` is 0).
              onClick={({ detail }) => detail === 0 && void insertLayer(entryType, chosenLayer.value)}
            >
              <TypeLabel type={entryType} />
            </button>
          ))}
        </Deferred>
        <span class="visually-hidden" aria-live="polite">
          {!pointer &&
            keyboardPreview &&
            `Before ${keyboardPreview.nextLayer}: ${keyboardPreview.error ?? keyboardPreview.shape} ${keyboardPreview.effect?.message ?? ''}`}
        </span>
      </div>
      {insertions && (
        <DropTargets
          previews={insertions.previews}
          pointer={pointer}
          chosenLayer={keyboardPreview?.nextLayer}
        />
      )}
      {pointer && (
        <div class="dragged-type" style={toPixelStyle({ left: pointer.x, top: pointer.y })}>
          <TypeLabel type={type} />
        </div>
      )}
    </>
  );
}
