// The network's output over one input as a line chart, or over two as a heat map.

import type { InputView } from '../../src/protocol/view-types';
import type { ResponseOverlays, ResponseSurface, ScatterPoints } from '../../src/protocol/queries';
import { createImageFromPixels, getClassColor, theme, toRgbaPixel } from '../state/theme';
import { createDotsPath, createPaddedAxis, formatPolylinePoints, Plot, type Axis, type Scales } from './plot';

const SHADE_COUNT = 8;
/** Fewer points, such as the rows of a truth table, are drawn larger. */
const MIN_DENSE_POINTS = 30;

const isSparsePlot = (points: readonly ScatterPoints[]): boolean =>
  points.every(({ labels }) => labels.length < MIN_DENSE_POINTS);

const toAxis = ({ column, type, ...range }: InputView): Axis => ({
  ...range,
  title: column,
  isDate: type === 'date',
});

/** Maps `value` from the axis range to [−1, 1], with clamping. */
const normalizeToAxis = (value: number, { min, max }: Axis): number =>
  Math.max(-1, Math.min(1, (2 * (value - min)) / (max - min) - 1));
const getSignColor = (value: number): string => (value < 0 ? theme.value.negative : theme.value.positive);

function createResponseImage(
  { values, classes, stepCount }: ResponseSurface,
  range: Axis,
  classCount: number,
): ImageData {
  const uniformProbability = 1 / classCount;
  const computePixel = (value: number, cellIndex: number) =>
    classes
      ? toRgbaPixel(
          getClassColor(classes[cellIndex]),
          0.1 + (0.32 * Math.min(1, value - uniformProbability)) / (1 - uniformProbability),
        )
      : toRgbaPixel(
          getSignColor(normalizeToAxis(value, range)),
          0.8 * Math.abs(normalizeToAxis(value, range)),
        );
  return createImageFromPixels(Int32Array.from(values, computePixel), stepCount);
}

/** Held-out rows are outlined. Points with the same `getShade` result share one path and colour. */
function DataPoints({
  points,
  isSparse,
  ys,
  scales,
  getShade,
  getColor,
}: {
  points: ScatterPoints;
  isSparse: boolean;
  ys: ArrayLike<number>;
  scales: Scales;
  getShade: (label: number) => number;
  getColor: (shade: number) => string;
}) {
  const { split, coordinates, labels } = points;
  const radius = isSparse && split !== 'outOfFold' ? 6 : split === 'train' ? 2.2 : 3;
  return [...new Set(Array.from(labels, getShade))].map((shade) => (
    <path
      key={shade}
      class={`dots ${split === 'train' && !isSparse ? '' : 'outlined'}`}
      fill={getColor(shade)}
      d={createDotsPath(coordinates[0], ys, scales, radius, (row) => getShade(labels[row]) === shade)}
    />
  ));
}

/**
 * Marks each centre with a cross: at its coordinates in a 2D plot, or just above `baselineY` in a 1D plot.
 */
const CenterMarkers = ({
  centers,
  scales: { x, y },
  baselineY,
}: {
  centers: ResponseOverlays['centers'];
  scales: Scales;
  baselineY: number;
}) => (
  <path
    class="centers"
    d={centers
      .map(
        (center) =>
          `M${x(center[0]) - 4} ${(center.length > 1 ? y(center[1]) : y(baselineY) - 6) - 4}l8 8m0-8l-8 8`,
      )
      .join('')}
  />
);

export function ResponseHeatMap({
  response,
  range,
  classCount,
}: {
  response: ResponseSurface;
  range: Axis;
  classCount: number;
}) {
  const { axes, points, classes, overlays } = response;
  const getShade = (label: number) =>
    classes ? label : Math.round(SHADE_COUNT * normalizeToAxis(label, range));
  const getValueColor = (shade: number) =>
    `color-mix(in srgb, ${getSignColor(shade)} ${(100 * Math.abs(shade)) / SHADE_COUNT}%, ${theme.value.background})`;
  return (
    <Plot
      x={toAxis(axes[0])}
      y={toAxis(axes[1])}
      label="The network’s output over two inputs"
      image={createResponseImage(response, range, classCount)}
    >
      {(scales) => (
        <>
          {points.map((subset) => (
            <DataPoints
              key={subset.split}
              points={subset}
              isSparse={isSparsePlot(points)}
              ys={subset.coordinates[1]}
              scales={scales}
              getShade={getShade}
              getColor={classes ? getClassColor : getValueColor}
            />
          ))}
          {overlays.thresholdLines.map((line, index) => (
            <polyline
              key={index}
              class="boundary"
              points={formatPolylinePoints(
                line.map(([x]) => x),
                line.map(([, y]) => y),
                scales,
              )}
            />
          ))}
          <CenterMarkers centers={overlays.centers} scales={scales} baselineY={0} />
        </>
      )}
    </Plot>
  );
}

export function ResponseLineChart({
  response: {
    axes: [axis],
    stepCount,
    values,
    curves,
    points,
    overlays,
  },
  range,
}: {
  response: ResponseSurface;
  range: Axis;
}) {
  const xs = Array.from(values, (_, step) => axis.min + ((step + 0.5) * (axis.max - axis.min)) / stepCount);
  // The points of each class are drawn at a separate y value.
  const getYValues = ({ labels }: ScatterPoints) =>
    curves ? labels.map((classIndex) => classIndex / (curves.length - 1)) : labels;
  return (
    <Plot
      x={toAxis(axis)}
      y={curves ? createPaddedAxis('output for the class', [0, 1], ...curves) : range}
      label="The network’s output over one input"
    >
      {(scales) => (
        <>
          {points.map((subset) => (
            <DataPoints
              key={subset.split}
              points={subset}
              isSparse={isSparsePlot(points)}
              ys={getYValues(subset)}
              scales={scales}
              getShade={(label) => (curves ? label : -1)}
              getColor={getClassColor}
            />
          ))}
          {overlays.contributions.map((contribution, unit) => (
            <polyline
              key={`contribution ${unit}`}
              class="contribution"
              points={formatPolylinePoints(xs, contribution, scales)}
            />
          ))}
          <CenterMarkers centers={overlays.centers} scales={scales} baselineY={curves ? 0 : range.min} />
          {(curves ?? [values]).map((curve, classIndex) => (
            <polyline
              key={classIndex}
              class="curve"
              stroke={getClassColor(curves ? classIndex : 1)}
              points={formatPolylinePoints(xs, curve, scales)}
            />
          ))}
        </>
      )}
    </Plot>
  );
}
