import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { ROOT, VSIX_PATH } from '../../scripts/tools';

const listPackages = (notices) => [...notices.matchAll(/^={80}\n\n(\S+) \d/gm)].map(([, name]) => name);

describe('the .vsix', () => {
  let files, notices;
  before(() => {
    files = unzipSync(readFileSync(VSIX_PATH));
    notices = strFromU8(files['extension/THIRD-PARTY-NOTICES.txt']);
  });

  it('contains the manifest’s icon, a 256 × 256 PNG', () => {
    const { icon } = JSON.parse(strFromU8(files['extension/package.json']));
    const png = Buffer.from(files[`extension/${icon}`]);
    assert.deepEqual(
      [png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)],
      ['PNG', 256, 256],
    );
  });

  it('bundles zod neither in the webview nor in the extension host', () => {
    for (const name of ['webview.js', 'studio.cjs'])
      assert.ok(!strFromU8(files[`extension/dist/${name}`]).includes('ZodError'), name);
  });

  it('contains the notices of direct and transitive dependencies, fonts and data', () => {
    for (const name of [
      'zod',
      'cytoscape',
      'chardetng-wasm',
      '@bufbuild/protobuf',
      'katex',
      '@vscode/codicons',
    ])
      assert.ok(listPackages(notices).includes(name), name);
    for (const phrase of ['Cytoscape Consortium', 'Attribution 4.0', 'SIL Open Font License', 'penguins.csv'])
      assert.ok(notices.includes(phrase), phrase);
  });

  it('omits the notices of the CLI’s dependencies, which the npm package contains', () => {
    const npmPackages = listPackages(readFileSync(join(ROOT, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8'));
    for (const name of ['commander', 'bullmq', 'ioredis'])
      assert.deepEqual(
        [listPackages(notices).includes(name), npmPackages.includes(name)],
        [false, true],
        name,
      );
    assert.ok(listPackages(notices).every((name) => npmPackages.includes(name)));
  });
});
