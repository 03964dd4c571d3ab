import assert from 'node:assert/strict';
import { build } from 'esbuild';
import { ROOT } from '../../support/core';

describe('the extension host bundle', () => {
  it('contains neither zod nor the engine, training or layer code', async () => {
    const { metafile } = await build({
      absWorkingDir: ROOT,
      entryPoints: ['src/extension/studio.ts'],
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      external: ['vscode'],
      metafile: true,
      write: false,
    });
    const paths = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
    assert.ok(paths.includes('src/worker/client.ts'));
    assert.deepEqual(
      paths.filter((path) => /node_modules\/zod\/|^src\/(?:engine|ir|training|model\/layers)\//.test(path)),
      [],
    );
  });
});
