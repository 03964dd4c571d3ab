// Small charts for hover cards and table rows.

import { scaleLinear } from 'd3-scale';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { PiecewiseLinearFunction } from '../../src/protocol/domain';
import type { HeatMap, Histogram } from '../../src/protocol/queries';
import { formatGroupedNumber } from '../../src/util/format';
import { toPixelStyle } from '../controls/pixel-style';
import { createHeatMapImage } from '../state/theme';

/** A canvas with one pixel per cell of `image`, scaled by CSS to the element's size. */
export function PixelCanvas({
  image,
  label,
  ...rest
}: {
  image: ImageData;
  label: string;
  class: string;
  style?: Record<string, number | string>;
}) {
  const ref = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => ref.current?.getContext('2d')?.putImageData(image, 0, 0));
  return (
    <canvas {...rest} ref={ref} width={image.width} height={image.height} role="img" aria-label={label} />
  );
}

export function HeatMapImage({
  heatMap,
  label,
  maxSize = [220, 110],
}: {
  heatMap: HeatMap;
  label: string;
  maxSize?: readonly [number, number];
}) {
  const getSideLength = (cellCount: number, maxLength: number) => Math.min(maxLength, 18 * cellCount);
  return (
    <PixelCanvas
      class="heat-map"
      label={label}
      image={createHeatMapImage(heatMap.levels, heatMap.columns)}
      style={toPixelStyle({
        width: getSideLength(heatMap.columns, maxSize[0]),
        height: getSideLength(heatMap.rows, maxSize[1]),
      })}
    />
  );
}

export function Bars({ bars }: { bars: readonly number[] }) {
  const maxHeight = Math.max(1, ...bars);
  return (
    <svg
      class="bars"
      viewBox={`0 0 ${Math.max(6, bars.length)} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={bars.map((bar, index) => `M${index} 1v${-bar / maxHeight}h0.85V1`).join('')} />
    </svg>
  );
}

export function HistogramChart({
  histogram: { binCounts, min, max },
  label,
}: {
  histogram: Histogram;
  label: string;
}) {
  return (
    <figure class="histogram">
      <Bars bars={binCounts} />
      <figcaption class="muted small">
        <span>{formatGroupedNumber(min)}</span>
        <span>{label}</span>
        <span>{formatGroupedNumber(max)}</span>
      </figcaption>
    </figure>
  );
}

/** Plots evenly spaced `values`, with a horizontal line at 0 if 0 is within the y range. */
export function Sparkline({
  values,
  range = [],
  class: className,
}: {
  values: readonly number[];
  range?: readonly number[];
  class: string;
}) {
  const [min, max] = [Math.min(...values, ...range), Math.max(...values, ...range)];
  const y = scaleLinear([min, max], [1, 0]);
  return (
    <svg
      class={`sparkline ${className}`}
      viewBox={`0 0 ${Math.max(1, values.length - 1)} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {min <= 0 && max >= 0 && <path class="zero" d={`M0 ${y(0)}H${values.length - 1}`} />}
      <polyline points={values.map((value, index) => `${index},${y(value)}`).join(' ')} />
    </svg>
  );
}

export function PiecewiseLinearChart({ halfRange, knotValues }: PiecewiseLinearFunction) {
  return (
    <figure class="histogram">
      <Sparkline class="piecewise-linear" values={knotValues} range={[-halfRange, halfRange]} />
      <figcaption class="muted small">
        <span>{formatGroupedNumber(-halfRange)}</span>
        <span>learned function</span>
        <span>{formatGroupedNumber(halfRange)}</span>
      </figcaption>
    </figure>
  );
}

/** A horizontal bar of width `abs(fraction)`, at most 1, coloured by sign unless `color` is set. */
export const FractionBar = ({ fraction, color }: { fraction: number; color?: string }) => (
  <span class="fraction-bar">
    <span
      class={fraction < 0 ? 'negative' : 'positive'}
      style={{ width: `${100 * Math.min(1, Math.abs(fraction) || 0)}%`, background: color }}
    />
  </span>
);
