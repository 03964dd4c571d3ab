// Sliding-window geometry for convolution and pooling.

import * as z from 'zod';
import { InputError } from '../../util/errors';
import { checkLimit } from '../../util/limits';
import { pluralize } from '../../util/text';
import { createMinIntSchema, defineOptional } from '../../util/zod';
import { computeFanIn, type GridShape, type SourceLayer } from './layer-type';

const sizeSchema = createMinIntSchema(1);

export const windowSettingsShape = {
  window: defineOptional(
    z.array(sizeSchema).min(1).max(2),
    'For convolution and pooling: [height, width] in 2D, or [length] in 1D. Default: sides of 3 for convolution and of 2 for pooling',
  ),
  stride: defineOptional(
    sizeSchema,
    'For convolution and pooling: the step between windows. Default: 1 for convolution, and the window size for pooling',
  ),
  inputShape: defineOptional(
    z.array(sizeSchema).length(3),
    'For convolution and pooling: the shape of the incoming values, as [height, width, channels]. Default: that of the source layer, else a square or a vector',
  ),
};

type WindowSettings = z.infer<z.ZodObject<typeof windowSettingsShape>>;

export function resolveGridShape(
  { window, inputShape }: WindowSettings,
  sources: readonly SourceLayer[],
): GridShape {
  const valueCount = computeFanIn(sources);
  if (inputShape) {
    const [height, width, channels] = inputShape;
    if (height * width * channels === valueCount) return { height, width, channels };
    throw new InputError(
      'shape-mismatch',
      `The shape ${inputShape.join(' × ')} has ${pluralize(height * width * channels, 'value')}, but the layer reads ${valueCount}.`,
      ['inputShape'],
    );
  }
  if (sources.length === 1 && sources[0].grid) return sources[0].grid;
  const side = Math.sqrt(valueCount);
  if (Number.isInteger(side) && window?.length !== 1) return { height: side, width: side, channels: 1 };
  if (window?.length !== 2) return { height: 1, width: valueCount, channels: 1 };
  throw new InputError(
    'shape-mismatch',
    `${pluralize(valueCount, 'value')} do not form a square. Set "inputShape" to [height, width, channels].`,
    ['window'],
  );
}

export class SlidingWindow {
  readonly grid: GridShape;
  /** The size of one window. */
  readonly height: number;
  readonly width: number;
  /** The number of windows along each axis. */
  readonly outputHeight: number;
  readonly outputWidth: number;
  private readonly strides: readonly number[];
  private readonly paddings: readonly number[];

  constructor(
    settings: WindowSettings,
    sources: readonly SourceLayer[],
    defaults: { side: number; overlaps: boolean },
    padding = 0,
  ) {
    const grid = (this.grid = resolveGridShape(settings, sources));
    const isOneDimensional = (settings.window?.length ?? Math.min(2, grid.height)) === 1;
    [this.height, this.width] = [
      isOneDimensional ? 1 : (settings.window?.[0] ?? defaults.side),
      settings.window?.at(-1) ?? defaults.side,
    ];
    this.strides = [this.height, this.width].map((side) => settings.stride ?? (defaults.overlaps ? 1 : side));
    this.paddings = [isOneDimensional ? 0 : padding, padding];
    this.outputHeight = Math.floor((grid.height + 2 * this.paddings[0] - this.height) / this.strides[0]) + 1;
    this.outputWidth = Math.floor((grid.width + 2 * this.paddings[1] - this.width) / this.strides[1]) + 1;
    if (this.outputHeight < 1 || this.outputWidth < 1)
      throw new InputError(
        'shape-mismatch',
        `A window of ${this.summary} does not fit in the ${grid.height} × ${grid.width} values that the layer reads.`,
        ['window'],
      );
    const valueCount = this.windowCount * this.area * grid.channels;
    checkLimit('windowValues', valueCount, `The layer’s windows hold ${pluralize(valueCount, 'value')}`, [
      'window',
    ]);
  }

  get windowCount(): number {
    return this.outputHeight * this.outputWidth;
  }

  get area(): number {
    return this.height * this.width;
  }

  get summary(): string {
    return this.height === 1 ? String(this.width) : `${this.height}×${this.width}`;
  }

  /** Returns the input index of element `windowOffset` of a window, or undefined if it is padding. */
  getInputIndex(windowIndex: number, windowOffset: number, channel: number): number | undefined {
    const { height, width, channels } = this.grid;
    const [top, left] = this.getOrigin(windowIndex);
    const [y, x] = [top + Math.floor(windowOffset / this.width), left + (windowOffset % this.width)];
    return y < 0 || y >= height || x < 0 || x >= width ? undefined : (y * width + x) * channels + channel;
  }

  /** Returns the offset of `inputIndex` within a window, or undefined if it is outside the window. */
  getWindowOffset(windowIndex: number, inputIndex: number): number | undefined {
    const pixelIndex = Math.floor(inputIndex / this.grid.channels);
    const [top, left] = this.getOrigin(windowIndex);
    const [y, x] = [Math.floor(pixelIndex / this.grid.width) - top, (pixelIndex % this.grid.width) - left];
    return y < 0 || y >= this.height || x < 0 || x >= this.width ? undefined : y * this.width + x;
  }

  private getOrigin(windowIndex: number): number[] {
    return [Math.floor(windowIndex / this.outputWidth), windowIndex % this.outputWidth].map(
      (step, axis) => step * this.strides[axis] - this.paddings[axis],
    );
  }
}
