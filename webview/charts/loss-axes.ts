// uPlot options shared by the charts of loss by epoch.

import { scaleLog } from 'd3-scale';
import uPlot from 'uplot';
import { formatCount } from '../../src/util/format';
import { formatIdentifier } from '../../src/util/setting-labels';
import type { Size } from '../controls/use-size';
import type { Theme } from '../state/theme';
import { measureText } from './measure-text';
import { computeLogTicks, formatTicks } from './ticks';

// eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- uPlot's enums exist only in its types
const [LOG_DISTRIBUTION, RIGHT_SIDE]: [uPlot.Scale.Distr, uPlot.Axis.Side] = [3, 1];
const MIN_Y_TICK_SPACING_PX = 24;
const MIN_EPOCH_TICK_SPACING_PX = 64;
const MIN_Y_AXIS_WIDTH_PX = 36;
const LABEL_GAP_PX = 12;
const EPOCH_AXIS_HEIGHT_PX = 33;

export interface LossAxesOptions {
  readonly size: Size;
  readonly colors: Theme;
  readonly isLogarithmic: boolean;
  readonly loss: string;
  /** The label of the secondary y axis, on the right. Without it, that axis is hidden. */
  readonly metric?: string;
  readonly getLastEpoch: () => number;
}

export const toPlottableValues = (values: readonly number[]) =>
  values.map((value) => (value > 0 && value < Infinity ? value : null));

export const createLineSeries = (stroke: string) => ({
  stroke,
  width: 1.75,
  points: { show: (plot: uPlot) => plot.data[0].length < 3 },
});

const computeLogSplits = ({ bbox }: uPlot, _: number, min: number, max: number): number[] =>
  computeLogTicks(scaleLog([min, max], [0, bbox.height / uPlot.pxRatio]), MIN_Y_TICK_SPACING_PX);

/** uPlot passes `null` for `labels` before it has computed any. */
const getYAxisWidth = (_: uPlot, labels: string[] | null): number =>
  Math.max(
    MIN_Y_AXIS_WIDTH_PX,
    ...(labels ?? []).map((label) => Math.ceil(measureText(label)) + LABEL_GAP_PX),
  );

export function createLossChartOptions({
  size: { width, height },
  colors,
  isLogarithmic,
  loss,
  metric,
  getLastEpoch,
}: LossAxesOptions): Omit<uPlot.Options, 'series'> {
  const font = `11px ${colors.font}`;
  const axis = {
    stroke: colors.muted,
    font,
    labelFont: font,
    labelSize: 14,
    labelGap: 0,
    gap: 6,
    grid: { stroke: `color-mix(in srgb, ${colors.grid} 50%, transparent)`, width: 1 },
    ticks: { show: false },
  };
  const epochIncrements = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((exponent) =>
    [1, 2, 5].map((mantissa) => mantissa * 10 ** exponent),
  );
  const lossLabel = formatIdentifier(loss).replace(/^\w+$/, '$& loss');
  const getEpochLabelWidth = () => measureText(formatCount(getLastEpoch()));
  const yAxis = {
    ...axis,
    size: getYAxisWidth,
    space: MIN_Y_TICK_SPACING_PX,
    values: (_: uPlot, ticks: number[]) => formatTicks(ticks),
  };
  return {
    width,
    height,
    padding: [8, () => (metric ? 0 : Math.max(20, getEpochLabelWidth() / 2)), 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: () => [0, getLastEpoch()] },
      y: isLogarithmic
        ? {
            distr: LOG_DISTRIBUTION,
            range: (_, min, max) => (min > 0 && min <= max ? [min / 1.2, max * 1.2] : [0.1, 1]),
          }
        : { range: (_, __, max) => [0, 1.05 * (max || 1)] },
      metric: { range: (_, __, max) => [0, metric === 'accuracy' ? 1 : 1.05 * (max || 1)] },
    },
    axes: [
      {
        ...axis,
        label: 'epoch',
        size: EPOCH_AXIS_HEIGHT_PX - axis.labelSize,
        space: () => Math.max(MIN_EPOCH_TICK_SPACING_PX, getEpochLabelWidth() + 2 * LABEL_GAP_PX),
        incrs: epochIncrements,
        values: (_, ticks) => ticks.map(formatCount),
      },
      {
        ...yAxis,
        label: measureText(lossLabel) <= height - EPOCH_AXIS_HEIGHT_PX ? lossLabel : 'loss',
        ...(isLogarithmic && { splits: computeLogSplits, filter: (_, ticks) => ticks }),
      },
      {
        ...yAxis,
        show: metric !== undefined,
        label: metric,
        scale: 'metric',
        side: RIGHT_SIDE,
        grid: { show: false },
        ...(metric === 'accuracy' && {
          values: (_, ticks) => ticks.map((tick) => `${Math.round(100 * tick)} %`),
        }),
      },
    ],
  };
}
