// Assigns each column a role: input, target, or excluded with a reason.

import type { DataSpec, Encoding } from '../document/schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import { detectExclusion, EXCLUSION_REASON_LABELS, type ExclusionReason } from './column-exclusion';
import { getTask, type Task } from './encoding/targets';
import { inferTask } from './infer-task';
import { findDuplicateIndex } from './load-table';
import { getExplicitType, parseColumn } from './parsing/infer-format';
import type { ParsedColumn, StoredFormat } from './parsing/parsed-column';
import type { TableParser } from './parsing/table-parser';
import { reportCellDiagnostics, reportSpellingVariants } from './quality/cell-diagnostics';

export const EXPLICIT_TYPE_EVIDENCE = 'set manually';

export interface ColumnRoles {
  readonly task: Task;
  readonly inputs: readonly ParsedColumn[];
  readonly targets: readonly ParsedColumn[];
  /** Maps each automatically excluded column to the reason. Omits columns that the document excludes. */
  readonly excludedColumns: ReadonlyMap<string, ExclusionReason>;
  /** Maps each input, target and automatically excluded column to the evidence for its type, such as "leading zeros". */
  readonly typeEvidence: ReadonlyMap<string, string>;
}

/** The columns that existing weights require: their encoding, or 'allColumns' for manually set weights. */
export type PreviousEncoding = Encoding | 'allColumns' | undefined;

function validateColumnNames(parser: TableParser, spec: DataSpec): void {
  const [targets, inputs] = [new Set(spec.targets), new Set(spec.inputs)];
  for (const key of ['targets', 'inputs', 'ignore'] as const) {
    const duplicateIndex = findDuplicateIndex(spec[key] ?? []);
    spec[key]?.forEach((name, index) => {
      const path = ['data', key, index];
      parser.getColumn(name, path);
      if (index === duplicateIndex)
        throw new InputError('duplicate-column', `${quoteString(name)} is listed twice.`, path);
      if (key !== 'targets' && targets.has(name))
        throw new InputError('conflicting-keys', `${quoteString(name)} is also listed in "targets".`, path);
      if (key === 'ignore' && inputs.has(name))
        throw new InputError('conflicting-keys', `${quoteString(name)} is also listed in "inputs".`, path);
    });
  }
  for (const name of Object.keys(spec.types ?? {})) parser.getColumn(name, ['data', 'types', name]);
  for (const key of ['group', 'time'] as const) if (spec[key]) parser.getColumn(spec[key], ['data', key]);
}

function getPreviousTask({ targets }: DataSpec, encoding?: Encoding): Task | undefined {
  if (encoding?.targets.map(({ column }) => column).join('\n') !== targets.join('\n')) return undefined;
  return getTask(encoding);
}

/** Reports the columns whose type is not the one that their cells have by syntax. */
function reportInferredTypes(columns: readonly ParsedColumn[], diagnostics: DiagnosticCollector): void {
  const descriptions = columns.flatMap(({ format, rule }) =>
    rule?.type && rule.since > 1 ? `${quoteString(format.column)} as ${rule.type} (${rule.evidence})` : [],
  );
  if (descriptions.length > 0)
    diagnostics.info(
      'type-inferred',
      `Read ${formatTruncatedList(descriptions, 20)}. To change a type, set it in "data.types".`,
    );
}

export function assignColumnRoles(
  parser: TableParser,
  spec: DataSpec,
  previousEncoding: PreviousEncoding,
  diagnostics: DiagnosticCollector,
): ColumnRoles {
  validateColumnNames(parser, spec);
  const encoding = typeof previousEncoding === 'object' ? previousEncoding : undefined;
  const previousFormats = new Map<string, StoredFormat>(
    [...(encoding?.inputs ?? []), ...(encoding?.targets ?? [])].map((format) => [format.column, format]),
  );
  const typeEvidence = new Map<string, string>();
  function readColumn(name: string): ParsedColumn {
    const column = parseColumn(parser, spec, name, previousFormats.get(name));
    const evidence = column.rule?.evidence ?? (previousFormats.has(name) ? 'as in training' : 'the default');
    typeEvidence.set(name, getExplicitType(spec, name) ? EXPLICIT_TYPE_EVIDENCE : evidence);
    return column;
  }
  const targets = spec.targets.map(readColumn);
  const reservedNames = new Set([...spec.targets, ...(spec.ignore ?? []), spec.group]);
  const names =
    spec.inputs ?? parser.table.columns.map(({ name }) => name).filter((name) => !reservedNames.has(name));
  const canAutoExclude = previousEncoding !== 'allColumns' && !spec.inputs && !spec.rows && names.length > 1;
  const excludedColumns = new Map<string, ExclusionReason>();

  const inputs = names.flatMap((name, index) => {
    const column = readColumn(name);
    const isRequired = previousFormats.has(name) || name === spec.time || getExplicitType(spec, name);
    const exclusion = canAutoExclude && !isRequired ? detectExclusion(column, index === 0) : undefined;
    if (!exclusion) return column;
    excludedColumns.set(name, exclusion.reason);
    return [];
  });

  const task = inferTask(
    targets,
    inputs,
    { ...spec, task: spec.task ?? getPreviousTask(spec, encoding) },
    diagnostics,
  );

  if (!spec.inputs && inputs.every(({ format }) => previousFormats.has(format.column))) {
    const indexByName = new Map([...previousFormats.keys()].map((name, index) => [name, index]));
    inputs.sort((a, b) => (indexByName.get(a.format.column) ?? 0) - (indexByName.get(b.format.column) ?? 0));
  }
  if (excludedColumns.size > 0) {
    const formattedColumns = formatTruncatedList(
      [...excludedColumns].map(
        ([name, reason]) => `${quoteString(name)} (${EXCLUSION_REASON_LABELS[reason]})`,
      ),
      20,
    );
    diagnostics.info(
      'column-excluded',
      `Excluded ${formattedColumns}. To use such a column, set its type in "data.types".`,
    );
  }
  if (inputs.length === 0)
    throw new InputError('no-inputs', `${parser.table.name} has no input columns.`, ['data']);
  reportInferredTypes(
    [...inputs, ...targets].filter(({ format }) => !getExplicitType(spec, format.column)),
    diagnostics,
  );
  for (const column of [...inputs, ...targets]) {
    reportCellDiagnostics(
      column,
      previousFormats.get(column.format.column) ?? column.format,
      parser.table,
      diagnostics,
    );
    reportSpellingVariants(column, diagnostics);
  }
  return { task, inputs, targets, excludedColumns, typeEvidence };
}
