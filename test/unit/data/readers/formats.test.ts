import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createArray,
  createTempDirectory,
  predictInProcess,
  ROOT,
  trainInProcess,
} from '../../../support/core';
import { getMessagesByCode, readColumns } from '../../../support/table';

const readFixture = (name) => readFileSync(join(ROOT, 'test/fixtures', name));

const CLEAN_CSV =
  'größe,day,ok,kind\n1234.5,2024-02-13,true,café\n-0.25,2024-01-02,false,"a, b"\n,2023-12-31,true,café\n';
const EXPECTED_COLUMNS = [
  ['größe', 'number', [1234.5, -0.25, null]],
  ['day', 'date', [19766, 19724, 19722]],
  ['ok', 'boolean', [1, 0, 1]],
  ['kind', 'category', ['café', 'a, b', 'café']],
];
const RECORDS = [
  { größe: 1234.5, day: '2024-02-13', ok: true, kind: 'café' },
  { kind: 'a, b', größe: -0.25, day: '2024-01-02', ok: false },
  { day: '2023-12-31', ok: true, kind: 'café' },
];
const COLUMN_ARRAYS = Object.fromEntries(
  EXPECTED_COLUMNS.map(([key]) => [key, RECORDS.map((record) => record[key] ?? null)]),
);
const GERMAN_CSV =
  'größe;day;ok;kind\n1.234,5;13.02.2024;WAHR;café\n-0,25;02.01.2024;FALSCH;a, b\n;31.12.2023;WAHR;café\n';

