// Edits to the `data` and `training` sections.

import type { ColumnType, DataSpec } from '../document/schema';
import { omitIfEmpty } from '../document/set-value';

export type ColumnRole = 'input' | 'target' | 'ignored';

export type ColumnEdit =
  | { kind: 'setRole'; column: string; role: ColumnRole }
  /** If `type` is undefined, restores the inferred type. */
  | { kind: 'setType'; column: string; type?: ColumnType };

export type SplitKeySettings = Pick<DataSpec, 'group' | 'time'>;

/** Replaces both `data.group` and `data.time`. */
export interface SplitEdit extends SplitKeySettings {
  kind: 'setSplit';
}

/** If `value` is undefined, resets the setting to its default. */
export interface SettingEdit {
  kind: 'setSetting';
  /** The path from the document root, such as `['training', 'epochs']`. */
  path: readonly string[];
  value?: unknown;
}

interface ColumnEditInfo {
  /** For an automatically excluded column, the type to set in `data.types` to include it. */
  readonly excludedColumnType?: ColumnType;
  /** True if the column can join the current targets. Only regression supports several targets. */
  readonly canAppendTarget: boolean;
  /** The inferred type, if the stored weights would keep another one without an entry in `data.types`. */
  readonly overriddenType?: ColumnType;
  /** For the group column, which is an input only if `data.inputs` lists it: the current input columns. */
  readonly inputsToList?: string[];
}

export function applyColumnEdit(
  data: DataSpec,
  edit: ColumnEdit,
  { excludedColumnType, canAppendTarget, overriddenType, inputsToList }: ColumnEditInfo,
): DataSpec {
  const { column } = edit;
  if (edit.kind === 'setType') {
    const type = edit.type ?? overriddenType;
    if (type) return { ...data, types: { ...data.types, [column]: type } };
    const entries = Object.entries(data.types ?? {}).filter(([name]) => name !== column);
    return { ...data, types: entries.length > 0 ? Object.fromEntries(entries) : undefined };
  }
  const inputs = data.inputs ?? (edit.role === 'input' ? inputsToList : undefined);
  const replacesTargets = edit.role === 'target' && !canAppendTarget;
  const updateRoleList = (names: readonly string[], role: ColumnRole) => [
    ...names.filter((name) => name !== column),
    ...(edit.role === role ? [column] : []),
  ];
  return {
    ...data,
    targets: replacesTargets ? [column] : updateRoleList(data.targets, 'target'),
    task: replacesTargets ? undefined : data.task,
    positiveClass: replacesTargets ? undefined : data.positiveClass,
    inputs: inputs && updateRoleList(inputs, 'input'),
    ignore: omitIfEmpty(updateRoleList(data.ignore ?? [], 'ignored')),
    types:
      edit.role === 'input' && excludedColumnType
        ? { ...data.types, [column]: excludedColumnType }
        : data.types,
  };
}
