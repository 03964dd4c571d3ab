import * as z from 'zod';
import { add } from '../../ir/expression';
import { toOperand } from '../../ir/graph';
import { toBatchDimension } from '../../ir/tensor';
import { checkLimit } from '../../util/limits';
import { pluralize } from '../../util/text';
import { defineOptional } from '../../util/zod';
import { defineLayerType, type KernelGrid } from './layer-type';
import { defineBias, defineWeight } from './parameter-spec';
import { resolveGridShape, SlidingWindow, windowSettingsShape } from './sliding-window';

const DEFAULT_FILTER_COUNT = 8;
/** Limits each side of the kernel grid. */
const MAX_KERNELS_PER_SIDE = 10;

/**
 * Tiles one kernel per filter and channel, with 1-element gaps. Connections are those of the center window.
 */
function buildKernelGrid(windows: SlidingWindow, filterCount: number): KernelGrid {
  const { channels } = windows.grid;
  const kernelColumnCount = Math.min(
    MAX_KERNELS_PER_SIDE,
    channels > 1 ? channels : windows.height === 1 ? 1 : Math.floor(Math.sqrt(filterCount)),
  );
  const kernelRowCount = Math.min(
    MAX_KERNELS_PER_SIDE,
    channels > 1 ? filterCount : Math.ceil(filterCount / kernelColumnCount),
  );
  const [height, width] = [windows.height + 1, windows.width + 1];
  const centerWindowIndex = (windows.outputHeight >> 1) * windows.outputWidth + (windows.outputWidth >> 1);
  return {
    rowCount: kernelRowCount * height - 1,
    columnCount: kernelColumnCount * width - 1,
    getConnection(row, column) {
      const [y, x, kernelRow, kernelColumn] = [
        row % height,
        column % width,
        Math.floor(row / height),
        Math.floor(column / width),
      ];
      const [filter, channel] =
        channels > 1 ? [kernelRow, kernelColumn] : [kernelRow * kernelColumnCount + kernelColumn, 0];
      if (y === windows.height || x === windows.width || filter >= filterCount) return undefined;
      const inputIndex = windows.getInputIndex(centerWindowIndex, y * windows.width + x, channel);
      return inputIndex === undefined ? undefined : [centerWindowIndex * filterCount + filter, inputIndex];
    },
  };
}

export const convolutionLayer = defineLayerType({
  description: '1D or 2D convolution: a sliding window with shared weights',
  settingsShape: {
    filters: defineOptional(z.int().min(1), 'For convolution: the number of output channels. Default: 8'),
    ...windowSettingsShape,
    padding: defineOptional(z.int().min(0), 'For convolution: the zero padding on each side. Default: 0'),
  },
  hasConfigurableUnits: false,
  canCopyInputs: true,
  suggestSettings(settings, sources, keepsWidth) {
    const { channels } = resolveGridShape(settings, sources);
    return { filters: keepsWidth ? channels : Math.max(channels, DEFAULT_FILTER_COUNT), padding: 1 };
  },
  buildLayer({ filters = DEFAULT_FILTER_COUNT, padding, ...settings }, sources) {
    const windows = new SlidingWindow(settings, sources, { side: 3, overlaps: true }, padding);
    const { channels } = windows.grid;
    const [units, weightColumnCount] = [windows.windowCount * filters, windows.area * channels];
    checkLimit('windowValues', units, `The layer has ${pluralize(units, 'neuron')}`, ['filters']);
    return {
      units,
      grid: { height: windows.outputHeight, width: windows.outputWidth, channels: filters },
      parameters: { weight: defineWeight(filters, weightColumnCount), bias: defineBias(filters) },
      macCount: units * weightColumnCount,
      summary: `${filters} of ${windows.summary}`,
      kernelGrid: buildKernelGrid(windows, filters),
      getWeightLabel({ row: filter, column }) {
        const windowOffset = Math.floor(column / channels);
        return [
          `filter ${filter + 1}`,
          ...(channels > 1 ? [`channel ${(column % channels) + 1}`] : []),
          ...(windows.height > 1 ? [`row ${Math.floor(windowOffset / windows.width) + 1}`] : []),
          `column ${(windowOffset % windows.width) + 1}`,
        ].join(', ');
      },
      getWeightRow: (unit) => unit % filters,
      getConnectionWeight(unit, inputIndex) {
        const windowOffset = windows.getWindowOffset(Math.floor(unit / filters), inputIndex);
        return windowOffset === undefined
          ? undefined
          : { row: unit % filters, column: windowOffset * channels + (inputIndex % channels) };
      },
      getColumnLabels: () =>
        Array.from(
          { length: weightColumnCount },
          (_, column) => `${windows.summary} ${Math.floor(column / channels)} ${column % channels}`,
        ),
      // im2col: each window becomes a row, so the convolution is one matrix multiplication.
      lower(graph, incoming, { weight, bias }) {
        const patches = graph.selectElements(
          incoming,
          { rows: toBatchDimension(windows.windowCount), columns: weightColumnCount },
          (element) =>
            windows.getInputIndex(
              Math.floor(element / weightColumnCount),
              Math.floor((element % weightColumnCount) / channels),
              element % channels,
            ),
        );
        const preActivations = graph.compute(
          add(graph.matMul(toOperand(patches), toOperand(weight)), bias ?? 0),
        );
        return graph.selectElements(preActivations, { rows: 'batch', columns: units }, (element) => element);
      },
    };
  },
});
