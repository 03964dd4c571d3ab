// Compares the columns that a document refers to with those of a table, and suggests how to match the rest.

import { detectExclusion } from '../data/column-exclusion';
import { getClassTarget } from '../data/encoding/targets';
import { PLACEHOLDER_TABLE_PATH, type LoadContext } from '../data/load-table';
import { tryParseColumn } from '../data/parsing/infer-format';
import type { TableParser } from '../data/parsing/table-parser';
import { hashColumnName } from '../data/split/split-keys';
import { parseSplitKeys } from '../data/split/stored-split';
import type { NetworkDocument } from '../document/schema';
import { hasStoredWeights, isImported } from '../model/model';
import { listColumnNames, listReferencedColumns, type ColumnMapping } from './column-references';
import { tryLoadModel } from './data-edits';

export interface ColumnComparison {
  /** The number of the document's columns that the table has. */
  readonly sharedCount: number;
  /** The columns that the weights read and the table lacks. */
  readonly missingInputs: readonly string[];
  readonly missingTargets: readonly string[];
  /** The other columns that the document names and the table lacks, such as ignored ones. */
  readonly missingOthers: readonly string[];
  /** The table's columns that the document does not name. */
  readonly unmatchedColumns: readonly string[];
  /** Those of `unmatchedColumns` that are not known from the last run, and would not be excluded. */
  readonly newColumns: readonly string[];
  readonly suggestedMapping: ColumnMapping;
}

/** Returns the input columns of the stored weights. Undefined without weights, or without the table of manual ones. */
export async function listWeightColumns(document: NetworkDocument, loadContext: LoadContext) {
  if (!hasStoredWeights(document)) return undefined;
  const encoding = document.fitted ?? (await tryLoadModel(document, loadContext))?.encoding;
  return encoding && listColumnNames(encoding.inputs);
}

const normalizeName = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, '');

/** Pairs the names in order. Returns no pair unless the lists have the same length. */
const pairInOrder = (oldNames: readonly string[], newNames: readonly string[]): ColumnMapping =>
  oldNames.length === newNames.length ? oldNames.map((name, index) => [name, newNames[index]]) : [];

function pairByName(oldNames: readonly string[], newNames: readonly string[]): ColumnMapping {
  const newNameByKey = new Map(newNames.map((name) => [normalizeName(name), name]));
  return oldNames.flatMap((oldName) => {
    const newName = newNameByKey.get(normalizeName(oldName));
    newNameByKey.delete(normalizeName(oldName));
    return newName === undefined ? [] : [[oldName, newName] as const];
  });
}

/** Whether `column` may hold the same quantity as `target` did, judging by its classes or its type. */
function canReplaceTarget({ fitted }: NetworkDocument, target: string, parser: TableParser, column: string) {
  const format = fitted?.targets.find((candidate) => candidate.column === target);
  if (!fitted || !format || isImported(fitted)) return true;
  const classes = getClassTarget(fitted)?.classes;
  if (!classes) return tryParseColumn(parser, column)?.format.type === format.type;
  return parser.parse({ column, type: 'category' }).labels.some((label) => classes.includes(label));
}

/**
 * @param weightColumns The result of `listWeightColumns`.
 * @param newTargets The columns that the user has chosen in place of missing targets.
 */
export function compareColumns(
  document: NetworkDocument,
  weightColumns: readonly string[] | undefined,
  parser: TableParser,
  newTargets?: readonly string[],
): ColumnComparison {
  const { data, fitted } = document;
  // An imported model's numbered names say nothing about which column of a table without a header is the target.
  const isPlaceholder = (name: string) => data.file === PLACEHOLDER_TABLE_PATH && /^column\d+$/.test(name);
  const { shared = [], missing = [] } = Object.groupBy(
    new Set([...(weightColumns ?? []), ...listReferencedColumns(document)]),
    (name) => (parser.hasColumn(name) && !isPlaceholder(name) ? 'shared' : 'missing'),
  );
  const inputs = new Set(weightColumns);
  const {
    missingInputs = [],
    missingTargets = [],
    missingOthers = [],
  } = Object.groupBy(missing, (name) =>
    data.targets.includes(name) ? 'missingTargets' : inputs.has(name) ? 'missingInputs' : 'missingOthers',
  );
  const tableColumns = parser.table.columns.map(({ name }) => name);
  const matchedColumns = new Set([...shared, ...(newTargets ?? [])]);
  const unmatchedColumns = tableColumns.filter((name) => !matchedColumns.has(name));
  const knownHashes = new Set(fitted && parseSplitKeys(fitted).splitKeyColumns);
  const unknownColumns = unmatchedColumns.filter((name) => !knownHashes.has(hashColumnName(name)));
  const newColumns = unknownColumns.filter((name) => {
    const column = tryParseColumn(parser, name);
    return !column || !detectExclusion(column, name === tableColumns[0]);
  });

  const openNames = [...missingInputs, ...(newTargets ? [] : missingTargets), ...missingOthers];
  const pairsByName = pairByName(
    openNames.filter((name) => !isPlaceholder(name)),
    unmatchedColumns,
  );
  const pairedNames = new Set(pairsByName.flat());
  const removePaired = (names: readonly string[]) => names.filter((name) => !pairedNames.has(name));
  const remainingNames = removePaired(openNames);
  const areAllInputs = remainingNames.every((name) => inputs.has(name));
  // Only the inputs have a known order. An ignored column may be one that would be excluded anyway.
  const pairsByPosition =
    areAllInputs || remainingNames.length === 1
      ? [newColumns, ...(areAllInputs && !isImported(fitted) ? [] : [unknownColumns])]
          .map((columns) => pairInOrder(remainingNames, removePaired(columns)))
          .find((pairs) => pairs.length > 0)
      : undefined;
  const targetPairs = pairInOrder(missingTargets, newTargets?.filter((name) => !shared.includes(name)) ?? []);
  return {
    sharedCount: shared.length,
    missingInputs,
    missingTargets,
    missingOthers,
    unmatchedColumns,
    newColumns,
    suggestedMapping: [...pairsByName, ...(pairsByPosition ?? []), ...targetPairs].filter(
      ([oldName, newName]) => canReplaceTarget(document, oldName, parser, newName),
    ),
  };
}
