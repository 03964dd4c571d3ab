// ROC and precision-recall curves, and the scatter plots of a regression.

import type { ClassCurves, EvaluationView, ScoresView } from '../../src/protocol/queries';
import { ClassLegend } from '../controls/selectors';
import { getClassColor } from '../state/theme';
import { createCurveRows, toCsvCell } from './csv-rows';
import { Figure } from './figure';
import { createDotsPath, createPaddedAxis, formatPolylinePoints, Plot } from './plot';

const UNIT_RANGE = { min: -0.02, max: 1.02 };
/** Dots of different translucent paths add up where they overlap, which shows their density. */
const DOT_LAYER_COUNT = 4;

export function ClassCurveCharts({ curves, classes }: { curves: ClassCurves[]; classes: readonly string[] }) {
  const charts = [
    ['ROC', 'roc', 'false positive rate', 'true positive rate'],
    ['Precision and recall', 'precisionRecall', 'recall', 'precision'],
  ] as const;
  return charts.map(([title, key, xTitle, yTitle]) => (
    <Figure
      key={key}
      title={
        classes.length > 2 && curves.length < classes.length
          ? `${title}, ${curves.length} of ${classes.length} classes`
          : title
      }
      kind="chart"
      getRows={() => [['class', xTitle, yTitle], ...createCurveRows(curves, key, classes)]}
    >
      <Plot x={{ ...UNIT_RANGE, title: xTitle }} y={{ ...UNIT_RANGE, title: yTitle }} label={title}>
        {(scales) => (
          <>
            {key === 'roc' && (
              <polyline class="reference" points={formatPolylinePoints([0, 1], [0, 1], scales)} />
            )}
            {curves.map(({ classIndex, [key]: { x, y } }) => (
              <polyline
                key={classIndex}
                class="curve"
                stroke={getClassColor(classIndex)}
                points={formatPolylinePoints(x, y, scales)}
              />
            ))}
          </>
        )}
      </Plot>
      <div class="keys">
        <ClassLegend classes={classes} classIndices={curves.map(({ classIndex }) => classIndex)} />
      </div>
    </Figure>
  ));
}

export function RegressionCharts({
  points: { actual, predicted },
  target: { column: target, isDate },
}: {
  points: NonNullable<EvaluationView['points']>;
  target: ScoresView['targets'][number];
}) {
  const sharedAxis = { ...createPaddedAxis(target, actual, predicted), isDate };
  const residuals = predicted.map((value, row) => value - actual[row]);
  const bounds = [sharedAxis.min, sharedAxis.max];
  const charts = [
    {
      title: 'Predicted against actual',
      x: { ...sharedAxis, title: `actual ${target}` },
      y: { ...sharedAxis, title: `predicted ${target}` },
      xs: actual,
      ys: predicted,
      ideal: bounds,
    },
    {
      title: 'Residuals',
      x: { ...createPaddedAxis(`predicted ${target}`, predicted), isDate },
      y: createPaddedAxis(`predicted − actual${isDate ? ', in days' : ''}`, residuals, [0]),
      xs: predicted,
      ys: residuals,
      ideal: [0, 0],
    },
  ];
  return charts.map(({ title, x, y, xs, ys, ideal }) => (
    <Figure
      key={title}
      title={title}
      kind="chart"
      getRows={() => [
        [x.title, y.title],
        ...Array.from(xs, (value, row) => [toCsvCell(value), toCsvCell(ys[row])]),
      ]}
    >
      <Plot x={x} y={y} label={title}>
        {(scales) => (
          <>
            <polyline class="reference" points={formatPolylinePoints(bounds, ideal, scales)} />
            {Array.from({ length: DOT_LAYER_COUNT }, (_, layer) => (
              <path
                key={layer}
                class="dots translucent"
                fill={getClassColor(1)}
                d={createDotsPath(xs, ys, scales, 3, (row) => row % DOT_LAYER_COUNT === layer)}
              />
            ))}
          </>
        )}
      </Plot>
    </Figure>
  ));
}
