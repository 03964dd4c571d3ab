// Reports classes that a model never predicts, and labels that it does not know.

import { createLabelIndexer } from '../data/encoding/encode';
import { getClassTarget } from '../data/encoding/targets';
import { getColumnValues } from '../data/parsing/parsed-column';
import type { Subset } from '../data/subset';
import { getCells } from '../data/table/table';
import type { Encoding } from '../document/schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import type { ClassificationMetrics, RegressionMetrics } from './metrics';

/** A split with this many rows of a class suffices to call it never predicted, whatever the other splits show. */
const MIN_MISSED_ROWS = 5;

const countPredictions = ({ confusion, unseen }: ClassificationMetrics, classIndex: number): number =>
  confusion.reduce((sum, counts) => sum + counts[classIndex], unseen?.[classIndex] ?? 0);

const countRows = ({ confusion }: ClassificationMetrics, classIndex: number): number =>
  confusion[classIndex].reduce((sum, count) => sum + count, 0);

/** @param splitMetrics The metrics of each scored split, the test split last. */
export function reportUnpredictedClasses(
  splitMetrics: readonly (ClassificationMetrics | RegressionMetrics | undefined)[],
  diagnostics: DiagnosticCollector,
): void {
  const scored = splitMetrics.filter((metrics) => metrics !== undefined && 'classes' in metrics);
  const last = scored.at(-1);
  const unpredicted = last?.classes.filter(
    (_, index) =>
      scored.some((metrics) => countRows(metrics, index) > 0) &&
      (countRows(last, index) >= MIN_MISSED_ROWS ? [last] : scored).every(
        (metrics) => countPredictions(metrics, index) === 0,
      ),
  );
  if (!unpredicted?.length) return;
  diagnostics.warn(
    'class-never-predicted',
    `The network never predicts ${formatTruncatedList(unpredicted.map(quoteString))}, so the recall is 0 there, whatever the accuracy. For a rare class, set "training.classWeights" to "balanced".`,
  );
}

/** Names the labels of `subset` that are not classes of `encoding`. Throws if no row has a known one. */
export function checkLabels(
  encoding: Encoding,
  { table, targets, rows }: Subset,
  diagnostics: DiagnosticCollector,
): void {
  const target = getClassTarget(encoding);
  if (!target || rows.length === 0) return;
  const classIndices = getColumnValues(targets[0], createLabelIndexer(target.classes, targets[0], target));
  const unknownRows = rows.filter((row) => classIndices[row] < 0);
  if (unknownRows.length === 0) return;
  const cells = getCells(targets[0].source);
  const labels = [...new Set(Array.from(unknownRows, (row) => cells[row]))].sort();
  const message = `${table.name}: ${quoteString(target.column)} has labels that the network was not trained on: ${formatTruncatedList(labels.map(quoteString))}.`;
  if (unknownRows.length === rows.length)
    throw new InputError('unknown-class', `${message} No row can be scored.`);
  diagnostics.warn('unknown-class', message);
}
