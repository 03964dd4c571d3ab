// Runs the core on documents and files in a test's temporary directory.

import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT } from '../../scripts/tools';
import { loadModel } from '../../src';
import { parseDocument } from '../../src/document/parse';
import { serializeDocument } from '../../src/document/serialize';
import { createDiskAccessor } from '../../src/model/disk-file-accessor';
import { trainDocument, TrainingRun } from '../../src/training/train';
import { DiagnosticCollector } from '../../src/util/diagnostics';

export { ROOT };

const tempRoot = mkdtempSync(join(tmpdir(), 'mlp-test-'));
process.on('exit', () => rmSync(tempRoot, { recursive: true, force: true }));
process.env.XDG_CACHE_HOME = join(tempRoot, 'cache');
// Child processes share V8's code cache, which shortens each start of the CLI.
process.env.NODE_COMPILE_CACHE = join(tempRoot, 'compile-cache');

/** Creates a temporary directory with `files`, a map from path to contents. An object is written as JSON. */
export function createTempDirectory(files = {}) {
  const directory = mkdtempSync(join(tempRoot, 'földer '));
  for (const [name, contents] of Object.entries(files)) {
    const isRaw = typeof contents === 'string' || contents instanceof Uint8Array;
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), isRaw ? contents : JSON.stringify(contents));
  }
  return directory;
}

export function createTestContext(directory = tempRoot) {
  return {
    fileAccessor: createDiskAccessor(join(directory, 'net.mlp.json')),
    diagnostics: new DiagnosticCollector(),
  };
}

export const createTestThreadOptions = (threadCount) => ({
  count: threadCount,
  scriptPath: join(ROOT, 'dist/thread.js'),
});

export const roundTripDocument = (document) => parseDocument(serializeDocument('', document));

export function startRun(document, { directory = tempRoot, fresh = false, threadCount = 1 } = {}) {
  return TrainingRun.start(roundTripDocument(document), createTestContext(directory), {
    fromScratch: fresh,
    threads: createTestThreadOptions(threadCount),
    forceThreads: true,
  });
}

/** Returns the trained document as it would read back from disk. */
export async function trainInProcess(document, options = {}) {
  const { directory = tempRoot, fresh = false, threadCount = 1, stopAfter } = options;
  const stop = new AbortController();
  let run;
  const { changes, report } = await trainDocument(roundTripDocument(document), createTestContext(directory), {
    fromScratch: fresh,
    threads: createTestThreadOptions(threadCount),
    forceThreads: true,
    stopSignal: stop.signal,
    getEpochLimit: () => stopAfter ?? Infinity,
    onStart: (startedRun) => (run = startedRun),
    onProgress: (_, isThrottled) => isThrottled && stop.abort(),
  });
  return { document: roundTripDocument({ ...document, ...changes }), report, run };
}

export const loadInProcess = (document, directory = tempRoot) => loadModel(document, { directory });

/** @param dataPath Relative to `directory`, here and in the next two functions. */
export const computePredictions = async (document, directory = tempRoot, dataPath?, options?) =>
  (await loadInProcess(document, directory)).computePredictions(
    dataPath && join(directory, dataPath),
    options,
  );

export const predictInProcess = async (document, directory = tempRoot, dataPath?, options?) =>
  (await loadInProcess(document, directory)).predict(dataPath && join(directory, dataPath), options);

export const evaluateInProcess = async (document, directory = tempRoot, dataPath?) =>
  (await loadInProcess(document, directory)).evaluate(dataPath && join(directory, dataPath));

/** Compares numbers or nested arrays. `tolerance` is relative above a magnitude of 1, and absolute below. */
export function assertClose(actual, expected, tolerance, path = 'value') {
  if (Array.isArray(expected)) {
    assert.equal(actual.length, expected.length, `${path}: length`);
    expected.forEach((element, index) => assertClose(actual[index], element, tolerance, `${path}[${index}]`));
  } else if (expected === null) {
    assert.equal(actual, null, path);
  } else {
    assert.equal(typeof actual, 'number', path);
    assert.ok(
      Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected)),
      `${path}: ${actual} is not ${expected}`,
    );
  }
}

export const toCsvText = (rows, delimiter = ',') => rows.map((row) => `${row.join(delimiter)}\n`).join('');
export const createArray = (length, createElement) =>
  Array.from({ length }, (_, index) => createElement(index));
export const getNoticeText = ({ diagnostics }) =>
  (diagnostics.all ?? diagnostics).map(({ message }) => message).join('\n');
