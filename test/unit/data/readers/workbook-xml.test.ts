import assert from 'node:assert/strict';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { readRawColumns } from '../../../support/table';
import { createWorkbook } from '../../../support/workbook';

/** Applies each `[pattern, replacement]` to every XML part of the workbook, and reads it. */
function readWorkbook(sheets, replacements, options?) {
  const parts = Object.entries(unzipSync(createWorkbook(sheets))).map(([path, bytes]) => [
    path,
    strToU8(
      replacements.reduce(
        (xml, [pattern, replacement]) => xml.replace(pattern, replacement),
        strFromU8(bytes),
      ),
    ),
  ]);
  return readRawColumns(
    { 't.xlsx': zipSync(Object.fromEntries(parts)) },
    { expectedColumns: ['x'], ...options },
  );
}

const setFormat = (code) => [
  /<cellXfs>(.*)"22"/,
  `<numFmts><numFmt numFmtId="164" formatCode="${code}"/></numFmts><cellXfs>$1"164"`,
];
const DATE_1904 = ['<sheets>', '<workbookPr date1904="true"/><sheets>'];
const SHEET = [
  ['x', 'y'],
  [7, 1],
  ['', 2],
];

describe('workbook cells', () => {
  for (const [description, serial, replacements, expected] of [
    ['the 1904 date system', 43830, [DATE_1904], '2024-01-01'],
    ['a duration of more than a day', 1.5, [setFormat('[h]:mm')], '129600'],
    ['a lap time', 11.72 / 86_400, [setFormat('mm:ss.00')], '11.72'],
    [
      'fractions of a second',
      45292 + 1.12 / 86_400,
      [setFormat('yyyy-mm-dd hh:mm:ss.000')],
      '2024-01-01 00:00:01.120',
    ],
    ['leading zeros', 501, [setFormat('00000')], '00501'],
    ['an ISO cell', '2024-01-02T08:30:00', [['s="1"', 't="d"']], '2024-01-02 08:30:00'],
    ['a large integer', '1234567890123456789', [[' s="1"', '']], '1234567890123456789'],
  ]) {
    it(`reads ${description}`, async () =>
      assert.deepEqual(
        (
          await readWorkbook(
            {
              a: [
                ['x', 'y'],
                [{ serial }, 1],
              ],
            },
            replacements,
          )
        ).columns.x,
        [expected],
      ));
  }

  it('ignores date1904="true" under inference version 1', async () => {
    const { columns } = await readWorkbook(
      {
        a: [
          ['x', 'y'],
          [{ serial: 43830 }, 1],
        ],
      },
      [DATE_1904],
      { inference: 1 },
    );
    assert.deepEqual(columns.x, ['2019-12-31']);
  });

  it('fills merged cells', async () => {
    const merge = ['</sheetData>', '$&<mergeCells><mergeCell ref="A2:A3"/></mergeCells>'];
    assert.deepEqual((await readWorkbook({ a: SHEET }, [merge])).columns.x, ['7', '7']);
  });

  it('reads cells without addresses', async () =>
    assert.deepEqual((await readWorkbook({ a: SHEET.slice(0, 2) }, [[/ r="\w+"/g, '']])).columns, {
      x: ['7'],
      y: ['1'],
    }));

  it('skips hidden sheets and chart sheets', async () => {
    for (const replacement of [
      ['name="a"', '$& state="veryHidden"'],
      ['/worksheet"', '/chartsheet"'],
    ])
      assert.deepEqual((await readWorkbook({ a: [['x'], [0]], b: SHEET }, [replacement])).columns.y, [
        '1',
        '2',
      ]);
  });

  it('warns about a formula without a stored result', async () => {
    const staleFlag = ['</sheets>', '$&<calcPr fullCalcOnLoad="1"/>'];
    for (const replacements of [
      [['<v>7</v>', '<f>B2</f><v/>']],
      [['<v>7</v>', '<f>B2</f><v>0</v>'], staleFlag],
    ])
      assert.deepEqual(await readWorkbook({ a: SHEET }, replacements), {
        columns: { x: ['', ''], y: ['1', '2'] },
        codes: ['uncalculated-formula'],
      });
    assert.deepEqual((await readWorkbook({ a: SHEET }, [['<v>7</v>', '<f>B2</f>$&'], staleFlag])).columns.x, [
      '7',
      '',
    ]);
  });
});
