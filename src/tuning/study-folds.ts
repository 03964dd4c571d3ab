// Divides a model's rows into the folds of a cross-validation or a search.

import { createFolds, type FoldRows } from '../data/split/folds';
import { countGroups, splitRows, type SplitName, type SplitRule } from '../data/split/split';
import { createSplitRule, MIN_ROWS_TO_SPLIT } from '../data/split/split-policy';
import { sortRowsByKey } from '../data/table/row-indices';
import type { ModelWithDataset } from '../model/model';
import type { Fold } from './study';

/** Fraction of rows held out to score a trial when there is one fold and no validation split. */
const HOLDOUT_FRACTION = 0.2;
const DEFAULT_FOLD_COUNTS = [
  { rowLimit: 2000, foldCount: 5 },
  { rowLimit: 10_000, foldCount: 3 },
];
const EMPTY_SUBSET = { table: 0, rows: new Int32Array() };

const toMainTableSubset = (rows: Int32Array) => ({ table: 0, rows });
export const hasValidationFile = ({ document }: ModelWithDataset) =>
  typeof document.data.validation === 'string';

const getValidationSubset = (model: ModelWithDataset) => ({
  table: Number(hasValidationFile(model)),
  rows: model.dataset.validation.rows,
});

const getSplitRule = ({ dataset }: ModelWithDataset, rows: Int32Array): SplitRule =>
  createSplitRule(dataset, rows, dataset.spec);

/** Returns the main table's rows in `splitNames`, sorted by split key. */
export function getSplitRows(
  { dataset, document }: ModelWithDataset,
  splitNames: readonly SplitName[],
): Int32Array {
  const rowArrays = splitNames.flatMap((splitName) =>
    splitName !== 'train' && typeof document.data[splitName] === 'string' ? [] : [dataset[splitName].rows],
  );
  const rows = new Int32Array(rowArrays.reduce((sum, { length }) => sum + length, 0));
  rowArrays.reduce((offset, rowArray) => (rows.set(rowArray, offset), offset + rowArray.length), 0);
  return sortRowsByKey(rows, dataset.splitKeys);
}

/**
 * If the document has a validation split, each fold reserves the same fraction of its training rows to select
 * the best epoch.
 */
export function createCrossValidationFolds(
  model: ModelWithDataset,
  rows: Int32Array,
  foldCount: number,
): Fold[] {
  const rule = getSplitRule(model, rows);
  const { trainingRowCount, validationRowCount } = model.problemSize;
  const validationFraction = hasValidationFile(model)
    ? 0
    : validationRowCount / (trainingRowCount + validationRowCount);
  return createFolds(rows, rule, foldCount).map((fold) => {
    const { train, validation } = splitRows({
      ...rule,
      rows: fold.train,
      validation: validationFraction,
      test: 0,
    });
    return {
      train: toMainTableSubset(train),
      validation: hasValidationFile(model) ? getValidationSubset(model) : toMainTableSubset(validation),
      test: toMainTableSubset(fold.test),
    };
  });
}

/** Holds out one of at most `maxPartitionCount` partitions of `rows`: of a time series, the latest. */
function holdOutPartition(rows: Int32Array, rule: SplitRule, maxPartitionCount: number): FoldRows {
  const partitionCount = Math.max(2, Math.min(maxPartitionCount, countGroups(rows, rule)));
  return createFolds(rows, rule, partitionCount - Number(rule.isChronological)).at(-1) as FoldRows;
}

/** Makes `fold` train like one member of an ensemble, which selects its epoch on held-out training rows. */
function toMemberFold(fold: Fold, rule: SplitRule, memberCount: number): Fold {
  if (memberCount === 1 || countGroups(fold.train.rows, rule) < 2) return fold;
  const { train, test } = holdOutPartition(fold.train.rows, rule, memberCount);
  return { ...fold, train: toMainTableSubset(train), validation: toMainTableSubset(test) };
}

/** Creates a fold scored on the validation split, or if it is empty, on held-out training rows. */
export function createHoldoutFold(model: ModelWithDataset): Fold {
  const { rows } = model.dataset.train;
  if (model.problemSize.validationRowCount > 0)
    return { train: toMainTableSubset(rows), validation: EMPTY_SUBSET, test: getValidationSubset(model) };
  const { train, test } = holdOutPartition(rows, getSplitRule(model, rows), 1 / HOLDOUT_FRACTION);
  return { train: toMainTableSubset(train), validation: EMPTY_SUBSET, test: toMainTableSubset(test) };
}

/** Creates a fold that trains and is scored on the same `rows`. */
const createResubstitutionFold = (rows: Int32Array): Fold => ({
  train: toMainTableSubset(rows),
  validation: EMPTY_SUBSET,
  test: toMainTableSubset(rows),
});

/** Creates the folds that score a search's trials. They exclude the test rows. */
export function createSearchFolds(
  model: ModelWithDataset,
  memberCount: number,
  explicitFoldCount?: number,
): Fold[] {
  const rows = getSplitRows(model, ['train', 'validation']);
  const { validation, test } = model.dataset;
  const isUnsplit = rows.length < MIN_ROWS_TO_SPLIT && validation.rows.length + test.rows.length === 0;
  if (isUnsplit && explicitFoldCount === undefined) return [createResubstitutionFold(rows)];
  const rule = getSplitRule(model, rows);
  const maxFoldCount = Math.max(1, countGroups(rows, rule) - Number(rule.isChronological));
  const defaultFoldCount = hasValidationFile(model)
    ? 1
    : Math.min(
        maxFoldCount,
        DEFAULT_FOLD_COUNTS.find(({ rowLimit }) => rows.length < rowLimit)?.foldCount ?? 1,
      );
  const foldCount = explicitFoldCount ?? defaultFoldCount;
  const folds =
    foldCount === 1 ? [createHoldoutFold(model)] : createCrossValidationFolds(model, rows, foldCount);
  return folds.map((fold) => toMemberFold(fold, rule, memberCount));
}
