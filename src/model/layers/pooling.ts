import * as z from 'zod';
import { max, mul } from '../../ir/expression';
import { InputError } from '../../util/errors';
import { pluralize } from '../../util/text';
import { defineOptional } from '../../util/zod';
import { defineLayerType } from './layer-type';
import { SlidingWindow, windowSettingsShape } from './sliding-window';

/** Max pooling takes one pass per window element, and mean pooling one index table per element. */
const MAX_WINDOW_AREA = { max: 64, mean: 2 ** 16 };

export const poolingLayer = defineLayerType({
  description: '1D or 2D pooling: the maximum or the mean of each window, per channel',
  settingsShape: {
    pool: defineOptional(
      z.enum(['max', 'mean']),
      'For pooling: the reduction over each window. Default: max',
    ),
    ...windowSettingsShape,
  },
  hasConfigurableUnits: false,
  defaultActivation: 'linear',
  formula: String.raw`\operatorname*{pool}_{i \,\in\, \text{window } j} x_i`,
  buildLayer({ pool = 'max', ...settings }, sources) {
    const windows = new SlidingWindow(settings, sources, { side: 2, overlaps: false });
    const { channels } = windows.grid;
    if (windows.area > MAX_WINDOW_AREA[pool])
      throw new InputError(
        'limit-exceeded',
        `A window for "${pool}" has at most ${pluralize(MAX_WINDOW_AREA[pool], 'element')}, and this one has ${windows.area}. Use two pooling layers${pool === 'max' ? ', or "mean"' : ''}.`,
        ['window'],
      );
    const shape = { rows: 'batch', columns: windows.windowCount * channels } as const;
    const indexSelectors = Array.from(
      { length: windows.area },
      (_, windowOffset) => (unit: number) =>
        windows.getInputIndex(Math.floor(unit / channels), windowOffset, unit % channels),
    );
    return {
      units: shape.columns,
      grid: { height: windows.outputHeight, width: windows.outputWidth, channels },
      parameters: {},
      macCount: shape.columns * windows.area,
      summary: `${pool} of ${windows.summary}`,
      pooling: { reduction: pool, height: windows.height, width: windows.width },
      getConnectionWeight: (unit, inputIndex) =>
        inputIndex % channels === unit % channels &&
        windows.getWindowOffset(Math.floor(unit / channels), inputIndex) !== undefined
          ? 1 / windows.area
          : undefined,
      lower: (graph, incoming) =>
        pool === 'mean'
          ? graph.compute(mul(1 / windows.area, graph.selectElements(incoming, shape, ...indexSelectors)))
          : indexSelectors
              .map((selector) => graph.selectElements(incoming, shape, selector))
              .reduce((maximum, next) => graph.compute(max(maximum, next))),
    };
  },
});
