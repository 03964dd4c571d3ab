// Describes how a trained network's table has changed since training, and lists the next steps.

import type { LoadContext } from '../data/load-table';
import { SPLIT_NAMES, type SplitName } from '../data/split/split';
import { countAssignableClasses } from '../editing/assign-classes';
import { compareColumns, type ColumnComparison } from '../editing/column-matching';
import { listColumnNames, listReferencedColumns } from '../editing/column-references';
import { openTable } from '../editing/table-source';
import { isTableUnreadable } from '../model/load-model';
import { isFitted, isImported, type Model } from '../model/model';
import type { TableChangeView, TableFix } from '../protocol/view-types';
import type { InputError } from '../util/errors';
import { formatTruncatedList, pluralize, quoteString } from '../util/text';

const MAX_LISTED_COLUMNS = 4;
const TRAINING_FIXES: TableFix[] = [
  { title: 'Continue Training', action: 'train' },
  { title: 'Train from Scratch', action: 'trainFromScratch' },
];

const formatColumns = (names: readonly string[]): string =>
  `${names.length === 1 ? 'column' : 'columns'} ${formatTruncatedList(names.map(quoteString), MAX_LISTED_COLUMNS)}`;

function describeUnreadableTable({ document }: Model, { code, message }: InputError): TableChangeView {
  const fixes: TableFix[] = [{ title: 'Choose Table…', action: 'chooseData' }];
  if (code !== 'no-table')
    return {
      severity: 'warning',
      message,
      fixes: [{ title: 'Find the Table…', action: 'findTable' }, ...fixes],
    };
  if (countAssignableClasses(document)) fixes.push({ title: 'Name the Classes…', action: 'nameClasses' });
  return {
    severity: 'info',
    message: 'This network has no table. It needs one to be evaluated or trained.',
    fixes,
  };
}

/** Returns, for example, "gained 12 rows". Undefined if the count is the same, or is not comparable. */
function describeRowChange({ document: { data, fitted }, dataset }: Model): string | undefined {
  if (!dataset || !fitted || isImported(fitted)) return undefined;
  // Rows without a target are not counted, and a held-out file may have been set since the run.
  if (String(listColumnNames(fitted.targets)) !== String(data.targets)) return undefined;
  const mainSplits = SPLIT_NAMES.filter((name) => name === 'train' || typeof data[name] !== 'string');
  const countStoredRows = (names: readonly SplitName[]) =>
    names.reduce((sum, name) => sum + (fitted.scores[name]?.rows ?? 0), 0);
  const rowCount = mainSplits.reduce((sum, name) => sum + dataset[name].rows.length, 0);
  const difference = rowCount - countStoredRows(mainSplits);
  if (difference === 0 || rowCount === countStoredRows(SPLIT_NAMES)) return undefined;
  return `${difference > 0 ? 'gained' : 'lost'} ${pluralize(Math.abs(difference), 'row')}`;
}

function listMissingColumnFixes({ dataset }: Model, comparison: ColumnComparison, missingCount: number) {
  const { suggestedMapping: columnMapping, missingTargets, newColumns } = comparison;
  const fixes: TableFix[] = [];
  if (missingCount === 1 && columnMapping.length === 1) {
    const [oldName, newName] = columnMapping[0].map(quoteString);
    fixes.push({ title: `Use ${newName} for ${oldName}`, command: { kind: 'mapColumns', columnMapping } });
  }
  if (newColumns.length + columnMapping.length + missingTargets.length > 0)
    fixes.push({ title: 'Match Columns…', action: 'matchColumns' });
  if (dataset) return fixes.length > 0 ? [...fixes, TRAINING_FIXES[0]] : TRAINING_FIXES;
  if (missingTargets.length === 0)
    fixes.push({ title: 'Remove from the Settings', command: { kind: 'mapColumns', columnMapping: [] } });
  return fixes;
}

function createIgnoreFix({ document }: Model, columns: readonly string[]): TableFix {
  const value = [...(document.data.ignore ?? []), ...columns];
  return {
    title: `Ignore the ${columns.length === 1 ? 'Column' : 'Columns'}`,
    command: { kind: 'setSetting', path: ['data', 'ignore'], value },
  };
}

/** Returns undefined unless the model has been trained or imported, and its table has other rows or columns. */
export async function describeTableChange(
  model: Model,
  loadContext: LoadContext,
): Promise<TableChangeView | undefined> {
  const { document, dataset, encoding, tableError } = model;
  if (isTableUnreadable(tableError)) return describeUnreadableTable(model, tableError);
  if (!isFitted(document) || document.data.file === undefined) return undefined;
  const parser = dataset?.parser ?? (await openTable(document, document.data, loadContext)).parser;
  const inputs = listColumnNames(encoding.inputs);
  const knownColumns = new Set(listReferencedColumns(document));
  // A comparison parses the unused columns, so it is skipped while the names agree.
  const hasSameColumns =
    inputs.every((name) => knownColumns.has(name)) &&
    [...knownColumns].every((name) => parser.hasColumn(name));
  const comparison = hasSameColumns
    ? undefined
    : compareColumns(document, listColumnNames(document.fitted?.inputs), parser);
  const { missingInputs = [], missingTargets = [], missingOthers = [], newColumns = [] } = comparison ?? {};
  const missingColumns = [...missingInputs, ...missingTargets, ...missingOthers];
  const addedColumns = newColumns.filter((name) => missingColumns.length > 0 || inputs.includes(name));
  const changes = [
    missingColumns.length > 0 && `lost the ${formatColumns(missingColumns)}`,
    addedColumns.length > 0 && `gained the ${formatColumns(addedColumns)}`,
    describeRowChange(model),
  ].filter(Boolean);
  if (changes.length === 0) return undefined;

  const message = `Since ${isImported(document.fitted) ? 'the import' : 'training'}, ${parser.table.name} has ${changes.join(' and ')}.`;
  if (comparison && missingColumns.length > 0)
    return {
      severity: 'warning',
      message:
        dataset && missingInputs.length > 0
          ? `${message} The network is shown without the lost inputs.`
          : message,
      fixes: listMissingColumnFixes(model, comparison, missingColumns.length),
    };
  if (addedColumns.length === 0) return { severity: 'info', message, fixes: TRAINING_FIXES };
  return {
    severity: 'info',
    message: `${message} A new input has no effect until you train.`,
    fixes: [createIgnoreFix(model, addedColumns), ...TRAINING_FIXES],
  };
}
