import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { createDiskAccessor } from '../../../src/model/disk-file-accessor';
import { evictUnusedWeights } from '../../../src/model/weight-file-cache';
import { validateDocument } from '../../../src/training/validate';
import {
  assertFails,
  DOCUMENT_NAME,
  EXTERNAL_WEIGHTS_DOCUMENT,
  INLINE_WEIGHTS_DOCUMENT,
  readDirectoryFiles,
  runCli,
} from '../../support/cli';
import { createTempDirectory, createTestContext, trainInProcess } from '../../support/core';
import { createTestDocument } from '../../support/networks';

const WEIGHTS_FILE_NAME = 'net.0123456789abcdef.safetensors';
const createDocumentWithWeights = (weights) => ({ ...INLINE_WEIGHTS_DOCUMENT, layers: [{ weights }] });

describe('an untrusted document', () => {
  it('is rejected without blocking if its table or weights file is a directory, a FIFO or a device', () => {
    const specialFileFactories = [
      (path) => fs.mkdirSync(path),
      (path) => execFileSync('mkfifo', [path]),
      (path) => fs.symlinkSync('/dev/null', path),
    ];
    for (const createSpecialFile of specialFileFactories) {
      const table = createTestDocument({ file: WEIGHTS_FILE_NAME, targets: ['y'] });
      const directory = createTempDirectory({
        'table.mlp.json': table,
        'weights.mlp.json': createDocumentWithWeights(WEIGHTS_FILE_NAME),
      });
      createSpecialFile(join(directory, WEIGHTS_FILE_NAME));
      assertFails(
        runCli(directory, ['check', 'table.mlp.json']),
        2,
        /data.file: Cannot read .*: it is not a file/,
      );
      assertFails(
        runCli(directory, ['check', 'weights.mlp.json']),
        2,
        /weights: Cannot read .*: it is not a file/,
      );
    }
  });

  it('is rejected if its weights file exceeds the size limit', async () => {
    const directory = createTempDirectory({ [WEIGHTS_FILE_NAME]: '' });
    fs.truncateSync(join(directory, WEIGHTS_FILE_NAME), 2 ** 28 + 1);
    await assert.rejects(
      validateDocument(createDocumentWithWeights(WEIGHTS_FILE_NAME), createTestContext(directory)),
      { code: 'limit-exceeded', path: ['layers', 0, 'weights'], message: /256 MB/ },
    );
  });

  it('replaces a symlink at its weights path instead of following it, and does not block on a sibling FIFO', async () => {
    const name = (await trainInProcess(EXTERNAL_WEIGHTS_DOCUMENT, { directory: createTempDirectory() }))
      .document.layers[0].weights;
    const outsideDirectory = createTempDirectory({ target: 'original' });
    const [directory, cacheDirectory] = [
      createTempDirectory({ [DOCUMENT_NAME]: EXTERNAL_WEIGHTS_DOCUMENT }),
      createTempDirectory(),
    ];
    for (const linkName of [name, WEIGHTS_FILE_NAME])
      fs.symlinkSync(join(outsideDirectory, 'target'), join(directory, linkName));
    execFileSync('mkfifo', [join(directory, 'pipe.mlp.json')]);
    assert.equal(
      runCli(directory, ['train', DOCUMENT_NAME], {
        env: { XDG_CACHE_HOME: cacheDirectory, HOME: cacheDirectory },
      }).status,
      0,
    );
    assert.ok(fs.lstatSync(join(directory, name)).isFile());
    assert.deepEqual(readDirectoryFiles(outsideDirectory), { target: Buffer.from('original') });
    // The cache holds the saved run, but the symlink must not be evicted to it.
    assert.ok(
      fs.readdirSync(cacheDirectory, { recursive: true }).every((path) => !path.includes(WEIGHTS_FILE_NAME)),
    );
  });
});

describe('a disk accessor with allowedRoots', () => {
  let parentDirectory;
  let allowedRoots;
  beforeEach(() => {
    parentDirectory = createTempDirectory({
      'secret.csv': 'a',
      'work-sibling/t.csv': 'a',
      'work/..t.csv': 'a',
      'work/in/t.csv': 'a',
    });
    // The workspace is itself opened through a link.
    fs.symlinkSync('work', join(parentDirectory, 'alias'));
    allowedRoots = [join(parentDirectory, 'alias')];
  });
  const createSymlink = (target, name) => fs.symlinkSync(target, join(parentDirectory, 'work', name));
  const createRestrictedAccessor = () =>
    createDiskAccessor(join(parentDirectory, 'alias', DOCUMENT_NAME), { allowedRoots });
  const OUTSIDE_ERROR = { code: 'outside-workspace' };

  it('rejects every path outside the roots, whether or not it exists', async () => {
    createSymlink('../secret.csv', 'link.csv');
    createSymlink('../absent.csv', 'dangling.csv');
    createSymlink('..', 'up');
    createSymlink('../secret.csv', WEIGHTS_FILE_NAME);
    for (const path of [
      ...[
        '..\\secret.csv',
        'in/../../secret.csv',
        '../work-sibling/t.csv',
        join(parentDirectory, 'secret.csv'),
      ],
      ...['link.csv', 'dangling.csv', 'up/secret.csv', 'up/absent.csv'],
    ])
      await assert.rejects(createRestrictedAccessor().open(path), OUTSIDE_ERROR, path);
    await assert.rejects(createRestrictedAccessor().readWeights(WEIGHTS_FILE_NAME), OUTSIDE_ERROR);
  });

  it('reads paths inside the roots, and reports unreadable ones', async () => {
    createSymlink('in/t.csv', 'link.csv');
    createSymlink('loop.csv', 'loop.csv');
    for (const path of ['..t.csv', 'link.csv', 'in\\..\\in\\t.csv'])
      assert.equal((await createRestrictedAccessor().open(path)).size, 1);
    await assert.rejects(createRestrictedAccessor().open('absent.csv'), {
      code: 'file-unreadable',
      message: /no such file/,
    });
    await assert.rejects(createRestrictedAccessor().open('loop.csv'), {
      code: 'file-unreadable',
      message: /too many symbolic links/,
    });
    assert.equal(await createRestrictedAccessor().readWeights(WEIGHTS_FILE_NAME), undefined);
  });

  it('does not write weights beside a document whose symlink target is outside the roots', async () => {
    createSymlink('../secret.csv', DOCUMENT_NAME);
    await assert.rejects(
      createRestrictedAccessor().writeWeights(WEIGHTS_FILE_NAME, new Uint8Array(1)),
      OUTSIDE_ERROR,
    );
  });

  it('does not follow outside symlinks when searching for references to a weights file', async () => {
    const weights = join(parentDirectory, 'work', WEIGHTS_FILE_NAME);
    fs.writeFileSync(weights, '');
    fs.writeFileSync(join(parentDirectory, 'secret.csv'), WEIGHTS_FILE_NAME);
    createSymlink('../secret.csv', 'other.mlp.json');
    await evictUnusedWeights(join(parentDirectory, 'alias', DOCUMENT_NAME));
    assert.ok(fs.existsSync(weights));
    await evictUnusedWeights(join(parentDirectory, 'alias', DOCUMENT_NAME), [], { allowedRoots });
    assert.ok(!fs.existsSync(weights));
  });
});
