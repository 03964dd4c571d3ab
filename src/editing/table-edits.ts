// Edits that link a network to a table, and keep the weights and settings that apply to it.

import { isDeepStrictEqual } from 'node:util';
import type { TableParser } from '../data/parsing/table-parser';
import type { DataSpec, NetworkDocument } from '../document/schema';
import { resolvePositiveClass } from '../evaluation/positive-class';
import { loadModel } from '../model/load-model';
import { hasStoredWeights, isFitted } from '../model/model';
import { getSpecsWithoutWeights } from '../model/strip-weights';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import { assignClasses } from './assign-classes';
import { listWeightColumns } from './column-matching';
import {
  createRenamer,
  listSettingColumns,
  mapSettingColumns,
  renameColumns,
  renameEncodedColumns,
  type ColumnMapping,
} from './column-references';
import { adaptNetworkToData, tryLoadModel } from './data-edits';
import type { EditContext } from './store-network';
import { findHeldOutFile, openReplacementTable, openTable } from './table-source';

/** Replaces the table with that of `data`. `classes` applies to an imported model, before `columnMapping`. */
export interface SetDataEdit {
  kind: 'setData';
  data: DataSpec;
  columnMapping?: ColumnMapping;
  classes?: readonly string[];
}

export type TableEdit =
  | SetDataEdit
  /** Renames columns to those of the current table, and removes the settings of those that it still lacks. */
  | { kind: 'mapColumns'; columnMapping: ColumnMapping }
  /** Names the outputs of an imported model. */
  | { kind: 'setClasses'; classes: readonly string[] };

const formatNames = (names: readonly string[]): string => formatTruncatedList(names.map(quoteString));
const listTableColumns = ({ table }: TableParser): string[] => table.columns.map(({ name }) => name);

/** Sets `targets`, and removes the settings that applied only to the previous ones. */
function replaceTargets(data: DataSpec, targets: string[]): DataSpec {
  if (isDeepStrictEqual(new Set(targets), new Set(data.targets))) return data;
  return {
    ...mapSettingColumns(data, (name) => (targets.includes(name) ? undefined : name)),
    targets,
    types: data.types,
    task: undefined,
    positiveClass: undefined,
    nonNegative: undefined,
  };
}

function removeMissingColumns(
  data: DataSpec,
  parser: TableParser,
  { dataLossWarnings }: EditContext,
): DataSpec {
  for (const target of data.targets) parser.getColumn(target, ['data', 'targets']);
  const missingColumns = listSettingColumns(data).filter((name) => !parser.hasColumn(name));
  if (missingColumns.length === 0) return data;
  dataLossWarnings.warn('unknown-column', `The settings of ${formatNames(missingColumns)} were removed.`);
  return mapSettingColumns(data, (name) => (parser.hasColumn(name) ? name : undefined));
}

async function relinkHeldOutFiles(data: DataSpec, inputs: readonly string[], context: EditContext) {
  const relinked = { ...data };
  for (const key of ['validation', 'test'] as const) {
    const path = data[key];
    if (typeof path !== 'string') continue;
    relinked[key] = await findHeldOutFile(path, data, [...inputs, ...data.targets], context.loadContext);
    if (!relinked[key])
      context.dataLossWarnings.warn(
        'file-unreadable',
        `${path} is missing or has other columns, so it no longer supplies the ${key} rows.`,
      );
  }
  return relinked;
}

/** Removes a positive class that the table lacks, and manual weights that do not fit its columns. */
async function removeInvalidSettings(
  document: NetworkDocument,
  context: EditContext,
): Promise<NetworkDocument> {
  const { dataLossWarnings } = context;
  const loadContext = { ...context.loadContext, diagnostics: new DiagnosticCollector() };
  try {
    const { encoding } = await loadModel(document, loadContext);
    dataLossWarnings.addAll(loadContext.diagnostics.all.filter(({ code }) => code === 'weights-discarded'));
    resolvePositiveClass(encoding, document.data.positiveClass);
    return document;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (String(error.path) === 'data,positiveClass') {
      dataLossWarnings.warn(error.code, 'The positive class does not apply to this table, and was reset.');
      return { ...document, data: { ...document.data, positiveClass: undefined } };
    }
    if (error.code !== 'shape-mismatch' || document.fitted) throw error;
    dataLossWarnings.warn('weights-discarded', 'The weights do not fit the columns and were discarded.');
    const layers = getSpecsWithoutWeights(await loadModel(document, loadContext, { weights: 'reset' }));
    return { ...document, layers };
  }
}

export async function mapColumns(
  document: NetworkDocument,
  columnMapping: ColumnMapping,
  context: EditContext,
): Promise<NetworkDocument> {
  const { parser } = await openTable(document, document.data, context.loadContext);
  const renamed = renameColumns(document, columnMapping, listTableColumns(parser));
  return removeInvalidSettings(
    { ...renamed, data: removeMissingColumns(renamed.data, parser, context) },
    context,
  );
}

/** If the table has none of the weights' inputs, discards the weights and the settings of `data`. */
export async function replaceTable(
  original: NetworkDocument,
  { data, columnMapping = [], classes }: SetDataEdit,
  context: EditContext,
): Promise<NetworkDocument> {
  const { loadContext, dataLossWarnings } = context;
  const { source, parser } = await openReplacementTable(original, data, loadContext);
  const weightColumns = (await listWeightColumns(original, loadContext))?.map(createRenamer(columnMapping));
  const classified = classes ? await assignClasses(original, classes, loadContext) : original;
  // Several logits become one target, which `columnMapping` cannot have named.
  const targetMapping: ColumnMapping = classes ? [[classified.data.targets[0], data.targets[0]]] : [];
  const document = renameColumns(
    classified,
    [...new Map([...columnMapping, ...targetMapping])],
    listTableColumns(parser),
  );
  const { shared = [], missing = [] } = Object.groupBy(weightColumns ?? [], (name) =>
    parser.hasColumn(name) ? 'shared' : 'missing',
  );
  if (weightColumns && shared.length === 0)
    return adaptNetworkToData(original, await tryLoadModel(original, loadContext), data, true, context);

  const settings = removeMissingColumns(replaceTargets(document.data, data.targets), parser, context);
  const newData = await relinkHeldOutFiles(
    { ...settings, ...data, ...source, targets: settings.targets },
    shared,
    context,
  );
  if (isFitted(document)) return removeInvalidSettings({ ...document, data: newData }, context);

  const before = await tryLoadModel(original, loadContext);
  if (missing.length > 0)
    dataLossWarnings.warn('weights-discarded', `The weights of ${formatNames(missing)} were discarded.`);
  if (!before && hasStoredWeights(document))
    dataLossWarnings.warn(
      'inputs-changed',
      'The previous table cannot be read, so the weights are matched to the columns by position.',
    );
  const renamedModel = before && {
    ...before,
    encoding: renameEncodedColumns(before.encoding, columnMapping),
  };
  return removeInvalidSettings(
    await adaptNetworkToData(document, renamedModel, newData, false, context),
    context,
  );
}
