// Plane geometry.

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Rectangle extends Size {
  readonly left: number;
  readonly top: number;
}

export const containsPoint = (
  { left, top, width, height }: Rectangle,
  { x, y }: Point,
  margin = 0,
): boolean =>
  x >= left - margin && x <= left + width + margin && y >= top - margin && y <= top + height + margin;
