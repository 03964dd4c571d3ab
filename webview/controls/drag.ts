import type { Point } from '../state/selection';

const DRAG_THRESHOLD_PX = 4;

/**
 * Calls `onMove` for each pointer move after the pointer has travelled `DRAG_THRESHOLD_PX` from
 * `startEvent`, then `onEnd` with the outcome. Escape cancels the drag.
 */
export function trackDrag(
  startEvent: PointerEvent,
  onMove: (event: PointerEvent, offset: Point) => void,
  onEnd: (outcome: 'click' | 'drag' | 'cancel') => void = () => undefined,
): void {
  const abortController = new AbortController();
  const { signal } = abortController;
  let hasMoved = false;
  const endDrag = (outcome: Parameters<typeof onEnd>[0]) => {
    abortController.abort();
    onEnd(outcome);
  };
  window.addEventListener(
    'pointermove',
    (event) => {
      const offset = { x: event.clientX - startEvent.clientX, y: event.clientY - startEvent.clientY };
      hasMoved ||= Math.hypot(offset.x, offset.y) >= DRAG_THRESHOLD_PX;
      if (hasMoved) onMove(event, offset);
    },
    { signal },
  );
  window.addEventListener('pointerup', () => endDrag(hasMoved ? 'drag' : 'click'), { signal });
  window.addEventListener('pointercancel', () => endDrag('cancel'), { signal });
  window.addEventListener('keydown', ({ key }) => key === 'Escape' && endDrag('cancel'), { signal });
}
