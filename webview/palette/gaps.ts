// The gaps between the drawn layers, located by the graph's insert buttons.

import type { Point } from '../state/selection';

/** A gap or a pointer this close to a side of the graph scrolls it. */
const SCROLL_MARGIN_PX = 36;
const SCROLL_STEP_PX = 12;

export const getGraphViewport = (): HTMLElement | null => document.querySelector('.graph-viewport');

/** Returns the center of the insert button before each layer, in client coordinates. */
export function locateGaps(): (Point & { nextLayer?: string })[] {
  return [...document.querySelectorAll<HTMLElement>('.insert-layer')].map((button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return { nextLayer: button.dataset.nextLayer, x: x + width / 2, y: y + height / 2 };
  });
}

/** Returns the layer after the visible gap nearest to `pointer`, or undefined if `pointer` is outside the graph. */
export function findGapAt(pointer: Point): string | undefined {
  const bounds = getGraphViewport()?.getBoundingClientRect();
  if (!bounds) return undefined;
  const isWithinWidth = ({ x }: Point) => x >= bounds.left && x <= bounds.right;
  if (!isWithinWidth(pointer) || pointer.y < bounds.top || pointer.y > bounds.bottom) return undefined;
  const getDistance = (gap: Point, axis: 'x' | 'y') => Math.round(Math.abs(gap[axis] - pointer[axis]));
  // The gaps before parallel branches differ only in y.
  return locateGaps()
    .filter(isWithinWidth)
    .sort((a, b) => getDistance(a, 'x') - getDistance(b, 'x') || getDistance(a, 'y') - getDistance(b, 'y'))
    .at(0)?.nextLayer;
}

/** Scrolls the graph one step if the client coordinate `x` is near or beyond one of its sides. */
export function scrollToward(x: number): void {
  const viewport = getGraphViewport();
  if (!viewport) return;
  const { left, right } = viewport.getBoundingClientRect();
  const direction = Number(x > right - SCROLL_MARGIN_PX) - Number(x < left + SCROLL_MARGIN_PX);
  if (direction !== 0)
    viewport.dispatchEvent(new WheelEvent('wheel', { deltaX: direction * SCROLL_STEP_PX }));
}
