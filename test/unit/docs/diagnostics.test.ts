import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/core';

const CODES_PATH = 'src/util/diagnostic-codes.ts';
const readText = (path) => readFileSync(join(ROOT, path), 'utf8');

describe('the diagnostic codes', () => {
  const codes = readText(CODES_PATH).match(/(?<=\| ')[a-z-]+/g);

  it('are those that the manual lists', () => {
    const firstCells = readText('docs/diagnostics.md').match(/^\| `[^|]+/gm);
    assert.deepEqual(firstCells.join().match(/(?<=`)[a-z-]+(?=`)/g), codes);
  });

  it('are all in use', () => {
    const source = globSync('{src,webview}/**/*.{ts,tsx}', { cwd: ROOT, exclude: [CODES_PATH] })
      .map(readText)
      .join();
    assert.deepEqual(
      codes.filter((code) => !source.includes(`'${code}'`)),
      [],
    );
  });
});
