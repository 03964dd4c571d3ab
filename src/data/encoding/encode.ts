// Applies a fitted encoding: converts parsed cells to the network's input and target matrices.

import type { Encoding } from '../../document/schema';
import type { TableView } from '../../engine/runtime';
import type { OutputSpec } from '../../model/architecture';
import { getColumnValues } from '../parsing/parsed-column';
import type { SubsetValues } from '../subset';
import { createColumnEncoder } from './encoders';
import { getFeatures } from './features';
import { createLabelIndexer } from './label-indexer';
import { encodeRows } from './table-encoder';
import { getClassTarget, getNumericTargets } from './targets';

export { createLabelIndexer };

const DENSITY_SAMPLE_ROW_COUNT = 200;

export const getFeatureNames = (encoding: Pick<Encoding, 'inputs'>): string[] =>
  getFeatures(encoding).map(({ name }) => name);

export function getOutputSpec(encoding: Pick<Encoding, 'targets'>): OutputSpec {
  const classes = getClassTarget(encoding)?.classes;
  return classes
    ? { kind: 'classes', count: classes.length }
    : { kind: 'numbers', count: encoding.targets.length };
}

export function getOutputNames(encoding: Encoding, unitCount: number): string[] {
  const target = getClassTarget(encoding);
  if (!target) return encoding.targets.map(({ column }) => column);
  return unitCount === 1 || target.type !== 'category'
    ? target.classes.slice(-unitCount).map((label) => `${target.column}=${label}`)
    : target.classes;
}

/** Writes the rows of `subset` in order, starting at `firstRow` of a zero-initialized matrix. */
export function encodeInputs(
  { inputs }: Encoding,
  subset: SubsetValues,
  matrix: TableView,
  firstRow: number,
): void {
  encodeRows(inputs.map(createColumnEncoder), subset, matrix, firstRow);
}

/** Returns the fraction of nonzero features in the first `DENSITY_SAMPLE_ROW_COUNT` rows of `subset`. */
export function estimateInputDensity(encoding: Encoding, subset: SubsetValues): number {
  const rows = subset.rows.slice().sort().subarray(0, DENSITY_SAMPLE_ROW_COUNT);
  const stride = getFeatureNames(encoding).length;
  const values = new Float32Array(rows.length * stride);
  encodeInputs(encoding, { ...subset, rows }, { values, stride }, 0);
  return (
    values.reduce((nonZeroCount, value) => nonZeroCount + Number(value !== 0), 0) / Math.max(1, values.length)
  );
}

/** Returns one array per target, with each row's class index (−1 if unseen) or numeric value. */
export function getTargetValues(encoding: Encoding, { targets, rows }: SubsetValues): Float64Array[] {
  const target = getClassTarget(encoding);
  return targets.map((column) => {
    const values = getColumnValues(column, target && createLabelIndexer(target.classes, column, target));
    return new Float64Array(rows.length).map((_, subsetIndex) => values[rows[subsetIndex]]);
  });
}

export function encodeTargets(
  encoding: Encoding,
  targetValues: readonly Float64Array[],
  { values, stride }: TableView,
  firstRow: number,
): void {
  getNumericTargets(encoding).forEach(({ center, factor }, index) => {
    targetValues[index].forEach(
      (value, row) => (values[(firstRow + row) * stride + index] = (value - center) * factor),
    );
  });
  if (!getClassTarget(encoding)) return;
  targetValues[0].forEach((classIndex, row) => {
    if (stride === 1) values[firstRow + row] = classIndex < 0 ? 0.5 : classIndex;
    else if (classIndex >= 0) values[(firstRow + row) * stride + classIndex] = 1;
  });
}
