import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crossValidateModel, InputError, loadModel, trainModel, tuneModel } from '../../../src';
import {
  EXTERNAL_WEIGHTS_DOCUMENT,
  readDocumentJson,
  runCliSuccessfully,
  setUnlimitedEpochs,
} from '../../support/cli';
import { createTempDirectory, ROOT } from '../../support/core';

const CSV_TEXT = readFileSync(join(ROOT, 'examples/penguins.csv'), 'utf8');
const [COLUMNS, ...LINES] = CSV_TEXT.trim()
  .split(/\r?\n/)
  .map((line) => line.split(','));
const toRows = (parseCell) =>
  LINES.map((cells) => Object.fromEntries(COLUMNS.map((name, index) => [name, parseCell(cells[index])])));
const TEXT_ROWS = toRows((cell) => cell);
const TYPED_ROWS = toRows((cell) =>
  cell === '' || cell === 'NA' ? null : Number.isNaN(Number(cell)) ? cell : Number(cell),
);

const DOCUMENT = { version: 1, data: { targets: ['species'] }, training: { epochs: 5, ensemble: 2 } };
const FILE_DOCUMENT = { ...DOCUMENT, data: { ...DOCUMENT.data, file: 'penguins.csv' } };
const createProject = (document = FILE_DOCUMENT) =>
  createTempDirectory({ 'penguins.csv': CSV_TEXT, 'net.mlp.json': document });
const runJsonCommand = (directory, ...args) => JSON.parse(runCliSuccessfully(directory, ...args, '--json'));

