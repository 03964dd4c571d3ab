import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { trainModel } from '../../../src';
import { prepareNewDocument } from '../../../src/cli/new-document';
import { moveHistory, resetHistory } from '../../../src/run-history/history-index';
import { listRuns } from '../../../src/run-history/runs';
import { computeShortHash } from '../../../src/util/hash';
import { createTempDirectory } from '../../support/core';
import { XOR } from '../../support/networks';
import { getStoreDirectory, useTemporaryCache } from './temporary-cache';

const formatDocument = (seed, data = XOR) =>
  JSON.stringify({ version: 1, data, layers: [{}], training: { algorithm: 'sgd', epochs: 1, seed } });
const OTHER_TARGETS = { ...XOR, targets: [XOR.columns[0]] };

describe('the runs of the file at a path', () => {
  useTemporaryCache();
  let path, otherPath, trainedText;

  const readText = (documentPath = path) => readFileSync(documentPath, 'utf8');
  const train = (source = path, out = source) => trainModel(source, { out });
  const countRuns = async (documentPath = path) => (await listRuns(documentPath)).length;
  /** Writes a new file, as git and most editors do. The old file still exists, so its inode is not reused. */
  function replaceFile(text) {
    writeFileSync(`${path}.tmp`, text);
    renameSync(`${path}.tmp`, path);
  }

  beforeEach(async () => {
    const directory = createTempDirectory({
      'a.mlp.json': formatDocument(1),
      'b.mlp.json': formatDocument(2),
    });
    [path, otherPath] = ['a.mlp.json', 'b.mlp.json'].map((name) => join(directory, name));
    await train();
    trainedText = readText();
  });

  it('are retained if another program edits the file, or leaves a merge conflict', async () => {
    writeFileSync(path, formatDocument(3));
    assert.equal(await countRuns(), 1);
    for (const text of [
      trainedText.replace('{', '{"description": "edited",'),
      `<<<<<<< HEAD\n${trainedText}`,
    ]) {
      replaceFile(text);
      assert.equal(await countRuns(), 1);
    }
  });

  it('are retained if an earlier version is checked out', async () => {
    await train();
    for (const text of [trainedText, formatDocument(1)]) {
      replaceFile(text);
      assert.equal(await countRuns(), 2);
    }
  });

  it('are not inherited by another network, and return with the deleted one', async () => {
    replaceFile(formatDocument(2));
    assert.equal(await countRuns(), 0);
    await train();
    await train();
    assert.deepEqual(
      (await listRuns(path)).map(({ number }) => number),
      [2, 1],
    );
    const secondText = readText();
    replaceFile(trainedText);
    assert.equal(await countRuns(), 1);
    replaceFile(secondText);
    assert.equal(await countRuns(), 2);
  });

  it('are not inherited by other weights or targets that overwrite the file in place', async () => {
    await train(otherPath);
    for (const text of [readText(otherPath), formatDocument(1, OTHER_TARGETS)]) {
      writeFileSync(path, text);
      assert.equal(await countRuns(), 0);
    }
  });

  it('are not inherited by a new document with the text that the deleted one began with', async () => {
    rmSync(path);
    await (await prepareNewDocument(path)).saveText(formatDocument(1));
    assert.equal(await countRuns(), 0);
  });

  it('accumulate in an output file only from the same source, and until it is deleted', async () => {
    for (const expectedCount of [1, 2]) {
      await train(otherPath, path);
      assert.equal(await countRuns(), expectedCount);
    }
    rmSync(path);
    await train(otherPath, path);
    assert.equal(await countRuns(), 1);
  });

  it('are exchanged by a move that overwrites, and by undoing it', async () => {
    await train(otherPath);
    await train(otherPath);
    renameSync(otherPath, path);
    await moveHistory(otherPath, path);
    assert.equal(await countRuns(), 2);
    renameSync(path, otherPath);
    await moveHistory(path, otherPath);
    writeFileSync(path, trainedText);
    assert.deepEqual([await countRuns(), await countRuns(otherPath)], [1, 2]);
  });

  it('return with a file that another program has moved away', async () => {
    renameSync(path, otherPath);
    renameSync(otherPath, path);
    await moveHistory(otherPath, path);
    assert.equal(await countRuns(), 1);
  });

  describe('without an index, as a release stored them', () => {
    beforeEach(() => {
      for (const name of readdirSync(getStoreDirectory())) {
        const entryPath = join(getStoreDirectory(), name);
        if (name.endsWith('.index')) rmSync(entryPath);
        else renameSync(entryPath, join(getStoreDirectory(), name.replace(/^\w+/, computeShortHash(path))));
      }
    });

    it('belong to a file with the same targets, and follow a move', async () => {
      replaceFile(formatDocument(3));
      renameSync(path, otherPath);
      await moveHistory(path, otherPath);
      replaceFile(formatDocument(3));
      assert.deepEqual([await countRuns(), await countRuns(otherPath)], [0, 1]);
    });

    it('are not inherited by a new document, and return with the deleted one', async () => {
      replaceFile(formatDocument(3));
      await resetHistory(path);
      assert.equal(await countRuns(), 0);
      replaceFile(trainedText);
      assert.equal(await countRuns(), 1);
    });
  });
});
