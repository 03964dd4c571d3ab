// The pixels that a stroke covers. Coordinates are in pixels, with the centre of the first at (0.5, 0.5).

import type { Point, Size } from '../../src/protocol/graph';

/** A stroke is about 1.2 pixels wide in an 8 × 8 image and 2.4 in a 28 × 28 one, like handwritten digits. */
const BRUSH_RADIUS = { base: 0.36, perPixel: 0.03 };
/** Small enough that a stroke changes no pixel beside the ones that it crosses. */
const BINARY_BRUSH_RADIUS = 0.5;

const clampToUnit = (value: number): number => Math.max(0, Math.min(1, value));

function getDistanceToSegment({ x, y }: Point, start: Point, end: Point): number {
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const fraction = clampToUnit(((x - start.x) * dx + (y - start.y) * dy) / (dx * dx + dy * dy || 1));
  return Math.hypot(start.x + fraction * dx - x, start.y + fraction * dy - y);
}

export const getPixelCenter = (pixel: number, width: number): Point => ({
  x: (pixel % width) + 0.5,
  y: Math.floor(pixel / width) + 0.5,
});

/** Returns the pixel at `point`, or the nearest one. */
export const getPixelAt = ({ x, y }: Point, { width, height }: Size): number =>
  Math.max(0, Math.min(height - 1, Math.floor(y))) * width + Math.max(0, Math.min(width - 1, Math.floor(x)));

/** Returns, per pixel, its coverage by the stroke: from 0 to 1, or either of these in a binary image. */
export function computeStrokeCoverage(
  image: Size & { readonly isBinary: boolean },
  start: Point,
  end: Point,
): number[] {
  const { width, height, isBinary } = image;
  const radius = BRUSH_RADIUS.base + BRUSH_RADIUS.perPixel * Math.min(width, height);
  return Array.from({ length: width * height }, (_, pixel) => {
    const center = getPixelCenter(pixel, width);
    const distance = getDistanceToSegment(center, start, end);
    if (!isBinary) return clampToUnit(radius + 0.5 - distance);
    const containsEnd =
      Math.max(Math.abs(center.x - end.x), Math.abs(center.y - end.y)) < BINARY_BRUSH_RADIUS;
    return Number(containsEnd || distance < BINARY_BRUSH_RADIUS);
  });
}