describe('the library', () => {
  describe('compared with the command', () => {
    let directory, path, trainReport;
    before(() => {
      directory = createProject();
      path = join(directory, 'trained.mlp.json');
      trainReport = runJsonCommand(directory, 'train', 'net.mlp.json', '--out', 'trained.mlp.json');
    });

    it('trains a path to the same report and document, and writes nothing', async () => {
      const model = await trainModel(join(directory, 'net.mlp.json'));
      assert.deepEqual(model.report, trainReport);
      assert.deepEqual(model.document, readDocumentJson(directory, 'trained.mlp.json'));
      assert.deepEqual(readDocumentJson(directory), FILE_DOCUMENT);
    });

    for (const [name, rows] of Object.entries({ text: TEXT_ROWS, typed: TYPED_ROWS }))
      it(`splits, scales and trains ${name} rows as it does the file`, async () => {
        const { document } = await trainModel(DOCUMENT, { rows });
        const expected = readDocumentJson(directory, 'trained.mlp.json');
        assert.deepEqual([document.layers, document.fitted], [expected.layers, expected.fitted]);
      });

    it('predicts rows, a path and a File as `mlp predict --json` does', async () => {
      const expected = runJsonCommand(directory, 'predict', path, 'penguins.csv');
      const model = await loadModel(path);
      for (const data of [
        undefined,
        TEXT_ROWS,
        TYPED_ROWS,
        join(directory, 'penguins.csv'),
        new File([CSV_TEXT], 'new.csv'),
      ])
        assert.deepEqual(await model.predict(data), expected);
    });

    it('evaluates, cross-validates and exports as the commands do', async () => {
      const model = await loadModel(path);
      assert.deepEqual(await model.evaluate(), runJsonCommand(directory, 'evaluate', path));
      assert.deepEqual(
        await crossValidateModel(path, { folds: 2 }),
        runJsonCommand(directory, 'evaluate', path, '--folds', '2'),
      );
      const out = join(directory, 'model.ts');
      const result = await model.export({ to: 'typescript', out });
      const code = readFileSync(out, 'utf8');
      assert.deepEqual(result, runJsonCommand(directory, 'export', path, '--to', 'typescript', '--out', out));
      assert.equal(code, readFileSync(out, 'utf8'));
    });

    it('tunes as `mlp tune --json` does', async () => {
      const project = createProject({ ...FILE_DOCUMENT, search: { epochs: 4 } });
      const { report } = await tuneModel(join(project, 'net.mlp.json'), { trials: 3, folds: 2 });
      assert.deepEqual(
        report,
        runJsonCommand(project, 'tune', 'net.mlp.json', '--trials', '3', '--folds', '2'),
      );
    });
  });

  describe('predict', () => {
    let model;
    before(async () => (model = await trainModel(DOCUMENT, { rows: TYPED_ROWS })));

    it('gives a single row the result that it has in a batch', async () => {
      const { probabilities } = await model.predict(TYPED_ROWS);
      for (const index of [0, 3, 200])
        assert.deepEqual((await model.predict([TYPED_ROWS[index]])).probabilities, [probabilities[index]]);
    });

    it('returns empty lists for no rows', async () => {
      assert.deepEqual((await model.predict([])).predictions, []);
    });

    it('reads a Date as the ISO date of a file', async () => {
      const dates = Array.from({ length: 40 }, (_, day) => new Date(Date.UTC(2020, 0, 1 + day)));
      const rows = dates.map((date, day) => ({ date, amount: day + 0.5 }));
      const dated = await trainModel({ ...DOCUMENT, data: { targets: ['amount'] } }, { rows });
      assert.equal(dated.document.fitted.inputs[0].type, 'date');
      assert.deepEqual(
        await dated.predict([{ date: dates[4] }]),
        await dated.predict([{ date: '2020-01-05' }]),
      );
    });

    it('rejects a missing column, a single row and a row that is no object', async () => {
      const { island: _, ...row } = TYPED_ROWS[0];
      await assert.rejects(model.predict([row]), { code: 'unknown-column', message: /island/ });
      await assert.rejects(model.predict(TYPED_ROWS[0]), { code: 'invalid-argument' });
      await assert.rejects(model.predict([TYPED_ROWS[0], null]), {
        code: 'malformed-table',
        message: /rows\[1\]/,
      });
    });
  });

  describe('save', () => {
    it('writes a model of rows that loads without them, and scores against them', async () => {
      const path = join(createTempDirectory(), 'net.mlp.json');
      const model = await trainModel(DOCUMENT, { rows: TYPED_ROWS });
      await model.save(path);
      assert.deepEqual(await (await loadModel(path)).predict(TYPED_ROWS), await model.predict(TYPED_ROWS));
      await assert.rejects((await loadModel(path)).evaluate(), { code: 'no-table' });
      assert.deepEqual(
        (await (await loadModel(path, { rows: TYPED_ROWS })).evaluate()).metrics,
        (await model.evaluate()).metrics,
      );
    });

    it('keeps the path of the table valid in another directory', async () => {
      const [directory, otherDirectory] = [createProject(), createTempDirectory()];
      await (await trainModel(FILE_DOCUMENT, { directory })).save(join(otherDirectory, 'net.mlp.json'));
      assert.equal(runJsonCommand(otherDirectory, 'check', 'net.mlp.json').status, 'trained');
    });

    it('writes the weights file of a large network only then, under each name', async () => {
      const directory = createTempDirectory();
      const model = await trainModel(await trainModel(EXTERNAL_WEIGHTS_DOCUMENT, { directory }));
      assert.deepEqual(readdirSync(directory), []);
      assert.ok(model.report.notices.some(({ code }) => code === 'continued'));
      for (const name of ['a', 'b', 'a']) await model.save(join(directory, `${name}.mlp.json`));
      assert.deepEqual(
        readdirSync(directory).map((name) => name.replace(/\.\w{16}\./, '.')),
        ['a.safetensors', 'a.mlp.json', 'b.safetensors', 'b.mlp.json'],
      );
      assert.deepEqual(
        await (await loadModel(join(directory, 'b.mlp.json'))).predict(),
        await model.predict(),
      );
    });

    it('saves in place twice, but overwrites neither a later edit nor a table', async () => {
      const directory = createProject();
      const path = join(directory, 'net.mlp.json');
      const model = await trainModel(path);
      await model.save(path);
      await model.save(path);
      const editedText = JSON.stringify({ ...FILE_DOCUMENT, description: 'edited' });
      writeFileSync(path, editedText);
      await assert.rejects(model.save(path), { code: 'file-changed' });
      await assert.rejects(model.save(join(directory, 'penguins.csv')), { code: 'file-exists' });
      await assert.rejects(model.export({ to: 'c', out: join(directory, 'penguins.csv') }), {
        code: 'file-exists',
      });
      assert.deepEqual(
        [path, join(directory, 'penguins.csv')].map((file) => readFileSync(file, 'utf8')),
        [editedText, CSV_TEXT],
      );
    });
  });

  describe('progress and cancellation', () => {
    const ENDLESS_DOCUMENT = setUnlimitedEpochs(FILE_DOCUMENT);

    it('calls onEpoch once per epoch, and onNotice once per notice', async () => {
      const [events, notices] = [[], []];
      const { report } = await trainModel(
        {
          ...DOCUMENT,
          data: { ...DOCUMENT.data, validation: 0.2 },
          training: { algorithm: 'adam', epochs: 5, momentum: 0.5 },
        },
        {
          rows: TYPED_ROWS,
          onEpoch: (event) => events.push(event),
          onNotice: (notice) => notices.push(notice),
        },
      );
      assert.deepEqual(
        events.map(({ epoch, epochs }) => [epoch, epochs]),
        [1, 2, 3, 4, 5].map((epoch) => [epoch, 5]),
      );
      assert.ok(
        events[4].trainLoss < events[0].trainLoss && events[4].validationLoss < events[0].validationLoss,
      );
      assert.ok(notices.some(({ code }) => code === 'ignored-setting'));
      assert.deepEqual(notices, report.notices);
    });

    it('rejects with an AbortError at the epoch of the abort, and saves nothing', async () => {
      const directory = createProject(ENDLESS_DOCUMENT);
      const [path, controller] = [join(directory, 'net.mlp.json'), new AbortController()];
      let lastEpoch;
      const onEpoch = ({ epoch }) => (lastEpoch = epoch) === 3 && controller.abort('enough');
      await assert.rejects(trainModel(path, { out: path, signal: controller.signal, onEpoch }), {
        name: 'AbortError',
        code: 'aborted',
        cause: 'enough',
      });
      assert.equal(lastEpoch, 3);
      assert.deepEqual(readDocumentJson(directory), ENDLESS_DOCUMENT);
    });

    it('keeps the weights so far at stopSignal', async () => {
      const controller = new AbortController();
      const onEpoch = ({ epoch }) => epoch === 3 && controller.abort();
      const { report } = await trainModel(ENDLESS_DOCUMENT, {
        rows: TYPED_ROWS,
        stopSignal: controller.signal,
        onEpoch,
      });
      assert.deepEqual([report.epochs, report.ending], [3, 'stopped']);
    });

    it('aborts a search, a cross-validation and a call whose signal has already aborted', async () => {
      const rows = TYPED_ROWS;
      await assert.rejects(tuneModel(DOCUMENT, { rows, trials: 10_000, signal: AbortSignal.timeout(300) }), {
        code: 'aborted',
      });
      await assert.rejects(crossValidateModel(ENDLESS_DOCUMENT, { rows, signal: AbortSignal.timeout(300) }), {
        code: 'aborted',
      });
      const model = await trainModel(DOCUMENT, { rows });
      await assert.rejects(model.predict(rows, { signal: AbortSignal.abort() }), { code: 'aborted' });
    });
  });

  describe('errors', () => {
    it('have a code and the path of the key, and name the line of a file', async () => {
      const document = { ...FILE_DOCUMENT, data: { file: 'penguins.csv', targets: ['specie'] } };
      const path = join(createProject(document), 'net.mlp.json');
      const expected = { name: 'InputError', code: 'unknown-column', path: ['data', 'targets', 0] };
      await assert.rejects(trainModel(path), {
        ...expected,
        message: /net\.mlp\.json:1:\d+: data\.targets\[0\]: .*"specie"/,
      });
      await assert.rejects(trainModel(document, { rows: TEXT_ROWS }), {
        ...expected,
        message: /^data\.targets\[0\]: /,
      });
    });

    it('cover wrong arguments, which no type checker catches in JavaScript', async () => {
      const model = await trainModel(DOCUMENT, { rows: TYPED_ROWS });
      for (const [code, call] of [
        ['untrained', () => loadModel(DOCUMENT)],
        ['no-table', () => trainModel(DOCUMENT)],
        ['file-unreadable', () => loadModel('missing.mlp.json')],
        ['invalid-argument', () => loadModel(undefined)],
        ['invalid-argument', () => trainModel(DOCUMENT, { rows: 'penguins.csv' })],
        ['invalid-argument', () => trainModel(DOCUMENT, { rows: TYPED_ROWS, threads: 0 })],
        ['invalid-argument', () => tuneModel(DOCUMENT, { rows: TYPED_ROWS, trials: -1 })],
        ['invalid-argument', () => model.export({ to: 'rust', out: 'model.rs' })],
        ['invalid-argument', () => model.export({ to: 'c' })],
        ['invalid-argument', () => model.save()],
        ['conflicting-keys', () => trainModel(EXTERNAL_WEIGHTS_DOCUMENT, { rows: TYPED_ROWS })],
      ])
        await assert.rejects(
          call,
          (error) => error instanceof InputError && error.code === code,
          `${code}: ${call}`,
        );
    });
  });
});
