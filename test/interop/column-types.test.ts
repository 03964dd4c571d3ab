// Runs exports of every column type in the real runtimes, and compares them with the engine.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ensureInteropPython } from '../../scripts/tools';
import { parseDate } from '../../src/data/parsing/dates';
import { parseDocument } from '../../src/document/parse';
import { importModel } from '../../src/import';
import { assertClose, createTestContext, ROOT } from '../support/core';
import { createColumnTypeCases, directory, predictCaseRows, PRODUCT_COUNT } from './column-type-cases';

const TOLERANCE = 1e-5;
const runProgram = (program, ...args) =>
  execFileSync(program, args, { cwd: directory, encoding: 'utf8', maxBuffer: 2 ** 28 });
const importModule = (name) => import(pathToFileURL(join(directory, `${name}.ts`)).href);
const runPython = (script) => JSON.parse(runProgram(ensureInteropPython(), '-c', script));

describe('exports of each column type', () => {
  let cases;
  const getCase = (caseName) => cases.find(({ name }) => name === caseName);
  before(async () => (cases = await createColumnTypeCases()));

  function assertMatchesEngine(results) {
    assert.equal(results.length, cases.length);
    cases.forEach(({ name, outputs }, index) => assertClose(results[index], outputs, TOLERANCE, name));
  }
  function runExportsInPython(format, rowsKey) {
    const jsonCases = cases.map((testCase) => ({ name: testCase.name, rows: testCase[rowsKey] }));
    const json = JSON.stringify(jsonCases, (_, value) =>
      Math.abs(value) === Infinity ? String(value) : value,
    );
    writeFileSync(join(directory, 'cases.json'), json);
    const script = join(ROOT, 'test/interop/run_exports.py');
    return JSON.parse(runProgram(ensureInteropPython(), script, format, directory));
  }

  it('the cases have every kind of feature', () => {
    const { inputs, targets } = getCase('orders').document.fitted;
    const byName = Object.fromEntries(inputs.map((input) => [input.column, input]));
    assert.deepEqual(
      inputs.map(({ type }) => type),
      [
        'text',
        'category',
        'category',
        'date',
        'date',
        'boolean',
        'number',
        'number',
        'number',
        'number',
        'text',
      ],
    );
    assert.deepEqual(Object.keys(byName.time.calendar), ['dayHarmonics', 'weekday', 'yearHarmonics']);
    assert.ok(byName.zip.isIndex && byName.zip.rareFraction > 0);
    assert.ok(byName.ratio.hasInfinity && byName.ratio.missingIndicator);
    assert.deepEqual([byName.due.dateOrder, byName.price.decimal, byName.depth.unit], ['mdy', ',', 'mm']);
    assert.deepEqual(byName.ratio.missingCodes, [-999]);
    assert.equal(targets[0].lowerBound, 0);
    assert.ok(getCase('orders').outputs.some(([value]) => value === 0));
    const productCount = getCase('products').document.fitted.inputs[0].values.length;
    assert.ok(productCount > 0.95 * PRODUCT_COUNT, String(productCount));
  });

  it('ONNX matches the engine in onnxruntime', () => {
    assertMatchesEngine(runExportsInPython('onnx', 'parsedRows').map(({ outputs }) => outputs));
  });

  it('PyTorch matches the engine for cells as text and as numbers, and has finite gradients', () => {
    for (const rowsKey of ['rows', 'parsedRows']) {
      const results = runExportsInPython('pytorch', rowsKey);
      assertMatchesEngine(results.map(({ outputs }) => outputs));
      assert.ok(results.every(({ hasValidGradients }) => hasValidGradients));
    }
  });

  it('TypeScript compiles in strict mode and matches the engine for cells as text and as numbers', async () => {
    const flags =
      '--noEmit --strict --noUnusedLocals --noUncheckedIndexedAccess --ignoreConfig --target es2015';
    const compiler = join(ROOT, 'node_modules/@typescript/native/bin/tsc');
    runProgram(process.execPath, compiler, ...flags.split(' '), ...cases.map(({ name }) => `${name}.ts`));
    const modules = await Promise.all(cases.map(({ name }) => importModule(name)));
    for (const rowsKey of ['rows', 'parsedRows'])
      assertMatchesEngine(
        modules.map(({ compute, encode }, index) => cases[index][rowsKey].map((row) => compute(encode(row)))),
      );
  });

  it('C compiles as C99 without warnings and matches the engine', () => {
    const toStringLiteral = (text) =>
      text === null
        ? 'NULL'
        : `"${Array.from(Buffer.from(text), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;
    const blocks = cases.map(({ name, document, parsedRows, outputs }) => {
      const floatType = readFileSync(join(directory, `${name}.h`), 'utf8').includes('double work[')
        ? 'double'
        : 'float';
      function formatField({ column, type }, cell) {
        if (type === 'text') return toStringLiteral(cell);
        if (type === 'category') return `${name}_${column}_from_label(${toStringLiteral(cell)})`;
        return `(${floatType})${String(cell ?? 'NAN').toUpperCase()}`;
      }
      const rows = parsedRows.map(
        (row) => `{${document.fitted.inputs.map((input) => formatField(input, row[input.column]))}}`,
      );
      return `{ const ${name}_row rows[] = {${rows}}; ${floatType} out[${outputs[0].length}];
        for (int row = 0; row < ${rows.length}; row++) {
          ${name}_predict(rows + row, out);
          for (int i = 0; i < ${outputs[0].length}; i++) printf("%.17g ", (double)out[i]);
          puts("");
        } }`;
    });
    const includes = ['stdio', ...cases.map(({ name }) => name)].map((name) => `#include "${name}.h"\n`);
    writeFileSync(
      join(directory, 'main.c'),
      `${includes.join('')}int main(void) {\n${blocks.join('\n')}\n}\n`,
    );
    const flags = '-std=c99 -pedantic -O1 -Wall -Wextra -Wdouble-promotion -Werror main.c -o main -lm';
    runProgram('cc', ...flags.split(' '));
    const lines = runProgram(join(directory, 'main')).split('\n');
    assertMatchesEngine(
      cases.map(({ rows }) => lines.splice(0, rows.length).map((line) => line.trim().split(' ').map(Number))),
    );
  });

  it('the size of an export is proportional to the embedding table', () => {
    const maxBytesPerValue = { onnx: 60, safetensors: 40, py: 20, ts: 160, h: 250 };
    for (const [extension, maxBytes] of Object.entries(maxBytesPerValue))
      assert.ok(
        statSync(join(directory, `products.${extension}`)).size < maxBytes * PRODUCT_COUNT,
        extension,
      );
  });

  it('an imported ONNX export matches the engine', async () => {
    const results = [];
    for (const { name } of cases) {
      const { text } = await importModel(`${name}.onnx`, createTestContext(directory));
      results.push(await predictCaseRows(parseDocument(text), name));
    }
    assertMatchesEngine(results);
  });

  it('the figure shows the embedding layer', () => {
    for (const name of ['orders', 'products']) {
      const svg = readFileSync(join(directory, `${name}.svg`), 'utf8');
      assert.match(svg, /embedding/);
      assert.doesNotMatch(svg, /NaN|undefined/);
    }
  });

  describe('cells', () => {
    const TIME = '2023-05-06T07:08:09Z';
    const INVALID_CELLS = [
      ['time', 'soon'],
      ['time', '2023-02-30'],
      ['time', '2023-05-06 99:99'],
      ['time', '03/04/2023'],
      ['due', '25/12/2023'],
      ['member', 'maybe'],
      ['ratio', '1,5'],
      ['depth', '1,234'],
      ['ratio', '2023-05-06'],
      ['depth', '3 kg'],
      ['zip', []],
      ['review', {}],
    ];

    it('TypeScript accepts a Date, and matches a number to a label by value', async () => {
      const { encode } = await importModule('orders');
      const [row] = getCase('orders').rows;
      const expected = encode({ ...row, time: TIME, zip: '01001', tier: '1', member: 'Yes', ratio: '0.5' });
      assert.ok(expected.slice(0, 2).every(Number.isInteger));
      assertClose(
        encode({ ...row, time: new Date(TIME), zip: 1001, tier: 1, member: true, ratio: 0.5 }),
        expected,
        1e-12,
      );
    });

    it('TypeScript throws for an invalid cell, and names its column', async () => {
      const { predict } = await importModule('orders');
      const [row] = getCase('orders').rows;
      for (const [column, cell] of [...INVALID_CELLS, ['time', new Date(NaN)], ['ratio', new Date(0)]])
        assert.throws(() => predict({ ...row, [column]: cell }), new RegExp(`^TypeError: "${column}"`));
    });

    it('PyTorch accepts Python and NumPy values, and names the column of an invalid cell', () => {
      const { times, labels, missing, errors } = runPython(`
import datetime, json, numpy as np, orders
row = json.loads(${JSON.stringify(JSON.stringify(getCase('orders').rows[0]))})
def encode_cells(column, index, cells):
    return orders.encode([{**row, column: cell} for cell in cells])[:, index]
def get_error(column, cell):
    try: orders.encode([{**row, column: cell}])
    except ValueError as error: return str(error)
time = datetime.datetime(2023, 5, 6, 7, 8, 9)
local_time = datetime.datetime.fromisoformat("2023-05-06T09:08:09+02:00")
print(json.dumps({
    "times": encode_cells("time", 2, [time, local_time, np.datetime64(time, "ns"), time.date(), np.datetime64("2023-05-06")]).tolist(),
    "labels": encode_cells("zip", 0, ["01001", 1001, 1001.0, np.int64(1001), np.float32(1001)]).tolist(),
    "missing": encode_cells("time", 2, [None, np.nan, np.datetime64("NaT", "s")]).isnan().tolist(),
    "errors": [get_error(*cell) for cell in [*json.loads(${JSON.stringify(JSON.stringify(INVALID_CELLS))}), ("ratio", np.datetime64(time, "ns"))]],
}))`);
      const days = parseDate(TIME, 'dmy');
      assertClose(times, [days, days, days, Math.floor(days), Math.floor(days)], 1e-12);
      assert.deepEqual(
        new Set(labels),
        new Set([getCase('orders').document.fitted.inputs[1].values.indexOf('01001')]),
      );
      assert.deepEqual(missing, [true, true, true]);
      assert.deepEqual(
        errors.map((message) => message?.split("'")[1]),
        [...INVALID_CELLS.map(([column]) => column), 'ratio'],
      );
    });
  });
});
