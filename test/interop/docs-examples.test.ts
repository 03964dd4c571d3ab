// Runs the code samples in docs/export.md against real exports.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureInteropPython, ROOT } from '../../scripts/tools';
import { DOCUMENT_NAME, runCliSuccessfully } from '../support/cli';
import { createTempDirectory } from '../support/core';
import { PENGUINS_DOCUMENT, readCodeBlocks, readExample } from '../support/documentation';

/** The input row that the code samples use. */
const ROW = {
  island: 'Dream',
  bill_length_mm: 46,
  bill_depth_mm: 18,
  flipper_length_mm: 195,
  body_mass_g: 3700,
  sex: null,
};

describe('the code samples in docs/export.md', () => {
  const directory = createTempDirectory({
    'penguins.csv': readExample('penguins.csv'),
    'bird.csv': `${Object.keys(ROW)}\n${Object.values(ROW)}\n`,
    [DOCUMENT_NAME]: { ...PENGUINS_DOCUMENT, training: { epochs: 20 } },
  });
  const runProgram = (program, ...args) =>
    execFileSync(program, args, { cwd: directory, encoding: 'utf8' }).trim();
  const writeFixture = (name, text) => writeFileSync(join(directory, name), text);
  const exportModel = (format, name) =>
    runCliSuccessfully(directory, 'export', DOCUMENT_NAME, '--to', format, '--out', name);
  function readSnippet(language) {
    const blocks = readCodeBlocks('docs/export.md', language);
    assert.equal(blocks.length, 1);
    return blocks[0];
  }
  let label;

  before(() => {
    runCliSuccessfully(directory, 'train', DOCUMENT_NAME);
    [label] = JSON.parse(
      runCliSuccessfully(directory, 'predict', DOCUMENT_NAME, 'bird.csv', '--json'),
    ).predictions;
  });

  it('the TypeScript sample predicts the same label as the CLI', () => {
    exportModel('typescript', 'penguins.ts');
    writeFixture('main.ts', `${readSnippet('ts')}console.log(label, probabilities.length);`);
    assert.equal(
      runProgram(process.execPath, join(ROOT, 'node_modules/tsx/dist/cli.mjs'), 'main.ts'),
      `${label} 3`,
    );
  });

  it('the C sample predicts the same label as the CLI', () => {
    exportModel('c', 'penguins.h');
    const [include, ...body] = readSnippet('c').split('\n');
    writeFixture(
      'main.c',
      `#include <stdio.h>\n${include}\nint main(void) {${body.join('\n')}puts(label);}\n`,
    );
    runProgram('cc', '-std=c99', '-Wall', '-Werror', 'main.c', '-o', 'main', '-lm');
    assert.equal(runProgram(join(directory, 'main')), label);
  });

  it('the Python sample predicts the same label as the CLI', () => {
    exportModel('pytorch', 'penguins.py');
    const rows = JSON.stringify([ROW]).replace('null', 'None');
    writeFixture('main.py', `rows = ${rows}\n${readSnippet('python')}print(*labels, *logits.shape)`);
    assert.equal(runProgram(ensureInteropPython(), 'main.py'), `${label} 1 3`);
  });
});
