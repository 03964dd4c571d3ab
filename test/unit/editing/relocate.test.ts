import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  applyMoves,
  computeTablePathsEdit,
  invertMoves,
  relocateDataSpec,
  relocateTablePath,
  resolveTableAlias,
} from '../../../src/editing/relocate';
import { copyWeightFiles } from '../../../src/editing/relocate-weights';
import { createTempDirectory } from '../../support/core';

describe('relocating a document', () => {
  const directory = createTempDirectory({
    'a/unmoved.csv': 'x',
    'a/both.csv': 'x',
    'b/both.csv': 'y',
    'b/tables/moved.csv': 'x',
    'a/w.safetensors': 'original',
    'b/w.safetensors': 'another',
  });
  const createMove = (from, to) => ({ from: join(directory, from), to: join(directory, to) });
  const documentMove = createMove('a/net.mlp.json', 'b/net.mlp.json');
  const relocatePaths = (data, moves, move = documentMove) =>
    relocateDataSpec(data, (path) => relocateTablePath(path, move, moves, undefined));

  it('rewrites table paths, whether or not the tables moved too', async () => {
    const data = { file: 'both.csv', validation: 'moved.csv', test: 'unmoved.csv' };
    assert.deepEqual(
      await relocatePaths(data, [documentMove, createMove('a/moved.csv', 'b/tables/moved.csv')]),
      {
        file: '../a/both.csv',
        validation: 'tables/moved.csv',
        test: '../a/unmoved.csv',
      },
    );
  });

  it('does not change an absolute path, a fraction, or the path of a missing table', async () => {
    const data = { file: join(directory, 'a/unmoved.csv'), validation: 0.2, test: 'tables/moved.csv' };
    assert.deepEqual(await relocatePaths(data, [documentMove]), {});
  });

  it('follows a moved table or directory in any spelling of its path', async () => {
    const unmoved = createMove('a/net.mlp.json', 'a/net.mlp.json');
    const data = { file: '.\\old\\moved.csv', validation: join(directory, 'a/old/moved.csv'), test: 'old' };
    assert.deepEqual(await relocatePaths(data, [createMove('a/old', 'b/tables')], unmoved), {
      file: '../b/tables/moved.csv',
      validation: join(directory, 'b/tables/moved.csv'),
      test: '../b/tables',
    });
    assert.deepEqual(
      await relocatePaths({ file: 'both.csv' }, [createMove('a/both', 'b/both')], unmoved),
      {},
    );
  });

  it('applies moves in order, and inverts them', () => {
    const moves = [createMove('a/x', 'a/y'), createMove('a', 'b')];
    const { from, to } = createMove('a/x', 'b/y');
    assert.deepEqual([applyMoves(from, moves), applyMoves(to, invertMoves(moves))], [to, from]);
  });

  it('edits only the table paths, also in an invalid document', async () => {
    const text =
      '\ufeff{"description": "t", "data": {"test": "t",\r\n "validation": 0.2, "file":"t"}, "layers": [';
    const { offset, length, content } = await computeTablePathsEdit(text, async () => 'u"');
    assert.equal(
      text.slice(0, offset) + content + text.slice(offset + length),
      text.replace('"test": "t"', '"test": "u\\""').replace('"file":"t"', '"file":"u\\""'),
    );
    assert.equal(await computeTablePathsEdit(text, async () => undefined), undefined);
  });

  it('resolves an alias only if no file has its path', async () => {
    const aliases = new Map(['old.csv', 'both.csv'].map((path) => [path, join(directory, 'a/unmoved.csv')]));
    const resolveAlias = (path) => resolveTableAlias(path, documentMove.to, aliases, undefined);
    assert.deepEqual(await Promise.all(['old.csv', 'both.csv', 'other.csv'].map(resolveAlias)), [
      '../a/unmoved.csv',
      undefined,
      undefined,
    ]);
  });

  it('retains a path in a copy if it resolves from the new directory', async () => {
    assert.deepEqual(await relocatePaths({ file: 'both.csv', test: 'unmoved.csv' }, []), {
      test: '../a/unmoved.csv',
    });
  });

  it('throws instead of overwriting a different weights file of the same name', async () => {
    await assert.rejects(copyWeightFiles(['w.safetensors'], documentMove, undefined), {
      code: 'file-exists',
      message: /w\.safetensors/,
    });
    assert.equal(readFileSync(join(directory, 'b/w.safetensors'), 'utf8'), 'another');
  });
});
