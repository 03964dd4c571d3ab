import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { pathToFileURL } from 'node:url';
import { ensureInteropPython } from '../../scripts/tools';
import { exportNetwork } from '../../src/export';
import { EXPORT_FORMATS } from '../../src/export/formats';
import { loadModel } from '../../src/model/load-model';
import { EXTERNAL_WEIGHTS_DOCUMENT, runCli } from '../support/cli';
import {
  assertClose,
  createArray,
  createTempDirectory,
  createTestContext,
  loadInProcess,
  ROOT,
  toCsvText,
  trainInProcess,
} from '../support/core';
import { createTestDocument } from '../support/networks';
import {
  createEdgeCaseData,
  createExportCases,
  fixtureDirectory,
  SPECIAL_CHARACTER_NAME,
} from './export-cases';

const TOLERANCE = 1e-5;
const runProgram = (program, ...args) =>
  execFileSync(program, args, { cwd: fixtureDirectory, encoding: 'utf8', maxBuffer: 2 ** 28 });

describe('exports of the example and random networks', () => {
  let cases;
  const getExportPath = (name, format) =>
    join(fixtureDirectory, `${name}.${EXPORT_FORMATS[format].extension}`);
  const exportCase = async ({ name, document }, format) =>
    exportNetwork(
      (await loadInProcess(document, fixtureDirectory)).model,
      createTestContext(fixtureDirectory),
      {
        format,
        path: getExportPath(name, format),
      },
    );

  before(async () => {
    cases = await createExportCases();
    writeFileSync(
      join(fixtureDirectory, 'cases.json'),
      JSON.stringify(cases.map(({ name, rows }) => ({ name, rows }))),
    );
    for (const { name, document } of cases) {
      const model = await loadInProcess(document, fixtureDirectory);
      for (const to of Object.keys(EXPORT_FORMATS)) await model.export({ to, out: getExportPath(name, to) });
    }
  });

  function assertMatchesEngine(actualResults) {
    assert.equal(actualResults.length, cases.length);
    cases.forEach(({ name, outputs, labels }, index) => {
      assertClose(actualResults[index].outputs, outputs, TOLERANCE, name);
      // Either label is correct if the top scores are equal within the tolerance.
      const hasUniqueMaximum = (_, row) =>
        outputs[row].filter((score) => score > Math.max(...outputs[row]) - 2 * TOLERANCE).length === 1;
      assert.deepEqual(
        actualResults[index].labels?.map(String).filter(hasUniqueMaximum),
        labels?.map(String).filter(hasUniqueMaximum),
        name,
      );
    });
  }
  const runInPython = (format) =>
    JSON.parse(
      runProgram(ensureInteropPython(), join(ROOT, 'test/interop/run_exports.py'), format, fixtureDirectory),
    );

  it('ONNX passes the checker and matches the engine in onnxruntime', () => {
    const actualResults = runInPython('onnx');
    assertMatchesEngine(actualResults);
    const getInputNames = (caseName) =>
      actualResults[cases.findIndex(({ name }) => name === caseName)].inputs;
    assert.deepEqual(getInputNames('net_xor'), ['input']);
    assert.deepEqual(getInputNames('net_random0').slice(0, 3), [SPECIAL_CHARACTER_NAME, 'int', 'raw']);
  });

  it('PyTorch matches the engine, with finite gradients that are zero for pruned weights', () => {
    const actualResults = runInPython('pytorch');
    assertMatchesEngine(actualResults);
    cases.forEach(({ name }, index) =>
      assert.ok(actualResults[index].hasValidGradients ?? !name.includes('random'), name),
    );
  });

  it('PyTorch rejects weights with another checksum, unless load() is given their path', async () => {
    const { files } = await exportCase(
      { ...cases.find(({ name }) => name === 'net_xor'), name: 'mismatched' },
      'pytorch',
    );
    const [module, weights] = files;
    assert.match(module.path, /mismatched\.py$/);
    writeFileSync(module.path, module.contents);
    writeFileSync(weights.path, weights.contents.with(-4, weights.contents.at(-4) ^ 1));
    const script =
      'import mismatched\nmismatched.load(mismatched.WEIGHTS)\ntry: mismatched.load()\nexcept ValueError as error: print(error)';
    assert.match(
      runProgram(ensureInteropPython(), '-c', script),
      /mismatched.safetensors was not exported with this module/,
    );
  });

  it('TypeScript compiles in strict mode and matches the engine', async () => {
    const strictFlags = [
      '--noEmit',
      '--strict',
      '--noUnusedLocals',
      '--noUncheckedIndexedAccess',
      '--ignoreConfig',
      '--target',
      'es2015',
    ];
    runProgram(
      process.execPath,
      join(ROOT, 'node_modules/@typescript/native/bin/tsc'),
      ...strictFlags,
      ...cases.map(({ name }) => `${name}.ts`),
    );
    const actualResults = [];
    for (const { name, rows } of cases) {
      const { predict, CLASSES } = await import(pathToFileURL(join(fixtureDirectory, `${name}.ts`)).href);
      const results = rows.map((row) => predict(row));
      actualResults.push({
        outputs: results.map((result) =>
          CLASSES ? (result.probabilities ?? result.scores) : [result].flat(),
        ),
        labels: CLASSES && results.map(({ label }) => label),
      });
    }
    assertMatchesEngine(actualResults);
  });

  it('TypeScript throws for a Date or a string in a numeric column', async () => {
    const { rows } = cases.find(({ name }) => name === 'net_cars');
    const { predict } = await import(pathToFileURL(join(fixtureDirectory, 'net_cars.ts')).href);
    for (const cell of [new Date(0), '1970-01-01'])
      assert.throws(() => predict({ ...rows[0], horsepower: cell }), /"horsepower" must be a number or null/);
  });

  it('TypeScript and PyTorch treat a blank string as a missing number', async () => {
    const { rows } = cases.find(({ name }) => name === 'net_cars');
    const [blank, missing] = [' ', null].map((horsepower) => ({ ...rows[0], horsepower }));
    const { predict } = await import(pathToFileURL(join(fixtureDirectory, 'net_cars.ts')).href);
    assert.equal(predict(blank), predict(missing));
    const script = 'import json, sys, net_cars as m\nprint(m.predict(m.load(), json.loads(sys.argv[1])))';
    const [prediction] = JSON.parse(runProgram(ensureInteropPython(), '-c', script, JSON.stringify([blank])));
    assertClose(prediction, predict(missing), TOLERANCE);
  });

  it('C compiles as C99 without warnings and matches the engine', () => {
    const blocks = cases.flatMap(({ name, inputs, rows, labels, outputs }) => {
      const floatType = readFileSync(join(fixtureDirectory, `${name}.h`), 'utf8').includes('double work[')
        ? 'double'
        : 'float';
      const formatFields = (row) =>
        inputs.map(({ column, type, values }) => {
          if (type === 'text') return JSON.stringify(row[column] ?? '');
          if (values) return values.indexOf(row[column]) + 1;
          return `(${floatType})${row[column] === null ? 'NAN' : Number(row[column])}`;
        });
      return `{ static const ${name}_row rows[] = {${rows.map((row) => `{${formatFields(row)}}`)}}; ${floatType} out[${outputs[0].length}];
        for (int row = 0; row < ${rows.length}; row++) {
          ${labels ? `printf("%s", ${name}_label(${name}_predict(rows + row, out)))` : `${name}_predict(rows + row, out)`};
          for (int i = 0; i < ${name.toUpperCase()}_OUTPUTS; i++) printf("\\t%.17g", (double)out[i]);
          puts("");
        } }`;
    });
    const includes = ['stdio', ...cases.map(({ name }) => name)].map((name) => `#include "${name}.h"\n`);
    writeFileSync(
      join(fixtureDirectory, 'main.c'),
      `${includes.join('')}int main(void) {\n${blocks.join('\n')}\n}\n`,
    );
    runProgram(
      'cc',
      '-std=c99',
      '-pedantic',
      '-O1',
      '-Wall',
      '-Wextra',
      '-Wdouble-promotion',
      '-Werror',
      'main.c',
      '-o',
      'main',
      '-lm',
    );
    const lines = runProgram(join(fixtureDirectory, 'main'))
      .split('\n')
      .map((line) => line.split('\t'));
    assertMatchesEngine(
      cases.map(({ rows, labels }) => {
        const caseLines = lines.splice(0, rows.length);
        return {
          outputs: caseLines.map((cells) => cells.slice(1).map(Number)),
          labels: labels && caseLines.map(([label]) => label),
        };
      }),
    );
  });

  it('every format is deterministic and contains the weights fingerprint', async () => {
    const penguins = cases.find(({ name }) => name === 'net_penguins');
    for (const format of Object.keys(EXPORT_FORMATS)) {
      const { files } = await exportCase(penguins, format);
      for (const { path, contents } of files) assert.deepEqual(Buffer.from(contents), readFileSync(path));
      assert.ok(readFileSync(files[0].path).includes(penguins.document.fitted.fingerprint.weights), format);
    }
  });
});

