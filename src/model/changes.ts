// Describes what has changed since a model was trained.

import { getTask } from '../data/encoding/targets';
import { SPLIT_NAMES } from '../data/split/split';
import type { Encoding, FittedState } from '../document/schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { formatChanges, formatCount } from '../util/format';
import { formatIdentifier } from '../util/setting-labels';
import { formatTruncatedList, pluralize, quoteString } from '../util/text';
import { isImported, type Model } from './model';
import type { ModelStatus } from './status';

const getColumnNames = (columns: readonly { column: string }[]) => columns.map(({ column }) => column);

const formatNames = (names: readonly string[]): string => formatTruncatedList(names.map(quoteString), 3);

function describeColumns(names: readonly string[], singular: string, plural: string): string[] {
  return names.length > 0 ? [`${formatNames(names)} ${names.length === 1 ? singular : plural}`] : [];
}

const getColumnTypes = ({ inputs, targets }: Encoding) =>
  new Map([...inputs, ...targets].map(({ column, type }) => [column, type]));

/** Returns a clause per change of a role or type. If `model` was loaded as trained, only `data` shows them. */
export function listColumnChanges({ document: { data, fitted }, encoding }: Model): string[] {
  if (!fitted) return [];
  const [trainedInputs, trainedTargets] = [fitted.inputs, fitted.targets].map(getColumnNames);
  if (data.targets.join() !== trainedTargets.join())
    return [`the target is now ${formatNames(data.targets)}, not ${formatNames(trainedTargets)}`];
  const inputs = new Set(
    data.inputs ?? getColumnNames(encoding.inputs).filter((name) => !data.ignore?.includes(name)),
  );
  const types = new Map([...getColumnTypes(encoding), ...Object.entries(data.types ?? {})]);
  const retypedColumns = [...getColumnTypes(fitted)].filter(
    ([name, type]) => (inputs.has(name) || data.targets.includes(name)) && types.get(name) !== type,
  );
  return [
    ...describeColumns(
      trainedInputs.filter((name) => !inputs.has(name)),
      'is no longer an input',
      'are no longer inputs',
    ),
    ...describeColumns([...inputs.difference(new Set(trainedInputs))], 'is a new input', 'are new inputs'),
    ...retypedColumns.map(([name, type]) => `${quoteString(name)} is now ${types.get(name)}, not ${type}`),
    ...(data.task && data.task !== getTask(fitted) ? [`the task is now ${data.task}`] : []),
  ];
}

function describeRowChange({ dataset }: Model, { scores }: FittedState): string {
  const counts = SPLIT_NAMES.map((split) => [dataset?.[split].rows.length ?? 0, scores[split]?.rows ?? 0]);
  const [rowCount, trainedRowCount] = [0, 1].map((side) => counts.reduce((sum, pair) => sum + pair[side], 0));
  if (rowCount !== trainedRowCount)
    return `the data now has ${pluralize(rowCount, 'row')}, not ${formatCount(trainedRowCount)}`;
  return counts.some(([count, trainedCount]) => count !== trainedCount)
    ? 'the split has changed'
    : 'the split or the rows have changed';
}

/** `fitted` has the resolved settings, so a setting that was removed cannot be named. */
function listSettingChanges({ document: { data, training } }: Model, fitted: FittedState): string[] {
  const trainedSettings: Record<string, unknown> = { ...fitted.training, scaling: fitted.scale };
  return Object.entries<unknown>({ scaling: data.scale, ...training }).flatMap(([key, value]) => {
    const [current, trained] = [value, trainedSettings[key]].map((setting) => JSON.stringify(setting));
    if (value === undefined || current === trained) return [];
    return `the setting ${formatIdentifier(key)} is now ${current}${trainedSettings[key] === undefined ? '' : `, not ${trained}`}`;
  });
}

/** Returns a clause per reason that `model` is stale, such as `"age" is no longer an input`. */
export function listModelChanges(model: Model, { status, changed }: ModelStatus): string[] {
  const { fitted } = model.document;
  if (!fitted || status === 'untrained') return [];
  const columnChanges = listColumnChanges(model);
  if (isImported(fitted)) return columnChanges;
  const settingChanges = changed.includes('settings') ? listSettingChanges(model, fitted) : [];
  // Other columns change every fingerprint, so the fingerprints say nothing more.
  if (columnChanges.length > 0) return [...columnChanges, ...settingChanges];
  return changed.flatMap((key) => {
    if (key === 'rows') return describeRowChange(model, fitted);
    if (key === 'weights') return 'the weights were edited';
    return settingChanges.length > 0 ? settingChanges : 'the layers or training settings have changed';
  });
}

/** Whether the document asks for columns or scaling that only the next run will use. */
export function hasPendingEncoding(model: Model): boolean {
  const { data, fitted } = model.document;
  if (!fitted) return false;
  return listColumnChanges(model).length > 0 || (data.scale ?? fitted.scale) !== fitted.scale;
}

/** Warns if `changes`, a result of `listModelChanges` or `listColumnChanges`, is not empty. */
export function reportChanges(
  model: Model,
  changes: readonly string[],
  diagnostics: DiagnosticCollector,
): void {
  if (changes.length > 0) diagnostics.warn('stale', formatChanges(changes, hasPendingEncoding(model)));
}
