// Marks the gaps between the drawn layers with the result of inserting a layer there.

import { useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { QueryResult } from '../../src/protocol/queries';
import { Icon } from '../controls';
import type { Point } from '../state/selection';
import { findGapAt, locateGaps, scrollToward } from './gaps';

type InsertionPreview = QueryResult<'layerInsertions'>['previews'][number];

const LABEL_MARGIN_PX = 4;
/** The distance from the center of an insert button to the first row of labels. */
const LABEL_OFFSET_PX = 14;

/** Centers `element` on `x`, as far as it stays within `containerWidth`. Returns its left edge. */
function centerElement(element: HTMLElement, x: number, containerWidth: number): number {
  const maxLeft = containerWidth - element.offsetWidth - LABEL_MARGIN_PX;
  const left = Math.max(LABEL_MARGIN_PX, Math.min(maxLeft, x - element.offsetWidth / 2));
  element.style.left = `${left}px`;
  return left;
}

/** Moves each target to its gap. A label that would overlap an earlier one goes below it. */
function positionTargets(container: HTMLElement): void {
  const [origin, gaps] = [container.getBoundingClientRect(), locateGaps()];
  const labelBounds: DOMRect[] = [];
  for (const target of container.querySelectorAll<HTMLElement>('.drop-target')) {
    const gap = gaps.find(({ nextLayer }) => nextLayer === target.dataset.nextLayer);
    target.hidden = !gap || gap.x < origin.left || gap.x > origin.right;
    if (!gap || target.hidden) continue;
    const [line, label, effect] = target.children as unknown as [HTMLElement, HTMLElement, HTMLElement?];
    const x = gap.x - origin.left;
    const bounds = new DOMRect(
      centerElement(label, x, origin.width),
      Math.max(0, gap.y - origin.top + LABEL_OFFSET_PX),
      label.offsetWidth + LABEL_MARGIN_PX,
      label.offsetHeight + LABEL_MARGIN_PX,
    );
    Object.assign(line.style, { left: `${x}px`, top: `${bounds.y}px` });
    for (const other of labelBounds.sort((a, b) => a.top - b.top))
      if (other.right > bounds.left && other.left < bounds.right && other.top < bounds.bottom)
        bounds.y = Math.max(bounds.y, other.bottom);
    labelBounds.push(bounds);
    label.style.top = `${bounds.y}px`;
    if (effect) centerElement(effect, x, origin.width);
  }
}

export function DropTargets({
  previews,
  pointer,
  chosenLayer,
}: {
  previews: readonly InsertionPreview[];
  /** During a drag, the gap nearest to this point is highlighted. */
  pointer?: Point;
  /** Otherwise the gap before this layer is. */
  chosenLayer?: string;
}) {
  const ref = useRef<HTMLDivElement>(null);
  const activeLayer = useSignal<string | undefined>(undefined);
  // The graph scrolls without rendering this component, so the targets follow it on each frame.
  useLayoutEffect(() => {
    let frame = 0;
    function updateTargets(): void {
      activeLayer.value = pointer ? findGapAt(pointer) : chosenLayer;
      const point = pointer ?? locateGaps().find(({ nextLayer }) => nextLayer === chosenLayer);
      frame = requestAnimationFrame(() => {
        if (point && activeLayer.peek() !== undefined) scrollToward(point.x);
        updateTargets();
      });
      if (ref.current) positionTargets(ref.current);
    }
    updateTargets();
    return () => cancelAnimationFrame(frame);
  }, [activeLayer, previews, pointer, chosenLayer]);
  return (
    <div class="drop-targets" ref={ref}>
      {previews.map(({ nextLayer, error, shape, effect }) => (
        <div
          key={nextLayer}
          class={error ? 'drop-target rejected' : 'drop-target'}
          data-next-layer={nextLayer}
          aria-current={nextLayer === activeLayer.value}
        >
          <div class="drop-line" />
          <div class="drop-label">
            {effect?.isWarning && <Icon name="warning" />}
            {error ?? shape}
          </div>
          {effect && (
            <div class="drop-effect">
              <Icon name={effect.isWarning ? 'warning' : 'check'} />
              {effect.message}
            </div>
          )}
        </div>
      ))}
    </div>
  );
}
