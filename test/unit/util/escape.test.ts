import assert from 'node:assert/strict';
import Papa from 'papaparse';
import { exportNetwork } from '../../../src/export';
import { DOCUMENT_NAME, INLINE_WEIGHTS_DOCUMENT, runCli, runCliSuccessfully } from '../../support/cli';
import {
  computePredictions,
  createArray,
  createTempDirectory,
  createTestContext,
  loadInProcess,
  trainInProcess,
} from '../../support/core';
import { createTestDocument } from '../../support/networks';

describe('escaping of user text', () => {
  const CONTROL_CHARACTERS = '\x1b[2J\x07\x9b\x7f\u202e\u2028';
  const hasControlCharacters = (text) =>
    [...CONTROL_CHARACTERS.replace('[2J', '')].some((character) => text.includes(character));
  const LABELS = [`=1+1${CONTROL_CHARACTERS}x`, '@SUM(A1)', '+cmd', '-2+3', '<script>'];
  const [COLUMN, TARGET] = [`=A1${CONTROL_CHARACTERS}x`, `@to${CONTROL_CHARACTERS}x`];
  let directory;
  let document;
  before(async () => {
    const rows = createArray(60, (row) => [row === 0 ? null : row % 7, LABELS[row % 3], LABELS[row % 5]]);
    const data = { columns: [COLUMN, 'kind', TARGET], rows, targets: [TARGET] };
    const layers = [{ name: `<a>${CONTROL_CHARACTERS}`, units: 2 }, {}];
    ({ document } = await trainInProcess({
      ...createTestDocument(data, layers, { epochs: 1 }),
      description: CONTROL_CHARACTERS,
    }));
    directory = createTempDirectory({
      [DOCUMENT_NAME]: document,
      [`${CONTROL_CHARACTERS}.mlp.json`]: INLINE_WEIGHTS_DOCUMENT,
    });
  });

  it('replaces control characters on the terminal, and escapes them losslessly in JSON', () => {
    for (const args of [
      ['evaluate', DOCUMENT_NAME],
      ['trace', DOCUMENT_NAME],
      ['diff', DOCUMENT_NAME, `${CONTROL_CHARACTERS}.mlp.json`],
      ['predict', `${CONTROL_CHARACTERS}.mlp.json`, `${CONTROL_CHARACTERS}.csv`, `--${CONTROL_CHARACTERS}`],
      ['check', `${CONTROL_CHARACTERS}.absent`],
    ]) {
      const { stdout, stderr } = runCli(directory, args);
      assert.match(stdout + stderr, /\uFFFD/, args[0]);
      assert.ok(!hasControlCharacters(stdout + stderr), args[0]);
    }
    const json = runCliSuccessfully(directory, 'predict', DOCUMENT_NAME, '--json');
    assert.ok(!hasControlCharacters(json));
    assert.deepEqual(JSON.parse(json).classes, LABELS.toSorted());
  });

  it('replaces control characters in predictions for a TTY, but not for a pipe', () => {
    assert.ok(hasControlCharacters(runCliSuccessfully(directory, 'predict', DOCUMENT_NAME)));
    const { stdout } = runCli(directory, ['predict', DOCUMENT_NAME], {
      prelude: 'process.stdout.isTTY = true;',
    });
    assert.ok(stdout.includes('\uFFFD') && !hasControlCharacters(stdout));
  });

  it('prevents formula injection in CSV predictions', async () => {
    const text = [...(await computePredictions(document, directory)).toCsvChunks()].join('');
    const [header, first, ...rest] = Papa.parse(text, { delimiter: ',' }).data;
    for (const cell of [header[0], first[2], first.at(-1)]) assert.match(cell, /^'=/);
    assert.deepEqual(
      [header, first, ...rest].flat().filter((cell) => /^[=@+-]/.test(cell)),
      [],
    );
  });

  it('emits no control characters in generated code, including from the file name', async () => {
    for (const format of ['typescript', 'c', 'pytorch']) {
      const { files } = await exportNetwork(
        (await loadInProcess(document, directory)).model,
        createTestContext(directory),
        {
          format,
          path: `a"${CONTROL_CHARACTERS}.x`,
        },
      );
      assert.ok(!hasControlCharacters(files[0].contents), format);
    }
  });

  it('escapes markup in an SVG figure', async () => {
    const { files } = await exportNetwork(
      (await loadInProcess(document, directory)).model,
      createTestContext(directory),
      {
        format: 'svg',
        path: 'a.svg',
      },
    );
    assert.doesNotMatch(files[0].contents, /<a>|<script|(?!\n)\p{Cc}/u);
    assert.match(files[0].contents, /&#60;script/);
  });
});
