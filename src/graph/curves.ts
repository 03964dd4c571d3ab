// The curves that connections are drawn as.

import type { ConnectionRef } from '../model/element-ref';
import type { Point } from './shapes';

/** Consecutive points are joined by a cubic Bézier curve with horizontal tangents. */
export interface ConnectionLine extends ConnectionRef {
  readonly points: readonly Point[];
}

/**
 * The y fraction of a connection curve at `t`. Its control points are at thirds of the width, so x is linear
 * in `t`.
 */
const smoothstep = (t: number): number => t * t * (3 - 2 * t);

/** A canvas path or an SVG path writer. */
export interface PathBuilder {
  moveTo(x: number, y: number): void;
  lineTo(x: number, y: number): void;
  bezierCurveTo(x1: number, y1: number, x2: number, y2: number, x: number, y: number): void;
}

export function appendCurve(path: PathBuilder, points: readonly Point[], continuesPath = false): void {
  path[continuesPath ? 'lineTo' : 'moveTo'](points[0].x, points[0].y);
  for (let index = 1; index < points.length; index++) {
    const [a, b] = [points[index - 1], points[index]];
    const controlOffset = (b.x - a.x) / 3;
    path.bezierCurveTo(a.x + controlOffset, a.y, b.x - controlOffset, b.y, b.x, b.y);
  }
}

/** Returns the point at parameter `t` in [0, 1] on the line's first segment. */
export const getPointOnLine = ({ points: [a, b] }: ConnectionLine, t: number): Point => ({
  x: a.x + t * (b.x - a.x),
  y: a.y + smoothstep(t) * (b.y - a.y),
});

function computeDistanceToLine({ points }: ConnectionLine, { x, y }: Point): number {
  const index = points.findIndex((point) => point.x >= x);
  if (index < 1) return Infinity;
  const [a, b] = [points[index - 1], points[index]];
  const t = (x - a.x) / (b.x - a.x);
  const slope = (6 * t * (1 - t) * (b.y - a.y)) / (b.x - a.x);
  return Math.abs(a.y + smoothstep(t) * (b.y - a.y) - y) / Math.hypot(1, slope);
}

export function findNearestLine(
  lines: readonly ConnectionLine[],
  point: Point,
  tolerance: number,
): ConnectionLine | undefined {
  let [nearestLine, minDistance] = [undefined as ConnectionLine | undefined, tolerance];
  for (const line of lines) {
    const distance = computeDistanceToLine(line, point);
    if (distance < minDistance) [nearestLine, minDistance] = [line, distance];
  }
  return nearestLine;
}
