import type { Core } from 'cytoscape';
import type { Size } from '../../src/protocol/graph';
import { trackDrag } from '../controls/drag';
import { viewport } from './layout-state';

const AXES = [
  { axis: 'x', start: 'left', length: 'width', orientation: 'horizontal' },
  { axis: 'y', start: 'top', length: 'height', orientation: 'vertical' },
] as const;

/** Shows a scrollbar for each axis on which the graph exceeds the viewport. */
export function Scrollbars({ cy, contentSize }: { cy: Core; contentSize: Size }) {
  const { area } = viewport.value;
  return AXES.map(({ axis, start, length, orientation }) => {
    const visibleFraction = area[length] / contentSize[length];
    if (area[length] === 0 || area[length] + 1 >= contentSize[length]) return null;
    const onPointerDown = (event: PointerEvent) => {
      const initialPan = { ...cy.pan() };
      trackDrag(event, (_, offset) =>
        cy.pan({ ...initialPan, [axis]: initialPan[axis] - offset[axis] / visibleFraction }),
      );
    };
    const style = {
      [start]: `${(100 * area[start]) / contentSize[length]}%`,
      [length]: `${100 * visibleFraction}%`,
    };
    return (
      <div key={axis} class={`scrollbar ${orientation}`}>
        <div style={style} onPointerDown={onPointerDown} />
      </div>
    );
  });
}
