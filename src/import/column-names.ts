// Names an imported model's columns from its metadata, from a table's header, or by index.

import * as z from 'zod';
import { findDuplicateIndex } from '../data/load-table';
import type { Table } from '../data/table/table';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatSuggestion, formatTruncatedList, pluralize, quoteString } from '../util/text';
import { createCorruptModelError } from './onnx-node';
import type { OnnxModel } from './onnx-reader';

export interface ColumnNames {
  readonly inputs: readonly string[];
  readonly targets: readonly string[];
}

/** Returns the string list that MLP Studio stores under metadata `key`, if it has `length` items. */
export function readMetadataList({ metadata }: OnnxModel, key: string, length: number): string[] | undefined {
  const text = metadata.get(key);
  if (text === undefined) return undefined;
  try {
    const list = z.array(z.string()).parse(JSON.parse(text));
    return list.length === length ? list : undefined;
  } catch {
    throw createCorruptModelError(`its metadata ${quoteString(key)} is not a JSON list of strings`);
  }
}

function checkDistinct(names: ColumnNames): ColumnNames {
  const allNames = [...names.inputs, ...names.targets];
  const duplicateIndex = findDuplicateIndex(allNames);
  if (duplicateIndex >= 0)
    throw new InputError(
      'duplicate-column',
      `${quoteString(allNames[duplicateIndex])} is already the name of an input column.`,
    );
  return names;
}

/**
 * Uses `modelNames` if the table has them all. Otherwise uses the table's columns in order, or `column1`,
 * `column2`, … without a table. The targets are the last columns, unless `explicitTargets` names them.
 */
export function resolveColumnNames(
  counts: Record<keyof ColumnNames, number>,
  modelNames: Partial<ColumnNames>,
  table: Table | undefined,
  explicitTargets: readonly string[] | undefined,
  diagnostics: DiagnosticCollector,
): ColumnNames {
  const { inputs, targets } = counts;
  if (explicitTargets && (explicitTargets.length !== targets || new Set(explicitTargets).size !== targets))
    throw new InputError(
      'invalid-argument',
      `The model has ${pluralize(targets, 'target')}, but ${formatTruncatedList(explicitTargets.map(quoteString))} was passed. Name each target once.`,
    );
  const numberedNames = Array.from({ length: inputs + targets }, (_, index) => `column${index + 1}`);
  const defaultNames = {
    inputs: modelNames.inputs ?? numberedNames.slice(0, inputs),
    targets: explicitTargets ?? modelNames.targets ?? numberedNames.slice(inputs),
  };
  if (table === undefined) return checkDistinct(defaultNames);

  const columns = table.columns.map(({ name }) => name);
  const columnSet = new Set(columns);
  const findMissingColumn = (names: readonly string[] = []) => names.find((name) => !columnSet.has(name));
  const createMissingColumnError = (name: string) =>
    new InputError(
      'unknown-column',
      `${table.name} has no column ${quoteString(name)}. ${formatSuggestion(name, columns)}`,
    );
  const missingTarget = findMissingColumn(explicitTargets);
  if (missingTarget !== undefined) throw createMissingColumnError(missingTarget);
  const targetNames = explicitTargets ?? columns.slice(inputs);
  const positionalNames = {
    inputs: columns.filter((name) => !targetNames.includes(name)),
    targets: targetNames,
  };

  if (modelNames.inputs) {
    const expectedNames = [...defaultNames.inputs, ...defaultNames.targets];
    const missingColumn = findMissingColumn(expectedNames);
    if (missingColumn === undefined) return checkDistinct(defaultNames);
    // Matching by index would give a column in `modelNames` the weights of another column.
    const actualNames = [...positionalNames.inputs, ...positionalNames.targets];
    if (expectedNames.some((name, index) => columnSet.has(name) && actualNames[index] !== name))
      throw createMissingColumnError(missingColumn);
  }
  if (columns.length !== inputs + targets)
    throw new InputError(
      'shape-mismatch',
      `${table.name} has ${pluralize(columns.length, 'column')}, but the model has ${pluralize(inputs, 'input')} and ${pluralize(targets, 'target')}.`,
    );
  diagnostics.info(
    'columns-matched',
    `The model’s inputs are matched by position to ${formatTruncatedList(positionalNames.inputs.map(quoteString))}. The columns of ${table.name} must be in the order in which the model was trained.`,
  );
  return positionalNames;
}
