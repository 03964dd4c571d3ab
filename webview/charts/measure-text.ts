import { theme } from '../state/theme';

const context = new OffscreenCanvas(1, 1).getContext('2d');

/** Returns the width of `text` in the theme's font, in pixels. */
export function measureText(text: string, fontSize = 11): number {
  if (!context) return fontSize * text.length;
  context.font = `${fontSize}px ${theme.peek().font}`;
  // The page has tabular numerals, which a canvas does not support.
  return context.measureText(text.replace(/\d/g, '0')).width;
}