describe('table readers', () => {
  const csvVariants = {
    'clean CSV': CLEAN_CSV,
    'a BOM and CRLF': `\ufeff${CLEAN_CSV.replaceAll('\n', '\r\n')}`,
    'CR line endings and no final newline': CLEAN_CSV.trim().replaceAll('\n', '\r'),
    'Windows-1252': Buffer.from(CLEAN_CSV, 'latin1'),
    'UTF-16 with tabs': Buffer.from(`\ufeff${CLEAN_CSV.replace(/,(?! )/g, '\t')}`, 'utf16le'),
    'decomposed accents': CLEAN_CSV.normalize('NFD'),
    'semicolons and decimal commas': GERMAN_CSV,
    'a sep= line': `sep=;\n${GERMAN_CSV}`,
    'padded cells': CLEAN_CSV.replace(/,(?! )/g, ' ,  '),
    'blank rows': `\n${CLEAN_CSV.replaceAll('\n', '\n\n,,,\n')}`,
    'trailing delimiters': CLEAN_CSV.replaceAll('\n', ',\n'),
    'a title, totals and a second header': `Survey, 2024\n\n${CLEAN_CSV}größe,day,ok,kind\nTotal,,,\n`,
    'missing-value tokens': CLEAN_CSV.replace('\n,', '\nN/A,'),
    'accounting number formats': CLEAN_CSV.replace('1234.5', '"$1,234.50"')
      .replace('-0.25', '($0.25)')
      .replace('\n,', '\n?,'),
    'American dates': CLEAN_CSV.replace('2024-02-13', '2/13/2024')
      .replace('2024-01-02', '1/2/24')
      .replace('2023-12-31', '"Dec 31, 2023"'),
    'yes and no': CLEAN_CSV.replaceAll('true', 'Yes').replace('false', 'n'),
  };
  const formats = {
    'records.json': JSON.stringify(RECORDS),
    'wrapped.json': JSON.stringify({ count: 3, items: RECORDS }),
    'columns.json': JSON.stringify(COLUMN_ARRAYS),
    'lines.jsonl': RECORDS.map((record) => JSON.stringify(record)).join('\r\n'),
    'table.xlsx': readFixture('table.xlsx'),
    'table.parquet': readFixture('table.parquet'),
  };
  for (const [description, contents] of Object.entries(csvVariants)) {
    it(`reads the same columns with ${description}`, async () =>
      assert.deepEqual((await readColumns(contents)).columns, EXPECTED_COLUMNS));
  }
  for (const [name, contents] of Object.entries(formats)) {
    it(`reads the same columns from ${name}`, async () =>
      assert.deepEqual((await readColumns(contents, { name })).columns, EXPECTED_COLUMNS));
  }

  it('reads a single JSON object as one row if it has an expected column', async () => {
    const name = 't.json';
    const { document } = await trainInProcess(
      { version: 1, data: { file: name, targets: ['kind'] }, training: { epochs: 1 } },
      { directory: createTempDirectory({ [name]: RECORDS }) },
    );
    const predictFromJson = (value) =>
      predictInProcess(document, createTempDirectory({ [name]: value }), name);
    assert.deepEqual(await predictFromJson(RECORDS[1]), await predictFromJson([RECORDS[1]]));
    await assert.rejects(predictFromJson({ error: 'not found' }), {
      code: 'malformed-table',
      message: /t.json/,
    });
  });

  it('reads the same columns without a header', async () => {
    const { columns } = await readColumns(CLEAN_CSV.slice(CLEAN_CSV.indexOf('\n') + 1), {
      targets: ['column4'],
    });
    assert.deepEqual(
      columns,
      EXPECTED_COLUMNS.map(([, type, values], index) => [`column${index + 1}`, type, values]),
    );
  });

  it('reads data.sheet, and requires it when several sheets match', async () => {
    const workbook = readFixture('table.xlsx');
    const spec = { name: 't.xlsx', targets: ['ok'] };
    await assert.rejects(readColumns(workbook, spec), {
      code: 'ambiguous-sheet',
      message: /"Survey", "Other".*"data.sheet"/,
    });
    assert.deepEqual((await readColumns(workbook, { ...spec, sheet: 'Other' })).columns[0], [
      'n',
      'number',
      [1, 2],
    ]);
  });

  it('decodes valid UTF-8 even if data.encoding differs', async () => {
    const { columns } = await readColumns('x,kind\nKöln,a\n', { encoding: 'windows-1252' });
    assert.deepEqual(columns[0][2], ['Köln']);
  });

  it('detects the encoding if the first non-ASCII byte is far into the file', async () => {
    const contents = Buffer.from(`x,kind\n${'1,a\n'.repeat(60_000)}2,café\n`, 'latin1');
    const { columns } = await readColumns(contents);
    assert.equal(columns[1][2].at(-1), 'café');
  });

  it('reads the bare NaN and Infinity that Python writes in JSON', async () => {
    const kind = '"kind": "a \\"NaN\\" \\\\"';
    const records = [NaN, 1, 2, 3, 4, -Infinity].map((x) => `{${kind}, "x": ${x}}`);
    for (const [name, text] of [
      ['t.json', `[${records.join()}]`],
      ['t.jsonl', records.join('\n')],
    ]) {
      const { columns, diagnostics } = await readColumns(text, { name });
      assert.deepEqual(
        columns.map(([, , values]) => values),
        [[null, 1, 2, 3, 4, -Infinity], createArray(6, () => 'a "NaN" \\')],
      );
      assert.equal(getMessagesByCode(diagnostics, 'invalid-cell'), '');
    }
  });
});

describe('invalid tables', () => {
  const cases = [
    [
      'a row with an extra cell',
      't.csv',
      'x,kind\n1,"two\nlines"\n\n2,b,c\n',
      'malformed-table',
      /t.csv, line 5: 3 cells.* 2 columns/,
    ],
    [
      'an unclosed quote',
      't.csv',
      'x,kind\n1,a\n2,"b\n3,c\n',
      'malformed-table',
      /t.csv, line 3: .*not closed/,
    ],
    ['an empty file', 't.csv', '', 'empty-table', /t.csv/],
    ['a header without rows', 't.csv', 'x,kind\n', 'empty-table', /t.csv has no rows/],
    [
      'a line of invalid JSON',
      't.jsonl',
      '{"x":1,"kind":"a"}\n{"x":2 "kind"}\n',
      'invalid-json',
      /t.jsonl, line 2/,
    ],
    ['a corrupt workbook', 't.xlsx', 'x,kind\n', 'corrupt-file', /t.xlsx/],
    ['a corrupt Parquet file', 't.parquet', 'x,kind\n', 'corrupt-file', /t.parquet/],
  ];
  for (const [description, name, contents, code, message] of cases) {
    it(`rejects ${description}`, () => assert.rejects(readColumns(contents, { name }), { code, message }));
  }
});
