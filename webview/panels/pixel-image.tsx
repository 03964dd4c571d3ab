import type { ImageLayout } from '../../src/protocol/queries';
import { PixelCanvas } from '../charts/inline-charts';
import { createImageFromPixels, theme, toRgbaPixel } from '../state/theme';

/** Maps the text of a cell to 0 for the image's background, and to 1 for its foreground. */
export const toIntensity = ({ background, foreground }: ImageLayout, cell = ''): number =>
  (parseFloat(cell) - background) / (foreground - background) || 0;

/** @param cells One for each of the model's inputs or targets. */
export function PixelImage({
  layout,
  cells,
  label,
}: {
  layout: ImageLayout;
  cells: readonly string[];
  label: string;
}) {
  const pixels = Int32Array.from(layout.indices, (index) =>
    toRgbaPixel(theme.value.text, toIntensity(layout, cells[index])),
  );
  return (
    <PixelCanvas class="pixel-image" label={label} image={createImageFromPixels(pixels, layout.width)} />
  );
}
