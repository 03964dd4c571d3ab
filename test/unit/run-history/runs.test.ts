import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { createDiskAccessor } from '../../../src/model/disk-file-accessor';
import { loadModel } from '../../../src/model/load-model';
import { getModelStatus } from '../../../src/model/status';
import { moveHistory, openHistory } from '../../../src/run-history/history-index';
import { createRunRecorder, listRuns, restoreRun } from '../../../src/run-history/runs';
import { DiagnosticCollector } from '../../../src/util/diagnostics';
import {
  createTempDirectory,
  createTestContext,
  evaluateInProcess,
  predictInProcess,
  ROOT,
  roundTripDocument,
  startRun,
} from '../../support/core';
import { PENGUINS_CSV } from '../../support/editor-session';
import { XOR } from '../../support/networks';
import { getStoreDirectory, useTemporaryCache } from './temporary-cache';

const DATA = { file: 'penguins.csv', targets: ['species'] };
const SMALL = { version: 1, data: DATA, layers: [{ units: 4 }, {}], training: { epochs: 5 } };
const LARGE = { ...SMALL, layers: [{ units: 100 }, { units: 100 }, {}], training: { epochs: 2 } };

/** Creates a directory with a table, and returns functions that train and restore a document in it. */
function createProject(files = {}) {
  const directory = createTempDirectory({ 'penguins.csv': PENGUINS_CSV, ...files });
  const path = join(directory, 'net.mlp.json');
  return {
    directory,
    path,
    async trainAndSave(document, { fresh = false, stopAfter = undefined } = {}) {
      const run = await startRun(document, { directory, fresh });
      const saveRun = createRunRecorder(run, fresh);
      run.loop.advanceFor(Infinity, stopAfter);
      const result = await run.finish();
      await run.dispose();
      await saveRun(result, await openHistory(path));
      return roundTripDocument({ ...document, ...result.changes });
    },
    async restoreCheckpoint(document, number, checkpointKind = 'last', documentPath = path) {
      const { id } = (await listRuns(documentPath)).find((run) => run.number === number);
      const context = {
        fileAccessor: createDiskAccessor(documentPath),
        diagnostics: new DiagnosticCollector(),
      };
      const restored = await restoreRun(
        documentPath,
        { text: serializeDocument('', document), id, checkpointKind },
        context,
      );
      return {
        document: parseDocument(restored.text),
        diagnostics: restored.diagnostics,
        codes: restored.diagnostics.map(({ code }) => code),
      };
    },
    getStatus: async (document) =>
      getModelStatus(await loadModel(document, createTestContext(directory), { table: 'optional' })).status,
  };
}

const getEntryDirectory = ({ id }) =>
  join(
    getStoreDirectory(),
    readdirSync(getStoreDirectory()).find((name) => name.endsWith(id)),
  );

