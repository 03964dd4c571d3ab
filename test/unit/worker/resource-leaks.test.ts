import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../../support/core';

/** One leaked WebAssembly runtime would reserve more than this: 4 GB and its guard pages. */
const MAX_ADDRESS_SPACE_GROWTH = 2 ** 32;
/** Compiled code accounts for about 1 MB. The weights of 90 runs would be over 6 MB. */
const MAX_HEAP_GROWTH = 3 * 2 ** 20;

// The thread count and address space are read from /proc, which only Linux has.
(process.platform === 'linux' ? describe : describe.skip)('100 runs that finish, stop or diverge', () => {
  for (const threadCount of ['1', '2']) {
    it(`leak no threads, memory or address space with a thread count of ${threadCount}`, () => {
      const script = join(ROOT, 'test/support/hundred-runs.ts');
      const output = execFileSync(process.execPath, ['--expose-gc', '--import', 'tsx', script, threadCount], {
        cwd: ROOT,
        encoding: 'utf8',
        timeout: 200_000,
      });
      const [after10Runs, after100Runs] = JSON.parse(output);
      assert.ok(after100Runs.threads <= after10Runs.threads, output);
      assert.ok(after100Runs.addressSpace - after10Runs.addressSpace < MAX_ADDRESS_SPACE_GROWTH, output);
      assert.ok(after100Runs.bytes - after10Runs.bytes < MAX_HEAP_GROWTH, output);
    }).timeout(240_000);
  }
});
