// Lists, renames and removes a document's references to columns.

import { findDuplicateIndex } from '../data/load-table';
import { renameSplitKeys } from '../data/split/stored-split';
import type { DataSpec, Encoding, FittedState, NetworkDocument } from '../document/schema';
import { omitIfEmpty } from '../document/set-value';
import { InputError } from '../util/errors';
import { quoteString } from '../util/text';

/** Pairs of a name in the document and the column of the table that replaces it. All apply at once. */
export type ColumnMapping = readonly (readonly [oldName: string, newName: string])[];

export const listColumnNames = (columns: readonly { column: string }[] = []): string[] =>
  columns.map(({ column }) => column);

/** Returns each column that a key of `data` names, once. */
export function listSettingColumns({ inputs = [], targets, ignore = [], types = {}, group, time }: DataSpec) {
  const names = [...inputs, ...targets, ...ignore, ...Object.keys(types), group, time];
  return [...new Set(names.filter((name) => typeof name === 'string'))];
}

/** Returns each column that `fitted` or `data` names, once. The inputs of `fitted` are first. */
export const listReferencedColumns = ({ data, fitted }: NetworkDocument): string[] => [
  ...new Set([
    ...listColumnNames(fitted?.inputs),
    ...listSettingColumns(data),
    ...listColumnNames(fitted?.targets),
    ...(fitted?.defaultSplit ? [fitted.defaultSplit.column] : []),
  ]),
];

/** Replaces each column name in `data` with the result of `mapName`, or removes it if that is undefined. */
export function mapSettingColumns(data: DataSpec, mapName: (name: string) => string | undefined): DataSpec {
  const mapList = (names: readonly string[] = []) => names.flatMap((name) => mapName(name) ?? []);
  const types = Object.entries(data.types ?? {}).flatMap(([name, type]) =>
    mapList([name]).map((newName) => [newName, type] as const),
  );
  return {
    ...data,
    targets: mapList(data.targets),
    inputs: omitIfEmpty(mapList(data.inputs)),
    ignore: omitIfEmpty(mapList(data.ignore)),
    types: omitIfEmpty(Object.fromEntries(types)),
    group: data.group && mapName(data.group),
    time: data.time && mapName(data.time),
  };
}

export function createRenamer(mapping: ColumnMapping): (name: string) => string {
  const newNameByOldName = new Map(mapping);
  return (name) => newNameByOldName.get(name) ?? name;
}

export function renameEncodedColumns<Result extends Encoding>(
  encoding: Result,
  mapping: ColumnMapping,
): Result {
  const renameColumn = createRenamer(mapping);
  const renameAll = (columns: readonly { column: string }[]) =>
    columns.map((format) => ({ ...format, column: renameColumn(format.column) }));
  return { ...encoding, inputs: renameAll(encoding.inputs), targets: renameAll(encoding.targets) };
}

function renameFittedColumns(fitted: FittedState, mapping: ColumnMapping, tableColumns: readonly string[]) {
  const { defaultSplit, fingerprint } = fitted;
  const renamed = renameEncodedColumns(fitted, mapping);
  const getOldName = createRenamer(mapping.map(([oldName, newName]) => [newName, oldName]));
  const oldNameByColumn = new Map(tableColumns.map((name) => [name, getOldName(name)]));
  return {
    ...renamed,
    defaultSplit: defaultSplit && { ...defaultSplit, column: createRenamer(mapping)(defaultSplit.column) },
    fingerprint: { ...fingerprint, trainingRows: renameSplitKeys(fitted, renamed, oldNameByColumn) },
  };
}

/**
 * Renames columns in `data` and `fitted`. The predictions and the split stay the same.
 * @param tableColumns The columns of the table that has the new names.
 */
export function renameColumns(
  document: NetworkDocument,
  mapping: ColumnMapping,
  tableColumns: readonly string[],
): NetworkDocument {
  if (mapping.length === 0) return document;
  const { data, fitted } = document;
  const renameColumn = createRenamer(mapping);
  const newNames = listReferencedColumns(document).map(renameColumn);
  const duplicateIndex = findDuplicateIndex(newNames);
  if (duplicateIndex >= 0)
    throw new InputError(
      'duplicate-column',
      `${quoteString(newNames[duplicateIndex])} cannot stand for two columns of the network.`,
    );
  // An input leaves `data.inputs` while the table lacks it, and returns when it is matched.
  const namedColumns = new Set(listSettingColumns(data));
  const restoredInputs = listColumnNames(fitted?.inputs).filter(
    (name) => !namedColumns.has(name) && renameColumn(name) !== name,
  );
  return {
    ...document,
    data: mapSettingColumns({ ...data, inputs: data.inputs?.concat(restoredInputs) }, renameColumn),
    fitted: fitted && renameFittedColumns(fitted, mapping, tableColumns),
  };
}
