// Installs the packed tarball into an empty project, and uses it as that project would.

import assert from 'node:assert/strict';
import { execSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory, ROOT } from '../../support/core';

/** The first TypeScript example of the manual. */
const [, EXAMPLE] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'));

const THREADED_SCRIPT = `
  import { crossValidateModel, trainModel, tuneModel } from 'mlp-studio';
  const data = { generate: { name: 'moons', rows: 60 }, targets: ['class'] };
  const document = { version: 1, data, layers: [{ units: 200 }, { units: 200 }, {}], training: { epochs: 2 }, search: { epochs: 2 } };
  await trainModel(document, { threads: 2 });
  await tuneModel(document, { trials: 2, threads: 2 });
  await crossValidateModel(document, { folds: 2, threads: 2 });
  const endless = { ...document, training: { epochs: 1e9 } };
  await trainModel(endless, { threads: 2, signal: AbortSignal.timeout(200) }).catch(() => {});
  await crossValidateModel(endless, { threads: 2, signal: AbortSignal.timeout(200) }).catch(() => {});
  process.exitCode = process.report.getReport().workers.length;`;

describe('the installed package', function () {
  this.timeout(120_000);
  let directory;
  const runNode = (...args) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: directory,
      encoding: 'utf8',
      timeout: 60_000,
    });
    return { status, stdout, stderr };
  };

  before(() => {
    directory = createTempDirectory({
      'package.json': { type: 'module' },
      'example.ts': EXAMPLE,
      'misuse.ts': `import { trainModel } from 'mlp-studio';\nawait trainModel({ version: 1, data: { target: 'y' } });\n`,
    });
    // Packing must run the build script. Here that script copies dist/, which `npm test` has just built.
    const copy = createTempDirectory({
      'esbuild.js': `import { cpSync } from 'node:fs';
        cpSync(${JSON.stringify(join(ROOT, 'dist'))}, 'dist', { recursive: true });`,
    });
    for (const name of ['package.json', '.npmignore']) cpSync(join(ROOT, name), join(copy, name));
    const tarball = execSync(`npm pack --silent "${copy}"`, { cwd: directory, encoding: 'utf8' }).trim();
    execSync(`npm install --silent --offline --no-audit ${tarball}`, { cwd: directory });
  });

  it('runs the example of the manual in plain Node', () => {
    assert.deepEqual(runNode('example.ts'), { status: 0, stdout: "[ 'inside', 'outside' ]\n", stderr: '' });
  });

  it('type-checks under strict, and rejects a misspelled key', () => {
    const compiler = join(ROOT, 'node_modules/@typescript/native/bin/tsc');
    for (const module of ['nodenext', 'preserve']) {
      const { stdout } = runNode(
        compiler,
        '--strict',
        '--noEmit',
        '--module',
        module,
        'example.ts',
        'misuse.ts',
      );
      assert.match(stdout, /^misuse\.ts\(2,\d+\): error [^\n]*'target'[^\n]*\n$/);
    }
  });

  it('prints nothing and leaves no thread running, also after an abort', () => {
    assert.deepEqual(runNode('--input-type=module', '--eval', THREADED_SCRIPT), {
      status: 0,
      stdout: '',
      stderr: '',
    });
  });

  it('provides the mlp command', () => {
    runNode('example.ts');
    const { stdout } = runNode(
      'node_modules/.bin/mlp',
      'export',
      'circle.mlp.json',
      '--to',
      'c',
      '--out',
      'circle.h',
      '--json',
    );
    assert.deepEqual(JSON.parse(stdout).files, ['circle.h']);
  });

  it('loads with require', () => {
    assert.equal(runNode('--print', 'typeof require("mlp-studio").loadModel').stdout, 'function\n');
  });
});
