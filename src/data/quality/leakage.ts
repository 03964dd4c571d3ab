// Detects target leakage and group leakage, which make held-out scores optimistic.

import type { DiagnosticCollector } from '../../util/diagnostics';
import { quoteString } from '../../util/text';
import type { Dataset } from '../dataset';
import type { Task } from '../encoding/targets';
import { parseColumn } from '../parsing/infer-format';
import {
  collectDistinctValues,
  countNonMissing,
  expandColumn,
  getColumnValues,
  type ParsedColumn,
} from '../parsing/parsed-column';
import { FEATURE_NAME_PATTERN, ID_NAME_PATTERN } from '../split/detect-subject';
import { normalizeColumnName } from '../split/split-evidence';
import { detectGroupColumn, MIN_GROUP_COUNT } from './group-columns';

const MAX_SAMPLE_ROWS = 1000;
const MIN_PAIRS = 20;
/** Wider tables are not checked: their columns are usually signals, such as pixels, which do not leak. */
const MAX_COLUMNS = 500;
/** A column that leaves a smaller fraction of the target's variance unexplained is reported as leakage. */
const MIN_UNEXPLAINED_FRACTION = 0.01;
/** Groups that explain a smaller fraction of the target's variance bias the scores little. */
const MIN_GROUP_EFFECT = 0.25;

/** The strength of the association between an input column and a target. */
interface Association {
  /** The number of adjacent row pairs that were compared. */
  readonly pairCount: number;
  /** 0 if the column determines the target, about 1 if it is independent, NaN if there are too few pairs. */
  readonly unexplainedFraction: number;
}

/**
 * Returns a function that sorts `rows` by an input column and compares the mean target distance of adjacent
 * rows with that of random pairs. Unless `isOrdered`, only rows with equal input values are adjacent.
 */
function createAssociationEstimator(target: ParsedColumn, task: Task, rows: Int32Array) {
  const targetValues = getColumnValues(target);
  const values = new Float64Array(targetValues.length);
  const computeDistance = (a: number, b: number) =>
    task === 'classification'
      ? Number(targetValues[a] !== targetValues[b])
      : (targetValues[a] - targetValues[b]) ** 2;
  const baselineDistance =
    rows.reduce((sum, row, index) => sum + computeDistance(row, rows[(index + 1) % rows.length]), 0) /
    rows.length;
  // Even with a perfect predictor, adjacent rows differ at each class boundary.
  const classBoundaryCount =
    task === 'classification' ? new Set(Array.from(rows, (row) => targetValues[row])).size - 1 : 0;

  return (input: ParsedColumn, isOrdered: boolean): Association => {
    expandColumn(input, values);
    const sorted = rows.filter((row) => !Number.isNaN(values[row])).sort((a, b) => values[a] - values[b]);
    let pairCount = 0;
    let totalDistance = isOrdered ? -classBoundaryCount : 0;
    for (let index = 1; index < sorted.length; index++) {
      if (!isOrdered && values[sorted[index]] !== values[sorted[index - 1]]) continue;
      pairCount++;
      totalDistance += computeDistance(sorted[index], sorted[index - 1]);
    }
    const hasEnoughPairs =
      pairCount >= Math.max(MIN_PAIRS, rows.length / 3) &&
      pairCount * baselineDistance > 5 * classBoundaryCount;
    return {
      pairCount,
      unexplainedFraction: hasEnoughPairs ? totalDistance / (pairCount * baselineDistance) : NaN,
    };
  };
}

/** Numeric group IDs can be detected only from the column name. */
function isGroupColumn(column: ParsedColumn): boolean {
  const { format, labels } = column;
  const values =
    format.type === 'category' ? labels : Array.from(collectDistinctValues(column, MIN_GROUP_COUNT), String);
  return detectGroupColumn(format.column, values) !== undefined;
}

/** The standard error of `unexplainedFraction` is about √(2 / pairCount). */
const hasGroupEffect = ({ pairCount, unexplainedFraction }: Association): boolean =>
  1 - unexplainedFraction > Math.max(MIN_GROUP_EFFECT, 3 * Math.sqrt(2 / pairCount));

/** Warns about each excluded identifier that repeats in more than a tenth of its rows. */
function reportRepeatedIdentifiers({ spec, parser, roles }: Dataset, diagnostics: DiagnosticCollector): void {
  for (const [name, reason] of roles.excludedColumns) {
    if (reason !== 'identifier' || !ID_NAME_PATTERN.test(normalizeColumnName(name))) continue;
    const column = parseColumn(parser, spec, name);
    if (collectDistinctValues(column).size >= 0.9 * countNonMissing(column)) continue;
    diagnostics.warnAboutValidity(
      'group-leakage',
      `The identifier ${quoteString(name)} has repeated values, so rows of one subject may be on both sides of the split and inflate the scores (group leakage). Set "data.group" to ${quoteString(name)}.`,
      { key: 'group', column: name },
    );
  }
}

/** Warns about groups that span several splits, and about inputs that almost determine a target. */
export function reportLeakage(dataset: Dataset, diagnostics: DiagnosticCollector): void {
  const { spec, roles, train } = dataset;
  if (spec.inference === 1 && spec.group === undefined) reportRepeatedIdentifiers(dataset, diagnostics);
  const { inputs, targets } = roles;
  if (spec.generate || inputs.length < 2 || inputs.length > MAX_COLUMNS) return;
  const rows = train.rows.slice(0, MAX_SAMPLE_ROWS);
  const splitsByRow = spec.group === undefined && !spec.time && typeof spec.test !== 'string';

  for (const target of targets) {
    const measureAssociation = createAssociationEstimator(target, roles.task, rows);
    for (const input of inputs) {
      // A series follows its time closely, and a split by time prevents that from leaking.
      if (input.format.column === spec.time) continue;
      const [inputName, targetName] = [quoteString(input.format.column), quoteString(target.format.column)];
      const isFeature =
        spec.inference !== 1 && FEATURE_NAME_PATTERN.test(normalizeColumnName(input.format.column));
      if (
        splitsByRow &&
        !isFeature &&
        isGroupColumn(input) &&
        hasGroupEffect(measureAssociation(input, false))
      ) {
        diagnostics.warnAboutValidity(
          'group-leakage',
          `Possible group leakage: rows with the same ${inputName} have similar ${targetName} and are on both sides of the split, so the scores are optimistic for a new ${inputName}. To predict for new groups, set "data.group" to ${inputName}.`,
          { key: 'group', column: input.format.column },
        );
        continue;
      }
      const { pairCount, unexplainedFraction } = measureAssociation(input, input.format.type !== 'category');
      if (pairCount >= rows.length / 2 && unexplainedFraction < MIN_UNEXPLAINED_FRACTION)
        diagnostics.warnAboutValidity(
          'target-leakage',
          `Possible target leakage: ${inputName} alone almost determines ${targetName}. If it is not available at prediction time, add it to "data.ignore".`,
          { key: 'ignore', column: input.format.column },
        );
    }
  }
}
