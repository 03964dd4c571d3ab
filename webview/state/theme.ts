import { signal } from '@preact/signals';
import { getColorIntensity, PRUNED_LEVEL } from '../../src/protocol/graph';
import { memoizeByIdentity } from '../../src/util/memoize';

/** Classes 0 and 1 use the negative and positive colours, for an output below and above 0.5. */
const CLASS_COLORS = [
  'mlp-negativeWeight',
  'mlp-positiveWeight',
  'mlp-validationError',
  'mlp-trainingError',
  'charts-red',
  'charts-yellow',
  'terminal-ansiCyan',
  'terminal-ansiBrightMagenta',
  'terminal-ansiBrightBlack',
  'terminal-ansiGreen',
];

export const RUN_COLORS = [1, 2, 3, 4, 5, 6].map((colorNumber) => `mlp-run${colorNumber}`);

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const readVariable = (name: string) => style.getPropertyValue(`--vscode-${name}`).trim();
  return {
    font: readVariable('font-family'),
    text: readVariable('editor-foreground'),
    muted: readVariable('descriptionForeground'),
    background: readVariable('editor-background'),
    focus: readVariable('focusBorder'),
    error: readVariable('errorForeground'),
    grid: readVariable('panel-border'),
    positive: readVariable('mlp-positiveWeight'),
    negative: readVariable('mlp-negativeWeight'),
    training: readVariable('mlp-trainingError'),
    validation: readVariable('mlp-validationError'),
    classes: CLASS_COLORS.map(readVariable),
  };
}

export type Theme = ReturnType<typeof readTheme>;

/** The resolved theme colours, for canvas drawing, which cannot use CSS variables. */
export const theme = signal(readTheme());

new MutationObserver(() => (theme.value = readTheme())).observe(document.documentElement, {
  attributeFilter: ['style'],
});

export const getClassColor = (classIndex: number): string =>
  classIndex < 0 ? theme.value.muted : theme.value.classes[classIndex % CLASS_COLORS.length];

const colorParsingContext = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
const rgbCache = new Map<string, number>();

/** Packs a CSS `color` and an `opacity` from 0 to 1 into a 32-bit RGBA pixel. */
export function toRgbaPixel(color: string, opacity: number): number {
  if (!rgbCache.has(color) && colorParsingContext) {
    colorParsingContext.clearRect(0, 0, 1, 1);
    colorParsingContext.fillStyle = color;
    colorParsingContext.fillRect(0, 0, 1, 1);
    rgbCache.set(
      color,
      new Uint32Array(colorParsingContext.getImageData(0, 0, 1, 1).data.buffer)[0] & 0xffffff,
    );
  }
  return (rgbCache.get(color) ?? 0) | (Math.round(255 * Math.max(0, Math.min(1, opacity))) << 24);
}

const getPalette = memoizeByIdentity(({ positive, negative }: Theme) =>
  Int32Array.from({ length: 256 }, (_, index) => {
    const quantizedValue = index + PRUNED_LEVEL;
    return quantizedValue === PRUNED_LEVEL
      ? 0
      : toRgbaPixel(quantizedValue < 0 ? negative : positive, getColorIntensity(quantizedValue));
  }),
);

export const createImageFromPixels = (pixels: Int32Array<ArrayBuffer>, columnCount: number): ImageData =>
  new ImageData(new Uint8ClampedArray(pixels.buffer), columnCount);

/** Renders `quantizedValues` as an image: the sign sets the colour, and the magnitude sets the opacity. */
export function createHeatMapImage(quantizedValues: Int8Array, columnCount: number): ImageData {
  const palette = getPalette(theme.value);
  const pixels = new Int32Array(quantizedValues.length);
  for (let index = 0; index < quantizedValues.length; index++)
    pixels[index] = palette[quantizedValues[index] - PRUNED_LEVEL];
  return createImageFromPixels(pixels, columnCount);
}
