import assert from 'node:assert/strict';
import { copyFrozenDirectory, readFrozenJson, runJsonCommands } from './fixtures';
import { listKeyPaths } from './json-structure';

const { files, cases } = readFrozenJson('json-output.json');

describe('--json output of release 0.1.0', () => {
  let getOutput;
  before(function () {
    this.timeout(120_000);
    getOutput = runJsonCommands(
      copyFrozenDirectory(files),
      cases.map(({ args }) => args),
    );
  });

  for (const { args, keyPaths } of cases) {
    it(`keeps every key path, type and enum value of mlp ${args.join(' ')}`, () => {
      const actual = new Set(listKeyPaths(getOutput(args)));
      assert.deepEqual(
        keyPaths.filter((keyPath) => !actual.has(keyPath)),
        [],
      );
    });
  }
});
