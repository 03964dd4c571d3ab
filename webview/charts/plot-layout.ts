// Chooses the margins and ticks of a plot from the widths of its labels, so that no two texts overlap.

import { scaleLinear, scaleLog } from 'd3-scale';
import { MS_PER_DAY } from '../../src/protocol/domain';
import type { Size } from '../../src/protocol/graph';
import { computeLinearTicks, computeLogTicks, formatTicks } from './ticks';

export const TICK_LABEL_OFFSET_PX = 6;
const LINE_HEIGHT_PX = 14;
const TITLE_SIZE_PX = 20;
const LABEL_GAP_PX = 10;
const TOP_MARGIN_PX = 7;
const RIGHT_MARGIN_PX = 14;
const MIN_LEFT_MARGIN_PX = 56;
const MIN_TICK_SPACING_PX = { x: 44, y: 34 };
const MIN_CATEGORY_SPACING_PX = 15;
/** Category labels are truncated to this fraction of the plot's width or height. */
const MAX_LABEL_FRACTION = 0.35;

export interface Axis {
  readonly title: string;
  readonly min: number;
  readonly max: number;
  /** Category labels for the values 0, 1, 2, … */
  readonly labels?: readonly string[];
  readonly isDate?: boolean;
  /** Omits the ticks between integers. */
  readonly isInteger?: boolean;
  readonly isLogarithmic?: boolean;
}

interface Tick {
  readonly value: number;
  readonly text: string;
}

type Scale = ReturnType<typeof createScale>;
type MeasureText = (text: string) => number;

const createScale = ({ min, max, isLogarithmic }: Axis, range: [number, number]) =>
  isLogarithmic ? scaleLog([min, max], range) : scaleLinear([min, max], range);

/** Elides the middle of `text`, because long names often differ only at their ends. */
function truncateText(text: string, maxWidth: number, measure: MeasureText): string {
  const characters = Array.from(text);
  let truncated = text;
  for (let count = characters.length >> 1; count > 0 && measure(truncated) > maxWidth; count--)
    truncated = [...characters.slice(0, count), '…', ...characters.slice(-count)].join('');
  return truncated;
}

function formatDateTicks(days: readonly number[]): string[] {
  const timestamps = days.map((day) => new Date(day * MS_PER_DAY).toJSON());
  const length = days.every(Number.isInteger) ? 'YYYY-MM-DD'.length : 'YYYY-MM-DD hh:mm'.length;
  return timestamps.map((timestamp) => timestamp.slice(0, length).replace('T', ' '));
}

/** Categories that are less than a line apart are thinned out. */
function createTicks(axis: Axis, scale: Scale, minSpacing: number): Tick[] {
  const { min, max, labels, isDate, isLogarithmic } = axis;
  if (labels) {
    const stride = Math.ceil(MIN_CATEGORY_SPACING_PX / Math.abs(scale(1) - scale(0)));
    return labels.flatMap((text, value) =>
      value >= min && value <= max && value % stride === 0 ? { value, text } : [],
    );
  }
  const values = (isLogarithmic ? computeLogTicks : computeLinearTicks)(scale, minSpacing).filter(
    (value) => !axis.isInteger || Number.isInteger(value),
  );
  const texts = (isDate ? formatDateTicks : formatTicks)(values);
  return values.map((value, index) => ({ value, text: texts[index] }));
}

/** @param measure Returns the width of a text in pixels. */
export function computePlotLayout(xAxis: Axis, yAxis: Axis, size: Size, measure: MeasureText) {
  const getMaxWidth = (ticks: readonly Tick[]) => Math.max(0, ...ticks.map(({ text }) => measure(text)));
  const truncateTicks = (ticks: readonly Tick[], getLimit: (value: number) => number) =>
    ticks.map(({ value, text }) => ({ value, text: truncateText(text, getLimit(value), measure) }));

  /** @param xLabelHeight The height that the labels of the x axis take. */
  function layOutAxes(xLabelHeight: number) {
    const height = size.height - TOP_MARGIN_PX - TICK_LABEL_OFFSET_PX - xLabelHeight - TITLE_SIZE_PX;
    const yScale = createScale(yAxis, [height, 0]);
    const yTicks = truncateTicks(createTicks(yAxis, yScale, MIN_TICK_SPACING_PX.y), () =>
      yAxis.labels ? MAX_LABEL_FRACTION * size.width : Infinity,
    );
    const left = Math.max(
      MIN_LEFT_MARGIN_PX,
      Math.ceil(TITLE_SIZE_PX + getMaxWidth(yTicks) + TICK_LABEL_OFFSET_PX),
    );
    const width = size.width - left - RIGHT_MARGIN_PX;
    const xScale = createScale(xAxis, [0, width]);
    const labelWidth = getMaxWidth(createTicks(xAxis, xScale, MIN_TICK_SPACING_PX.x));
    const xTicks = createTicks(xAxis, xScale, Math.max(MIN_TICK_SPACING_PX.x, labelWidth + LABEL_GAP_PX));
    return {
      area: { left, top: TOP_MARGIN_PX, width, height },
      x: { scale: xScale, ticks: xTicks, title: truncateText(xAxis.title, width, measure) },
      y: { scale: yScale, ticks: yTicks, title: truncateText(yAxis.title, height + TOP_MARGIN_PX, measure) },
    };
  }

  const layout = layOutAxes(LINE_HEIGHT_PX);
  let previousEnd = -layout.area.left - LABEL_GAP_PX;
  const fittingTicks = layout.x.ticks.filter(({ value, text }) => {
    const [center, halfWidth] = [layout.x.scale(value), measure(text) / 2];
    const fits =
      center - halfWidth >= previousEnd + LABEL_GAP_PX && center + halfWidth <= size.width - layout.area.left;
    if (fits) previousEnd = center + halfWidth;
    return fits;
  });
  if (!xAxis.labels || fittingTicks.length === layout.x.ticks.length)
    return { ...layout, x: { ...layout.x, ticks: fittingTicks }, areXLabelsRotated: false };

  // Rotated by 45°, a label extends equally far to the left and down.
  const extent = Math.min(getMaxWidth(layout.x.ticks) / Math.SQRT2, MAX_LABEL_FRACTION * size.height);
  const { area, x, y } = layOutAxes(Math.ceil(extent) + LINE_HEIGHT_PX / 2);
  const ticks = truncateTicks(
    x.ticks,
    (value) => Math.SQRT2 * Math.min(Math.ceil(extent), area.left + x.scale(value)),
  );
  return { area, x: { ...x, ticks }, y, areXLabelsRotated: true };
}
