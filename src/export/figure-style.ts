// The colors, dimensions and text metrics of an exported figure.

import { GraphGeometry } from '../graph/geometry';
import { LABEL_CHARACTER_WIDTH_PX } from '../graph/layout';
import type { Rectangle } from '../graph/shapes';
import type { WeightFrame } from '../graph/types';
import { formatNumber } from '../util/format';

export const COLORS = {
  positive: '#0969da',
  negative: '#d1660a',
  text: '#1f2328',
  muted: '#59636e',
  background: '#ffffff',
};
export const DIMENSIONS_PX = {
  layerWidth: 210,
  neuronHeight: 30,
  minHeight: 300,
  collapsedHeight: 380,
  maxLabelWidth: 330,
  maxHeaderWidth: 162,
  columnHeight: 18,
};

export interface Figure {
  readonly geometry: GraphGeometry;
  readonly weightFrame: WeightFrame;
}

export const getSignColor = (level: number): string => (level < 0 ? COLORS.negative : COLORS.positive);
export const toRectAttributes = ({ left, top, width, height }: Rectangle) => ({
  x: left,
  y: top,
  width,
  height,
});
export const formatSigned = (value: number): string => formatNumber(value, 2).replace('-', '−');

/** Estimates from the character count, as the viewer's font is unknown. East Asian characters count twice. */
export const estimateTextWidth = (content: string): number =>
  LABEL_CHARACTER_WIDTH_PX * (content.length + (content.match(/[\u2e80-\ud7ff]/g)?.length ?? 0));

export function truncateText(content: string, maxWidth: number): string {
  if (estimateTextWidth(content) <= maxWidth) return content;
  const characters = Array.from(content).slice(0, maxWidth / LABEL_CHARACTER_WIDTH_PX);
  while (estimateTextWidth(`${characters.join('')}…`) > maxWidth) characters.pop();
  return `${characters.join('')}…`;
}
