import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listRuns, restoreRun } from '../../../src/run-history/runs';
import { createTempDirectory, createTestContext } from '../../support/core';
import {
  assertMatchesFrozen,
  copyFrozenDirectory,
  FROZEN_DIRECTORY,
  readFrozenJson,
  runJsonCommands,
  TOLERANCES,
} from './fixtures';

const HISTORY_DIRECTORY = join(FROZEN_DIRECTORY, 'run-history');

/** Copies the frozen runs of `name` into the cache, under the key that a release derives from `documentPath`. */
function installRuns(name, documentPath) {
  const pathHash = createHash('sha256').update(documentPath).digest('hex').slice(0, 16);
  for (const id of readdirSync(join(HISTORY_DIRECTORY, name))) {
    const entryDirectory = join(process.env.XDG_CACHE_HOME, 'mlp-studio/runs', `${pathHash}-${id}`);
    cpSync(join(HISTORY_DIRECTORY, name, id), entryDirectory, { recursive: true });
  }
}

// The cache directory follows XDG_CACHE_HOME only on Linux.
(process.platform === 'linux' ? describe : describe.skip)('run history saved by a release', function () {
  this.timeout(120_000);
  const originalCacheHome = process.env.XDG_CACHE_HOME;
  after(() => (process.env.XDG_CACHE_HOME = originalCacheHome));

  for (const expected of readFrozenJson('run-history/expected.json')) {
    describe(expected.name, () => {
      const file = `${expected.name}.mlp.json`;
      let directory, documentPath;

      beforeEach(() => {
        process.env.XDG_CACHE_HOME = createTempDirectory();
        directory = copyFrozenDirectory();
        documentPath = join(directory, file);
        installRuns(expected.name, documentPath);
      });

      it('lists the same runs', async () => {
        assertMatchesFrozen(await listRuns(documentPath), expected.runs, 0, 'runs');
      });

      it('restores each checkpoint with the same predictions, status and diff', async () => {
        const text = readFileSync(documentPath, 'utf8');
        const commands = [];
        for (const { id, checkpoint } of expected.checkpoints) {
          const restoredFile = `${id}.${checkpoint}.mlp.json`;
          const restored = await restoreRun(
            documentPath,
            { text, id, checkpointKind: checkpoint },
            createTestContext(directory),
          );
          writeFileSync(join(directory, restoredFile), restored.text);
          commands.push({
            predict: ['predict', restoredFile, expected.table],
            check: ['check', restoredFile],
            diff: ['diff', restoredFile, file],
          });
        }
        const getOutput = runJsonCommands(directory, commands.flatMap(Object.values));
        expected.checkpoints.forEach((checkpoint, index) => {
          for (const [command, args] of Object.entries(commands[index]))
            assertMatchesFrozen(getOutput(args), checkpoint[command], TOLERANCES.f32, args.join(' '));
        });
      });

      it('adds a new run that is comparable with the frozen runs', async () => {
        runJsonCommands(directory, [['train', file, '--fresh']]);
        const [newRun, ...frozenRuns] = await listRuns(documentPath);
        const firstRun = frozenRuns.at(-1);
        assert.equal(frozenRuns.length, expected.runs.length);
        assert.equal(newRun.number, expected.runs.length + 1);
        // The run list compares scores only between runs with equal `fingerprint.rows`.
        assert.equal(newRun.fingerprint.rows, firstRun.fingerprint.rows);
        assert.deepEqual(newRun.settings, firstRun.settings);
        assertMatchesFrozen(newRun.scores, firstRun.scores, TOLERANCES.f32, 'scores');
      });
    });
  }
});
