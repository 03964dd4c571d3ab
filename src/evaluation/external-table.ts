// Loads an external table, one that the document does not name, for prediction or evaluation.

import { loadTableFile, type LoadContext } from '../data/load-table';
import { TableParser } from '../data/parsing/table-parser';
import type { Table } from '../data/table/table';
import type { Encoding } from '../document/schema';
import type { ByteSource } from '../fs/file-accessor';
import { getInferenceVersion, getModelDataSpec } from '../model/inference-version';
import type { Model } from '../model/model';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';

/** A table in memory, or a file: its path relative to the document, or its contents. */
export type ExternalTable = Table | { readonly file: string | ByteSource; readonly sheet?: string };

/** The document's `sheet` and `delimiter` may not apply to this file, so they are only a fallback. */
async function loadExternalTable(
  file: string | ByteSource,
  sheet: string | undefined,
  { document: { data }, encoding }: Model,
  documentContext: LoadContext,
): Promise<Table> {
  const isPath = typeof file === 'string';
  const path = isPath ? file : file.name;
  const context = isPath
    ? documentContext
    : {
        ...documentContext,
        tableCache: undefined,
        fileAccessor: { ...documentContext.fileAccessor, open: () => Promise.resolve(file) },
      };
  const expectedColumns = encoding.inputs.map(({ column }) => column);
  const readOptions = {
    sheet,
    inference: getInferenceVersion(encoding),
    encoding: data.encoding,
    header: data.header === false ? false : undefined,
  };
  try {
    return await loadTableFile(path, readOptions, expectedColumns, context).catch((error: unknown) => {
      if (data.sheet === undefined && data.delimiter === undefined) throw error;
      const documentReadOptions = { ...readOptions, sheet: sheet ?? data.sheet, delimiter: data.delimiter };
      return loadTableFile(path, documentReadOptions, expectedColumns, context);
    });
  } catch (error) {
    // Drop the location, because the error is not in the document.
    throw error instanceof InputError ? new InputError(error.code, error.message) : error;
  }
}

/** Renames each column that differs from a missing column of `encoding` only in letter case. */
function matchColumnNames(table: Table, { inputs, targets }: Encoding): Table {
  const expectedNames = new Set([...inputs, ...targets].map(({ column }) => column));
  const names = table.columns.map(({ name }) => name);
  for (const expectedName of expectedNames.difference(new Set(names))) {
    const matches = names.filter(
      (name) => !expectedNames.has(name) && name.toLowerCase() === expectedName.toLowerCase(),
    );
    if (matches.length === 1) names[names.indexOf(matches[0])] = expectedName;
  }
  const isUnchanged = table.columns.every(({ name }, index) => name === names[index]);
  return isUnchanged
    ? table
    : { ...table, columns: table.columns.map((column, index) => ({ ...column, name: names[index] })) };
}

/** The default `sheet` of a workbook is the only sheet with the input columns, else `data.sheet`. */
export async function createExternalTableParser(
  externalTable: ExternalTable,
  model: Model,
  context: LoadContext,
): Promise<TableParser> {
  if (!('file' in externalTable)) return new TableParser(externalTable, getModelDataSpec(model));
  const { file, sheet } = externalTable;
  const table = await loadExternalTable(file, sheet, model, context);
  const { name, otherSheets } = table;
  if (sheet !== undefined && !otherSheets)
    throw new InputError(
      'invalid-argument',
      `${name} is not a workbook, so it has no sheet ${quoteString(sheet)}.`,
    );
  if (sheet === undefined && otherSheets?.length)
    context.diagnostics.info(
      'sheet-selected',
      `Read ${name}. The workbook also has ${formatTruncatedList(otherSheets.map(quoteString))}: choose with --sheet.`,
    );
  return new TableParser(matchColumnNames(table, model.encoding), getModelDataSpec(model));
}
