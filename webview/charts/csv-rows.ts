// Converts chart data to rows for CSV export.

import { MS_PER_DAY, type ClassificationMetrics, type RunListEntry } from '../../src/protocol/domain';
import type { ClassCurves, MetricCurve, ResponseSurface, RunProgress } from '../../src/protocol/queries';
import type { TableRows } from '../../src/protocol/messages';
import type { InputView } from '../../src/protocol/view-types';

/** Rounds to 7 significant digits, the precision of float32. A non-finite `value` becomes an empty cell. */
export const toCsvCell = (value = NaN): number | string =>
  Number.isFinite(value) ? Number(value.toPrecision(7)) : '';

export function createLossRows({ curve, lossName, ...latest }: RunProgress, metric?: MetricCurve): TableRows {
  const losses = new Map(
    Array.from(curve.epochs, (epoch, index) => [epoch, [curve.train[index], curve.validation[index]]]),
  );
  // The curve of a long run is downsampled, and may lack the latest epoch.
  if (latest.epoch > 0 && !losses.has(latest.epoch))
    losses.set(latest.epoch, [latest.train, latest.validation ?? NaN]);
  const scores = new Map(metric?.epochs.map((epoch, index) => [epoch, metric.values[index]]));
  const splits = latest.validation === undefined ? ['train'] : ['train', latest.validationLabel];
  return [
    [
      'epoch',
      ...splits.map((split) => `${split} ${lossName}`),
      ...(metric ? [`${metric.split} ${metric.name}`] : []),
    ],
    ...[...new Set([...losses.keys(), ...scores.keys()])]
      .sort((a, b) => a - b)
      .map((epoch) => [
        epoch,
        ...splits.map((_, split) => toCsvCell(losses.get(epoch)?.[split])),
        ...(metric ? [toCsvCell(scores.get(epoch))] : []),
      ]),
  ];
}

export const createRunRows = (runs: readonly RunListEntry[]): TableRows => [
  ['run', 'epoch', 'train loss', 'validation loss'],
  ...runs.flatMap(({ number, curve: { epochs, train, validation } }) =>
    epochs.map((epoch, index) => [number, epoch, toCsvCell(train[index]), toCsvCell(validation[index])]),
  ),
];

export const createConfusionRows = ({ classes, confusion, unseen }: ClassificationMetrics): TableRows => [
  ['actual', ...classes.map((label) => `predicted ${label}`)],
  ...confusion.map((counts, actual) => [classes[actual], ...counts]),
  ...(unseen ? [['(unseen)', ...unseen]] : []),
];

export const createCurveRows = (
  curves: readonly ClassCurves[],
  key: 'roc' | 'precisionRecall',
  classes: readonly string[],
): TableRows =>
  curves.flatMap(({ classIndex, [key]: { x, y } }) =>
    Array.from(x, (xValue, pointIndex) => [classes[classIndex], toCsvCell(xValue), toCsvCell(y[pointIndex])]),
  );

function getAxisValue({ min, max, labels, type }: InputView, fraction: number): number | string {
  const value = min + fraction * (max - min);
  if (labels) return labels[Math.round(value)];
  return type === 'date' ? new Date(value * MS_PER_DAY).toJSON() : toCsvCell(value);
}

/** Returns a header, then the input values and the network's output at each grid point. */
export function createResponseRows(
  response: ResponseSurface,
  target: string,
  classNames: readonly string[] = [],
): TableRows {
  const { axes, stepCount, values, classes, curves } = response;
  const outputHeaders =
    curves?.map((_, classIndex) => `output for ${classNames[classIndex]}`) ??
    (classes ? [target, 'output'] : [target]);
  const getOutputCells = (cellIndex: number) =>
    curves?.map((curve) => toCsvCell(curve[cellIndex])) ?? [
      ...(classes ? [classNames[classes[cellIndex]]] : []),
      toCsvCell(values[cellIndex]),
    ];
  return [
    [...axes.map(({ column }) => column), ...outputHeaders],
    ...Array.from(values, (_, cellIndex) => [
      ...axes.map((axis, index) =>
        getAxisValue(axis, ((Math.floor(cellIndex / stepCount ** index) % stepCount) + 0.5) / stepCount),
      ),
      ...getOutputCells(cellIndex),
    ]),
  ];
}