describe('run history', () => {
  useTemporaryCache();

  for (const [storage, layers] of [
    ['inline', SMALL.layers],
    ['in a file', [{ units: 64 }, { units: 64 }, {}]],
  ])
    it(`restores every member of an ensemble that is stored ${storage}`, async () => {
      const { trainAndSave, restoreCheckpoint, getStatus, directory, path } = createProject();
      const trained = await trainAndSave({ ...SMALL, layers, training: { epochs: 2, ensemble: 3 } });
      const single = await trainAndSave(
        { ...trained, training: { epochs: 1, ensemble: 1 } },
        { fresh: true },
      );
      assert.deepEqual(
        (await listRuns(path)).map(({ settings }) => settings.ensemble),
        [undefined, '3'],
      );
      assert.deepEqual((await restoreCheckpoint(single, 1)).document, trained);
      assert.deepEqual((await restoreCheckpoint(trained, 2)).document, single);

      const { document } = await restoreCheckpoint(single, 1, 'first');
      const { members, metrics } = await evaluateInProcess(document, directory);
      assert.deepEqual([members, await getStatus(document)], [3, 'trained']);
      assert.equal(document.fitted.scores.outOfFold.loss, metrics.outOfFold.loss);
      assert.ok(metrics.outOfFold.loss > trained.fitted.scores.outOfFold.loss);
    });

  describe('listRuns', () => {
    it('returns each run’s settings, scores and curves, and writes nothing in the document’s directory', async () => {
      const { trainAndSave, path, directory } = createProject();
      const first = await trainAndSave({ ...SMALL, data: { ...DATA, validation: 0.2 } });
      await trainAndSave({ ...first, training: { epochs: 9, learningRate: 0.05 } }, { stopAfter: 3 });
      const [second, oldest] = await listRuns(path);
      assert.deepEqual([oldest.number, oldest.shape, oldest.epochs], [1, '8-4-3', 5]);
      assert.deepEqual(oldest.scores, first.fitted.scores);
      assert.deepEqual(oldest.curve.epochs, [1, 2, 3, 4, 5]);
      assert.equal(
        Math.min(...oldest.curve.validation),
        Number(first.fitted.scores.validation.loss.toPrecision(5)),
      );
      assert.deepEqual([oldest.settings.start, second.settings.start], ['new weights', 'earlier weights']);
      assert.deepEqual([second.number, second.settings.learningRate, second.wasStopped], [2, '0.05', true]);
      assert.deepEqual(readdirSync(directory), ['penguins.csv']);
      assert.deepEqual(await listRuns(join(directory, 'other.mlp.json')), []);
    });

    it('downsamples the curve of a million epochs to under 8 KB', async () => {
      const { trainAndSave, path } = createProject();
      const training = { algorithm: 'sgd', epochs: 1e6, batchSize: 'full', shuffle: false };
      await trainAndSave({ version: 1, data: XOR, layers: [{ units: 2 }, {}], training });
      const [run] = await listRuns(path);
      assert.deepEqual([run.curve.epochs[0], run.curve.epochs.at(-1)], [1, 1e6]);
      assert.ok(run.curve.epochs.length > 200);
      assert.ok(statSync(join(getEntryDirectory(run), 'summary')).size < 8000);
    });

    it('skips entries with a missing or corrupt summary, and rejects a corrupt checkpoint', async () => {
      const { trainAndSave, path, restoreCheckpoint } = createProject();
      for (const document of [SMALL, SMALL, SMALL, SMALL, LARGE, SMALL]) await trainAndSave(document);
      const getEntryFile = (runs, number, name) => join(getEntryDirectory(runs.at(-number)), name);
      const runs = await listRuns(path);
      const corruptFile = (path, change) =>
        writeFileSync(path, change(readFileSync(path, 'latin1')), 'latin1');
      rmSync(getEntryFile(runs, 1, 'summary'));
      corruptFile(getEntryFile(runs, 2, 'summary'), (text) => text.slice(0, 300));
      corruptFile(getEntryFile(runs, 3, 'summary'), (text) => text.replace('"epochs":5', '"epochs":6'));
      corruptFile(getEntryFile(runs, 4, 'states'), (text) => text.replace('"units":4', '"units":5'));
      for (const name of readdirSync(getEntryFile(runs, 5, '')).filter((fileName) =>
        fileName.endsWith('.safetensors'),
      ))
        corruptFile(getEntryFile(runs, 5, name), (text) => `${text.slice(0, -1)}?`);
      writeFileSync(join(getStoreDirectory(), 'unrelated-file'), '');

      assert.deepEqual(
        (await listRuns(path)).map(({ number }) => number),
        [6, 5, 4],
      );
      for (const number of [4, 5])
        await assert.rejects(restoreCheckpoint(SMALL, number), { code: 'corrupt-file' });
      assert.ok((await restoreCheckpoint(SMALL, 6)).document.fitted);
    });

    it('saves a very large network’s run without checkpoints, and evicts nothing', async () => {
      const { trainAndSave, path } = createProject();
      await trainAndSave(SMALL);
      const layers = [{ units: 2100 }, { units: 2100 }, {}];
      await trainAndSave({ version: 1, data: XOR, layers, training: { algorithm: 'sgd', epochs: 1 } });
      const runs = await listRuns(path);
      assert.deepEqual(
        runs.map(({ canRestore }) => canRestore),
        [false, true],
      );
      assert.deepEqual(readdirSync(getEntryDirectory(runs[0])), ['summary']);
    });

    it('reports the system error if a run cannot be saved', async () => {
      process.env.XDG_CACHE_HOME = join(createTempDirectory({ file: '' }), 'file');
      const { trainAndSave, path } = createProject();
      await assert.rejects(trainAndSave(SMALL), { code: 'file-unwritable', message: /not a directory/ });
      assert.deepEqual(await listRuns(path), []);
    });
  });

  describe('restoreRun', () => {
    it('restores the trained document and its data settings, and preserves the description', async () => {
      const { trainAndSave, restoreCheckpoint, getStatus } = createProject();
      const trained = await trainAndSave(SMALL);
      const data = { ...DATA, validation: 0.3, ignore: ['sex'] };
      const later = await trainAndSave({
        version: 1,
        description: 'mine',
        data,
        training: { algorithm: 'sgd', epochs: 2 },
      });
      const { document, diagnostics, codes } = await restoreCheckpoint(later, 1);
      assert.deepEqual(document, { ...trained, description: 'mine' });
      assert.equal(await getStatus(document), 'trained');
      assert.deepEqual(codes, ['data-settings-restored']);
      assert.match(diagnostics[0].message, / "data.validation", "data.ignore"\.$/);
    });

    for (const [name, initialDocument] of Object.entries({
      inline: SMALL,
      external: LARGE,
      default: { version: 1, data: DATA, training: { epochs: 5 } },
    }))
      it(`scores the first checkpoint (${name}), from which training reproduces the run`, async () => {
        const { trainAndSave, restoreCheckpoint, directory } = createProject();
        const earlier = await trainAndSave(initialDocument, { stopAfter: 1 });
        const trained = await trainAndSave(
          { ...earlier, training: { ...initialDocument.training, seed: 7 } },
          { fresh: true },
        );
        const { document } = await restoreCheckpoint(trained, 2, 'first');
        const { metrics } = await evaluateInProcess(document, directory);
        assert.equal(document.fitted.bestEpoch, 0);
        assert.equal(document.fitted.scores.test.loss, metrics.test.loss);
        assert.ok(metrics.train.loss > trained.fitted.scores.train.loss);
        assert.deepEqual((await trainAndSave(document)).layers, trained.layers);
      });

    it('restores a resumed run’s first checkpoint as the document’s earlier weights', async () => {
      const { trainAndSave, restoreCheckpoint } = createProject();
      const initial = await trainAndSave(SMALL);
      const { document } = await restoreCheckpoint(await trainAndSave(initial), 2, 'first');
      assert.deepEqual(
        [document.layers, document.fitted.scores.test],
        [initial.layers, initial.fitted.scores.test],
      );
    });

    it('rewrites a deleted weights file under the document’s current name', async () => {
      const { trainAndSave, restoreCheckpoint, directory, path } = createProject();
      const trained = await trainAndSave(LARGE);
      const expected = await predictInProcess(trained, directory);
      rmSync(join(directory, trained.layers[0].weights));
      const renamed = join(directory, 'other.mlp.json');
      await moveHistory(path, renamed);
      assert.deepEqual(await listRuns(path), []);
      const { document } = await restoreCheckpoint(SMALL, 1, 'last', renamed);
      assert.equal(document.layers[0].weights, trained.layers[0].weights.replace('net', 'other'));
      assert.deepEqual(await predictInProcess(document, directory), expected);
    });

    it('restores data.file only if that file still exists', async () => {
      const { trainAndSave, restoreCheckpoint, directory, getStatus } = createProject({
        'other.csv': PENGUINS_CSV,
      });
      await trainAndSave(SMALL);
      const current = { ...SMALL, data: { ...DATA, file: 'other.csv' } };
      assert.equal((await restoreCheckpoint(current, 1)).document.data.file, 'penguins.csv');
      renameSync(join(directory, 'penguins.csv'), join(directory, 'other.csv'));
      const { document, codes } = await restoreCheckpoint(current, 1);
      assert.deepEqual([document.data.file, codes, await getStatus(document)], ['other.csv', [], 'trained']);
    });

    it('preserves the current rows of an inline table', async () => {
      const { trainAndSave, restoreCheckpoint } = createProject();
      const trained = await trainAndSave({ ...SMALL, data: XOR });
      const rows = [...XOR.rows, [2, 2, 0]];
      const { document, codes } = await restoreCheckpoint({ ...trained, data: { ...XOR, rows } }, 1);
      assert.deepEqual(document.data.rows, rows);
      assert.deepEqual(codes, ['stale']);
    });

    it('never marks scores as held out if they were not', async () => {
      const { trainAndSave, restoreCheckpoint, directory, path, getStatus } = createProject();
      const heldOutDocument = await trainAndSave(SMALL);
      await trainAndSave({ ...heldOutDocument, data: { ...DATA, seed: 2 } });
      assert.deepEqual(
        (await listRuns(path)).map(({ heldOut }) => heldOut),
        [false, true],
      );
      const isHeldOut = async (document) => (await evaluateInProcess(document, directory)).heldOut;
      for (const checkpointKind of ['first', 'last']) {
        const { document } = await restoreCheckpoint(heldOutDocument, 2, checkpointKind);
        assert.deepEqual([document.fitted.heldOut, await isHeldOut(document)], [false, false]);
      }

      writeFileSync(join(directory, 'penguins.csv'), PENGUINS_CSV.split('\n').slice(0, -40).join('\n'));
      const { document, codes } = await restoreCheckpoint(heldOutDocument, 1);
      assert.deepEqual([await getStatus(document), await isHeldOut(document)], ['stale', false]);
      assert.deepEqual(codes, ['stale']);
      assert.equal((await restoreCheckpoint(heldOutDocument, 1, 'first')).document.fitted.heldOut, false);
    });

    const examples = join(ROOT, 'examples');
    for (const name of ['backprop-by-hand', 'committee', 'gmdh', 'hebb', 'hopfield', 'least-squares', 'rbf'])
      it(`restores both checkpoints of a run of ${name}`, async () => {
        const tables = readdirSync(examples).filter((fileName) => fileName.endsWith('.csv'));
        const { trainAndSave, restoreCheckpoint, getStatus } = createProject(
          Object.fromEntries(tables.map((table) => [table, readFileSync(join(examples, table))])),
        );
        const example = parseDocument(readFileSync(join(examples, `${name}.mlp.json`), 'utf8'));
        const trained = await trainAndSave(example, { fresh: true, stopAfter: 2 });
        assert.deepEqual((await restoreCheckpoint(example, 1)).document, trained);
        assert.equal(await getStatus((await restoreCheckpoint(trained, 1, 'first')).document), 'trained');
      });
  });
});
