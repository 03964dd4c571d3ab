// Stores the split in a model's fingerprint, so that later runs can reproduce and verify it.

import { isDeepStrictEqual } from 'node:util';
import type { Encoding, FittedState, NetworkDocument } from '../../document/schema';
import { InputError } from '../../util/errors';
import type { Dataset } from '../dataset';
import type { ColumnFormat } from '../parsing/parsed-column';
import {
  computeRowHashes,
  computeRowSetFingerprint,
  computeSeededRowHashes,
  computeSubsetFingerprint,
  detectNaturalDuplicates,
  disambiguateDuplicates,
} from './row-hashes';
import { SPLIT_NAMES } from './split';
import { hashColumnName, sortSplitKeyColumns, type StoredSplitKeys } from './split-keys';
import { DEFAULT_TEST_FRACTION, type SplitDefaults } from './split-policy';

/**
 * Separates the fields of `fingerprint.trainingRows`: the fingerprint of the rows, the comma-separated result
 * of `toggleModelColumns`, and optionally the comma-separated `splitKeyOrder`.
 */
const KEY_COLUMNS_SEPARATOR = '/';

/** Returns the symmetric difference of `nameHashes` and the encoding's columns. It is its own inverse. */
function toggleModelColumns(nameHashes: readonly string[], { inputs, targets }: Encoding): string[] {
  const [listedHashes, modelHashes] = [
    new Set(nameHashes),
    new Set([...inputs, ...targets].map(({ column }) => hashColumnName(column))),
  ];
  return [...listedHashes.symmetricDifference(modelHashes)].sort();
}

const joinFields = (rowFingerprint: string, toggledHashes: readonly string[], order?: readonly string[]) =>
  [rowFingerprint, toggledHashes, ...(order ? [order] : [])].join(KEY_COLUMNS_SEPARATOR);

export const computeTrainingFingerprint = (
  { train, splitKeyColumns, defaults }: Dataset,
  encoding: Encoding,
): string =>
  joinFields(
    computeSubsetFingerprint(train),
    toggleModelColumns(splitKeyColumns, encoding),
    defaults.splitKeyOrder,
  );

export function parseSplitKeys(fitted: FittedState): StoredSplitKeys {
  const [, ...lists] = fitted.fingerprint.trainingRows
    .split(KEY_COLUMNS_SEPARATOR)
    .map((field) => field.split(',').filter(Boolean));
  // An imported model has an empty fingerprint.
  if (lists.length === 0) return {};
  return { splitKeyColumns: toggleModelColumns(lists[0], fitted), splitKeyOrder: lists.at(1) };
}

/**
 * Returns the `fingerprint.trainingRows` that reproduces the split of `fitted` after columns are renamed.
 * @param renamedEncoding The encoding of `fitted` with the new names.
 * @param oldNameByColumn Maps each column of the table to its name when `fitted` was stored.
 */
export function renameSplitKeys(
  fitted: FittedState,
  renamedEncoding: Encoding,
  oldNameByColumn: ReadonlyMap<string, string>,
): string {
  const { trainingRows } = fitted.fingerprint;
  const { splitKeyColumns, splitKeyOrder } = parseSplitKeys(fitted);
  if (!splitKeyColumns) return trainingRows;
  const keyHashes = new Set(splitKeyColumns);
  const keyColumns = [...oldNameByColumn].filter(([, oldName]) => keyHashes.has(hashColumnName(oldName)));
  const columnByOldName = new Map(keyColumns.map(([column, oldName]) => [oldName, column]));
  const orderedColumns = sortSplitKeyColumns([...columnByOldName.keys()], splitKeyOrder).flatMap(
    (oldName) => columnByOldName.get(oldName) ?? [],
  );
  const hasDefaultOrder = isDeepStrictEqual(orderedColumns, sortSplitKeyColumns(orderedColumns));
  const newHashByOldHash = new Map(
    keyColumns.map(([column, oldName]) => [hashColumnName(oldName), hashColumnName(column)]),
  );
  return joinFields(
    trainingRows.split(KEY_COLUMNS_SEPARATOR)[0],
    toggleModelColumns(
      splitKeyColumns.map((hash) => newHashByOldHash.get(hash) ?? hash),
      renamedEncoding,
    ),
    hasDefaultOrder ? undefined : orderedColumns.map(hashColumnName),
  );
}

/** A single network selects its best epoch on validation rows. The members of an ensemble use their folds. */
function needsValidationRows({ data, layers, training, fitted }: NetworkDocument): boolean {
  if (training?.algorithm ?? training?.patience) return true;
  // The default model's count depends on the table, so `loadModel` resolves it.
  const memberCount = training?.ensemble ?? (layers && (fitted?.defaultEnsemble ?? 1));
  // Version 1 keeps the split that it had. Manual weights refer to it unless `data.inference` is set.
  const hasManualWeights = !fitted && layers?.some(({ weights }) => weights !== undefined);
  return memberCount === 1 && (data.inference === undefined ? !hasManualWeights : data.inference > 1);
}

/** Pass `fitted` when its weights are reused: they require the split that they were trained with. */
export function resolveSplitDefaults(document: NetworkDocument, fitted?: FittedState): SplitDefaults {
  if (!fitted) return { forceValidation: needsValidationRows(document), testFraction: DEFAULT_TEST_FRACTION };
  return {
    forceValidation: fitted.scores.validation !== undefined,
    testFraction: fitted.defaultTest ?? DEFAULT_TEST_FRACTION,
    ...parseSplitKeys(fitted),
    automaticSplit: fitted.defaultSplit ?? false,
  };
}

/** Returns whether the weights of `fitted`, if any, provably never trained on the held-out rows. */
export function isHeldOut(dataset: Dataset, fitted?: FittedState): boolean {
  if (!fitted?.heldOut) return !fitted;
  const [storedFingerprint] = fitted.fingerprint.trainingRows.split(KEY_COLUMNS_SEPARATOR);
  return (
    storedFingerprint === computeSubsetFingerprint(dataset.train) ||
    storedFingerprint === computeTrainFingerprintForFormats(dataset, [...fitted.inputs, ...fitted.targets])
  );
}

/** Fingerprints the training rows over the columns in `formats`. Returns undefined if parsing fails. */
function computeTrainFingerprintForFormats(
  { parser, spec, train: { table, rows } }: Dataset,
  formats: readonly ColumnFormat[],
): string | undefined {
  try {
    const columns = formats.map((format) => parser.parse(format));
    const rowHashes = computeSeededRowHashes(columns, table, spec);
    return computeRowSetFingerprint(
      detectNaturalDuplicates(columns, rowHashes) ? disambiguateDuplicates(rowHashes, rows) : rowHashes,
      rows,
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return undefined;
  }
}

/** Returns one fingerprint per split, independent of which columns are inputs. */
export function computeSplitFingerprints(dataset: Dataset): string[] {
  return SPLIT_NAMES.map((splitName) => {
    const { table, targets, rows } = dataset[splitName];
    return computeRowSetFingerprint(
      table === dataset.train.table ? dataset.fullRowHashes : computeRowHashes(targets, table.rowCount),
      rows,
    );
  });
}
