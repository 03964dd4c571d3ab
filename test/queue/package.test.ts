import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listFiles, PackageManager } from '@vscode/vsce';
import { ROOT } from '../support/core';

const containsQueueCode = (path) => /bullmq|ioredis/i.test(readFileSync(path, 'latin1'));

describe('the queue bundle', () => {
  it('is excluded from the .vsix', async () => {
    const files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
    const scripts = files.filter((file) => /\.[cm]?js$/.test(file));
    assert.ok(scripts.includes('dist/trainer.js') && containsQueueCode(join(ROOT, 'dist/queue.js')));
    assert.deepEqual(
      scripts.filter((file) => containsQueueCode(join(ROOT, file))),
      [],
    );
  });

  it('is not imported statically by the CLI', () => {
    const importedPaths = new Set([join(ROOT, 'dist/cli.js')]);
    for (const path of importedPaths)
      for (const [, name] of readFileSync(path, 'utf8').matchAll(/(?:from|import) ?"(\.[^"]+\.js)"/g))
        importedPaths.add(join(dirname(path), name));
    assert.ok(importedPaths.size > 1);
    assert.deepEqual([...importedPaths].filter(containsQueueCode), []);
  });
});
