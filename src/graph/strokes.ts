// Width and opacity of connection lines, in the editor and in exported figures.

import type { LinkRoute } from './layout-types';

/** Lines with the same shade are drawn in one batch. */
const SHADE_COUNT = 12;
const MAX_FULL_WIDTH_LINES = 50;

export interface StrokeBatch<Line> {
  readonly lines: readonly Line[];
  readonly isNegative: boolean;
  readonly width: number;
  readonly opacity: number;
}

/** The maximum width decreases as `lineCount` increases. */
export function getMaxLineWidth({ lanes }: LinkRoute, lineCount: number, hasWeights: boolean): number {
  const widthLimit = !hasWeights ? 1.5 : lanes.length > 0 ? 3.25 : 5;
  return Math.max(1, Math.min(widthLimit, 5 * (MAX_FULL_WIDTH_LINES / lineCount) ** 0.6));
}

/**
 * Groups lines by shade, in ascending order of magnitude so that the largest weights are drawn on top.
 * @param lines Pairs of a line and its weight, normalized to [−1, 1].
 */
export function groupStrokes<Line>(
  lines: readonly (readonly [Line, number])[],
  maxWidth: number,
): StrokeBatch<Line>[] {
  const linesByShade = Map.groupBy(
    lines,
    ([, fraction]) => (fraction < 0 ? -1 : 1) * Math.max(1, Math.ceil(SHADE_COUNT * Math.abs(fraction))),
  );
  return [...linesByShade]
    .sort(([a], [b]) => Math.abs(a) - Math.abs(b))
    .map(([shade, group]) => {
      const fraction = (Math.abs(shade) - 1) / (SHADE_COUNT - 1);
      return {
        lines: group.map(([line]) => line),
        isNegative: shade < 0,
        width: Math.max(Math.min(1, maxWidth / 3), maxWidth * fraction),
        opacity: maxWidth > 3 ? 0.3 + 0.65 * fraction : 0.1 + 0.8 * fraction,
      };
    });
}
