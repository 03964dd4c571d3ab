// The input image of Try it, which the pointer and the keyboard draw on.

import { signal, useSignal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import type { Point } from '../../src/protocol/graph';
import type { ImageLayout } from '../../src/protocol/queries';
import { IconButton } from '../controls';
import { getKeyName } from '../controls/keyboard';
import { rawInputs } from '../state/ui-state';
import { computeStrokeCoverage, getPixelAt, getPixelCenter } from './brush';
import { setInputCells } from './input-field';
import { PixelImage, toIntensity } from './pixel-image';

const ARROW_OFFSETS: Partial<Record<string, Point>> = {
  Left: { x: -1, y: 0 },
  Right: { x: 1, y: 0 },
  Up: { x: 0, y: -1 },
  Down: { x: 0, y: 1 },
};
const SECONDARY_BUTTON = 2;

const isEraserSelected = signal(false);

export const DrawingTools = () => (
  <span class="control-group">
    <IconButton
      icon="edit"
      label="Draw"
      pressed={!isEraserSelected.value}
      onClick={() => (isEraserSelected.value = false)}
    />
    <IconButton
      icon="eraser"
      label="Erase"
      pressed={isEraserSelected.value}
      onClick={() => (isEraserSelected.value = true)}
    />
  </span>
);

export const DrawingHelp = ({ layout }: { layout: ImageLayout }) => (
  <p class="drawing-help muted small">
    <span class="pointer-help">
      {layout.isBinary ? 'Click a pixel to flip it, or drag.' : 'Drag to draw.'} The right button erases.
    </span>
    <span class="keyboard-help" id="drawing-keys">
      Arrows move, and draw with Shift. Space flips a pixel, and Delete erases it.
    </span>
  </p>
);

/** @param cells The inputs of the latest prediction, which lags behind a stroke. */
export function DrawingPad({ layout, cells }: { layout: ImageLayout; cells: readonly string[] }) {
  const { width, height, columns, indices, background, foreground, isBinary } = layout;
  const cursor = useSignal(getPixelAt({ x: width / 2, y: height / 2 }, layout));
  const stroke = useRef<{ end: Point; erases: boolean } | undefined>(undefined);

  function getCurrentCells(): string[] {
    const overrides = new Map(rawInputs.value.cells);
    const currentCells = [...cells];
    indices.forEach((index, pixel) => {
      if (index >= 0) currentCells[index] = overrides.get(columns[pixel]) ?? cells[index];
    });
    return currentCells;
  }
  const isPixelSet = (pixel: number) => toIntensity(layout, getCurrentCells()[indices[pixel]]) > 0.5;

  function paintPixels(coverages: readonly number[], erases: boolean): void {
    const currentCells = getCurrentCells();
    setInputCells(
      coverages.flatMap((coverage, pixel) => {
        const previous = toIntensity(layout, currentCells[indices[pixel]]);
        const intensity = erases ? Math.min(previous, 1 - coverage) : Math.max(previous, coverage);
        const value = Number((background + intensity * (foreground - background)).toPrecision(4));
        return coverage > 0 && intensity !== previous ? [[columns[pixel], String(value)] as const] : [];
      }),
    );
  }

  function getPointerPosition({ currentTarget, clientX, clientY }: PointerEvent): Point {
    const box = (currentTarget as HTMLElement).getBoundingClientRect();
    return { x: (width * (clientX - box.left)) / box.width, y: (height * (clientY - box.top)) / box.height };
  }

  function continueStroke(event: PointerEvent): void {
    if (!stroke.current) return;
    const { end: start, erases } = stroke.current;
    const end = getPointerPosition(event);
    stroke.current = { end, erases };
    cursor.value = getPixelAt(end, layout);
    paintPixels(computeStrokeCoverage(layout, start, end), erases);
  }

  function startStroke(event: PointerEvent): void {
    const end = getPointerPosition(event);
    const flipsToBackground = isBinary && isPixelSet(getPixelAt(end, layout));
    stroke.current = {
      end,
      erases: isEraserSelected.value || event.button === SECONDARY_BUTTON || flipsToBackground,
    };
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    continueStroke(event);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey) return;
    const key = getKeyName(event);
    const offset = ARROW_OFFSETS[key];
    if (offset) {
      const start = getPixelCenter(cursor.value, width);
      cursor.value = getPixelAt({ x: start.x + offset.x, y: start.y + offset.y }, layout);
      const end = getPixelCenter(cursor.value, width);
      if (event.shiftKey) paintPixels(computeStrokeCoverage(layout, start, end), isEraserSelected.value);
    } else if ([' ', 'Enter', 'Delete'].includes(key))
      paintPixels(
        indices.map((_, pixel) => Number(pixel === cursor.value)),
        key === 'Delete' || isPixelSet(cursor.value),
      );
    else return;
    event.preventDefault();
  }

  const currentCells = getCurrentCells();
  const { x, y } = getPixelCenter(cursor.value, width);
  return (
    <div
      class="drawing-pad"
      style={{ '--columns': String(width), '--rows': String(height) }}
      role="application"
      aria-label={`Input image, ${width} × ${height} pixels`}
      aria-describedby="drawing-keys"
      tabIndex={0}
      onPointerDown={startStroke}
      onPointerMove={continueStroke}
      onLostPointerCapture={() => (stroke.current = undefined)}
      onContextMenu={(event) => event.preventDefault()}
      onKeyDown={onKeyDown}
    >
      <PixelImage layout={layout} cells={currentCells} label="The inputs as an image" />
      <span class="pixel-cursor" style={{ left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` }} />
      <span class="visually-hidden" role="status">
        {columns[cursor.value]}: {currentCells[indices[cursor.value]] ?? 'ignored'}
      </span>
    </div>
  );
}
