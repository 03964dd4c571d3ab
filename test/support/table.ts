import { loadDataset } from '../../src/data/dataset';
import { loadTableFile } from '../../src/data/load-table';
import { getColumnValues } from '../../src/data/parsing/parsed-column';
import { getCells } from '../../src/data/table/table';
import { validateDocument } from '../../src/training/validate';
import { Random } from '../../src/util/random';
import { createArray, createTempDirectory, createTestContext, toCsvText } from './core';

const random = new Random(1, 'scoring');
export const HEADER = ['x', 'z', 'colour', 'kind'];
export const ROWS = createArray(400, (row) => [
  random.nextNormal() + (row % 10 === 0 ? 2 : 0),
  random.nextNormal(),
  'rgb'[row % 3],
  row % 10 === 0 ? 'rare' : 'common',
]);
export const createTableDocument = (data = {}) => ({
  version: 1,
  data: { file: 't.csv', targets: ['kind'], ...data },
  training: { epochs: 30 },
});

/** Returns the messages of the diagnostics with `code`, one per line. */
export const getMessagesByCode = (diagnostics, code) =>
  diagnostics
    .filter((diagnostic) => diagnostic.code === code)
    .map(({ message, text }) => message ?? text)
    .join('\n');

/** Returns the name, type and values of each input and target column. */
export async function readColumns(contents, { name = 't.csv', ...spec } = {}) {
  const context = createTestContext(createTempDirectory({ [name]: contents }));
  const { roles } = await loadDataset({ file: name, targets: ['kind'], ...spec }, context);
  const columns = [...roles.inputs, ...roles.targets].map((column) => {
    const values = [...getColumnValues(column)].map((value) =>
      Number.isNaN(value) ? null : (column.labels[value] ?? value),
    );
    return [column.format.column, column.format.type, values];
  });
  return { columns, diagnostics: context.diagnostics.all };
}

/** Returns the cell text of each column of the file or directory `name`, and the codes of the diagnostics. */
export async function readRawColumns(
  files,
  { name = Object.keys(files)[0], expectedColumns = [], ...spec } = {},
) {
  const context = createTestContext(createTempDirectory(files));
  const table = await loadTableFile(name, spec, expectedColumns, context);
  return {
    columns: Object.fromEntries(table.columns.map((column) => [column.name, getCells(column)])),
    codes: context.diagnostics.all.map(({ code }) => code),
  };
}

/** Reads `cells` as the only input column, named "x". */
export async function readCells(cells, spec = {}) {
  const rows = cells.map((cell, row) => [cell, 'ab'[row % 2]]);
  const { columns, diagnostics } = await readColumns(toCsvText([['x', 'kind'], ...rows], '\t'), spec);
  const [[, type, values]] = columns;
  return { type, values, diagnostics };
}

/** Returns the input encodings and the diagnostics of a document for this table. */
export async function validateTable(header, rows, data = {}) {
  const context = createTestContext(createTempDirectory({ 't.csv': toCsvText([header, ...rows]) }));
  const { encoding } = await validateDocument(createTableDocument(data), context);
  return { inputs: encoding.inputs, diagnostics: context.diagnostics.all };
}