describe('mlp export', () => {
  function runExport(document, ...args) {
    writeFileSync(join(fixtureDirectory, 'model.mlp.json'), JSON.stringify(document));
    return runCli(fixtureDirectory, ['export', 'model.mlp.json', ...args]);
  }
  const untrained = createTestDocument(createEdgeCaseData(['flag']), [{}], { epochs: 2 });
  let trained;
  before(async () => (trained = (await trainInProcess(untrained, { directory: fixtureDirectory })).document));

  it('exits with status 2 for an untrained network', () => {
    const { status, stderr } = runExport(untrained, '--to', 'onnx', '--out', 'none.onnx');
    assert.equal(status, 2);
    assert.match(stderr, /no weights yet/);
  });

  it('reports a stale network on stderr and in the exported file', () => {
    for (const [epochs, isStale] of [
      [2, false],
      [3, true],
    ]) {
      const { status, stderr } = runExport(
        { ...trained, training: { epochs } },
        '--to',
        'c',
        '--out',
        'model.h',
        '--prefix',
        'custom',
      );
      const header = readFileSync(join(fixtureDirectory, 'model.h'), 'utf8');
      assert.deepEqual([status, /stale/.test(stderr), /Stale/.test(header)], [0, isStale, isStale]);
      assert.match(header, /custom_predict/);
    }
  });

  it('reads the weights once, and reports a changed table as stale but not a deleted one', async () => {
    const createTable = (rows) =>
      toCsvText([['x', 'z', 'y'], ...createArray(rows, (row) => [row / 3, row % 4, row / 7])]);
    const directory = createTempDirectory({ 't.csv': createTable(30) });
    const { document } = await trainInProcess(
      { ...EXTERNAL_WEIGHTS_DOCUMENT, data: { file: 't.csv', targets: ['y'] } },
      { directory },
    );
    async function isStale(changes = {}) {
      const context = createTestContext(directory);
      const readWeights = mock.fn(context.fileAccessor.readWeights);
      const spiedContext = { ...context, fileAccessor: { ...context.fileAccessor, readWeights } };
      const model = await loadModel({ ...document, ...changes }, spiedContext, { table: 'skip' });
      await exportNetwork(model, spiedContext, { format: 'svg', path: 'a' });
      assert.equal(readWeights.mock.callCount(), 1);
      return context.diagnostics.all.some(({ code }) => code === 'stale');
    }
    assert.equal(await isStale(), false);
    assert.equal(await isStale({ data: { ...document.data, ignore: ['z'] } }), true);
    for (const text of [createTable(31), 'other,columns\n1,2\n']) {
      writeFileSync(join(directory, 't.csv'), text);
      assert.equal(await isStale(), true);
    }
    rmSync(join(directory, 't.csv'));
    assert.equal(await isStale(), false);
  });

  it('does not overwrite a document, or a weights file that is not from an export', async () => {
    writeFileSync(join(fixtureDirectory, 'other.safetensors'), 'unrelated');
    const model = await loadInProcess(trained, fixtureDirectory);
    const writeExport = (to, name) => model.export({ to, out: join(fixtureDirectory, name) });
    await assert.rejects(writeExport('pytorch', 'other.py'), {
      code: 'file-exists',
      message: /other\.safetensors/,
    });
    await assert.rejects(writeExport('c', 'another.mlp.json'), {
      code: 'invalid-argument',
      message: /another\.mlp\.json/,
    });
    assert.equal(readFileSync(join(fixtureDirectory, 'other.safetensors'), 'utf8'), 'unrelated');
  });
});
