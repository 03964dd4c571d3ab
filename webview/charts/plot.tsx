import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { toPixelStyle } from '../controls/pixel-style';
import { useSize } from '../controls/use-size';
import { PixelCanvas } from './inline-charts';
import { measureText } from './measure-text';
import { computePlotLayout, TICK_LABEL_OFFSET_PX, type Axis } from './plot-layout';

export type { Axis };

/** From this height, a plot has the larger font. */
const LARGE_PLOT_HEIGHT_PX = 260;

export interface Scales {
  readonly x: (value: number) => number;
  readonly y: (value: number) => number;
}

/** Returns an axis that covers the finite values in `lists`, with a 6% margin at each end. */
export function createPaddedAxis(title: string, ...lists: ArrayLike<number>[]): Axis {
  const values = lists.flatMap((list) => Array.from(list)).filter(Number.isFinite);
  const [min, max] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const margin = 0.06 * (max - min || Math.abs(max) || 1);
  return { title, min: min - margin, max: max + margin };
}

/** Returns SVG path data with one circle for each finite, included point. */
export function createDotsPath(
  xs: ArrayLike<number>,
  ys: ArrayLike<number>,
  { x, y }: Scales,
  radius: number,
  isIncluded: (index: number) => boolean = () => true,
): string {
  return Array.from(xs, (value, index) =>
    isIncluded(index) && Number.isFinite(value + ys[index])
      ? `M${(x(value) - radius).toFixed(1)} ${y(ys[index]).toFixed(1)}a${radius} ${radius} 0 1 1 0 .01`
      : '',
  ).join('');
}

export const formatPolylinePoints = (
  xs: ArrayLike<number>,
  ys: ArrayLike<number>,
  { x, y }: Scales,
): string => Array.from(xs, (value, index) => `${x(value).toFixed(1)},${y(ys[index]).toFixed(1)}`).join(' ');

/** An SVG plot that fills its container. `children` draws the marks. Row 0 of `image` is at the bottom. */
export function Plot({
  x: xAxis,
  y: yAxis,
  label,
  image,
  children,
}: {
  x: Axis;
  y: Axis;
  label: string;
  image?: ImageData;
  children: (scales: Scales) => ComponentChildren;
}) {
  const ref = useRef<HTMLDivElement>(null);
  const size = useSize(ref);
  const fontSize = size.height < LARGE_PLOT_HEIGHT_PX ? 11 : 12;
  const { area, x, y, areXLabelsRotated } = computePlotLayout(xAxis, yAxis, size, (text) =>
    measureText(text, fontSize),
  );
  const { left, top, width, height } = area;
  return (
    <div class="plot" ref={ref}>
      {width > 0 && height > 0 && (
        <>
          {image && <PixelCanvas class="plot-image" label={label} image={image} style={toPixelStyle(area)} />}
          <svg role="img" aria-label={label}>
            <g class="axes" font-size={fontSize} transform={`translate(${left} ${top})`}>
              {x.ticks.map(({ value, text }) => (
                <g key={value} transform={`translate(${x.scale(value)} ${height})`}>
                  <path d={image ? 'M0 0v3' : `M0 3V${-height}`} />
                  <text
                    transform={`translate(0 ${TICK_LABEL_OFFSET_PX}) rotate(${areXLabelsRotated ? -45 : 0})`}
                    dy={areXLabelsRotated ? '0.5em' : '0.75em'}
                    text-anchor={areXLabelsRotated ? 'end' : 'middle'}
                  >
                    {text}
                  </text>
                </g>
              ))}
              {y.ticks.map(({ value, text }) => (
                <g key={value} transform={`translate(0 ${y.scale(value)})`}>
                  <path d={image ? 'M0 0h-3' : `M-3 0H${width}`} />
                  <text x={-TICK_LABEL_OFFSET_PX} dy="0.35em" text-anchor="end">
                    {text}
                  </text>
                </g>
              ))}
              <rect width={width} height={height} />
              <text class="title" x={width / 2} y={size.height - top - 4} text-anchor="middle">
                {x.title}
              </text>
              <text
                class="title"
                transform={`translate(${fontSize - left} ${height / 2}) rotate(-90)`}
                text-anchor="middle"
              >
                {y.title}
              </text>
            </g>
            <svg class="marks" x={left} y={top} width={width} height={height}>
              {children({ x: x.scale, y: y.scale })}
            </svg>
          </svg>
        </>
      )}
    </div>
  );
}
