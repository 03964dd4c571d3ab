// Runs the documents and commands of the README and the manual, as they are written there.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { trainModel } from '../../../src';
import {
  assertFails,
  DOCUMENT_NAME,
  readDirectoryFiles,
  runCli,
  runCliSuccessfully,
} from '../../support/cli';
import { createTempDirectory, ROOT } from '../../support/core';
import {
  DOCUMENTATION_PAGES,
  PENGUINS_DOCUMENT,
  readCodeBlocks,
  readExample,
  readProse,
} from '../../support/documentation';

const TABLES = {
  'penguins.csv': readExample('penguins.csv'),
  'new-birds.csv': readExample('penguins.csv').replace(/^[^,\n]*,/gm, ''),
  'rows.csv': readExample('penguins.csv'),
  'digits.csv': readExample('digits.csv'),
};

/** The value of each placeholder in a synopsis. */
const PLACEHOLDERS = {
  A: 'penguins.mlp.json',
  B: 'model.mlp.json',
  COLUMN: 'species',
  DATA: 'penguins.csv',
  FILE: 'penguins.mlp.json',
  FORMAT: 'onnx',
  K: '2',
  MODEL: 'model',
  N: '2',
  PATH: 'out.onnx',
  URL: 'no-url',
};

const substitutePlaceholders = (synopsis) =>
  synopsis.replace(/[[\]]/g, '').replace(/\b[A-Z]+\b/g, (name) => PLACEHOLDERS[name] ?? name);
const isCommandName = (line) => /^mlp [a-z]+$/.test(line);
const findCommandSpans = (page) => [...new Set(readProse(page).match(/(?<=`)mlp [^`]+(?=`)/g))];

/** Lists of commands, each to be run in order in one directory. */
const findCommandSequences = (page) => [
  ...readCodeBlocks(page, 'sh')
    .map((block) => block.match(/^mlp .*/gm))
    .filter(Boolean),
  ...findCommandSpans(page)
    .filter((span) => !isCommandName(span))
    .map((span) => [substitutePlaceholders(span)]),
];

function runLine(directory, line) {
  const shell = `node=$1 cli=$2; mlp() { "$node" "$cli" "$@"; }; ${line}`;
  const result = runCli(directory, [], { shell, env: { MLP_QUEUE: 'no-url' } });
  // test/queue has the server. Here it is enough that a command gets as far as the URL.
  if (/^mlp worker|--queue/.test(line)) assertFails(result, 2, /redis:\/\//);
  else assert.equal(result.status, 0, `${line}\n${result.stderr}`);
}

describe('the manual’s examples', function () {
  this.timeout(120_000);
  let otherFiles, networks;

  before(() => {
    const directory = createTempDirectory({
      ...TABLES,
      [DOCUMENT_NAME]: {
        ...PENGUINS_DOCUMENT,
        training: { epochs: 10, ensemble: 2 },
        search: { trials: 2, folds: 2, epochs: 3 },
      },
    });
    runCliSuccessfully(directory, 'train', DOCUMENT_NAME);
    runCliSuccessfully(directory, 'export', DOCUMENT_NAME, '--to', 'onnx', '--out', 'model.onnx');
    const { [DOCUMENT_NAME]: trained, ...others } = readDirectoryFiles(directory);
    otherFiles = others;
    networks = { 'penguins.mlp.json': trained, 'model.mlp.json': trained };
  });

  it('are found', () => {
    assert.ok(
      findCommandSequences('README.md').length > 0 &&
        readCodeBlocks('docs/file-format.md', 'json').length > 0,
    );
  });

  it('name only commands that exist', () => {
    const help = runCliSuccessfully(ROOT, '--help');
    for (const span of DOCUMENTATION_PAGES.flatMap(findCommandSpans).filter(isCommandName))
      assert.match(help, new RegExp(`^  ${span.split(' ')[1]} `, 'm'));
  });

  for (const page of DOCUMENTATION_PAGES) {
    readCodeBlocks(page, 'json').forEach((document, index) =>
      it(`${page}: document ${index + 1}`, async () => {
        const directory = createTempDirectory({ ...TABLES, [DOCUMENT_NAME]: document });
        const { status } = JSON.parse(runCliSuccessfully(directory, 'check', DOCUMENT_NAME, '--json'));
        if (status !== 'untrained') return;
        const parsed = JSON.parse(document);
        const { report } = await trainModel(
          { ...parsed, training: { ...parsed.training, epochs: 1 } },
          { directory },
        );
        assert.ok(Number.isFinite(report.metrics.train.loss));
      }),
    );

    for (const lines of findCommandSequences(page))
      it(`${page}: ${lines.join('; ')}`, () => {
        const createsNetwork = /^mlp (new|import) /.test(lines[0]);
        const directory = createTempDirectory({ ...otherFiles, ...(createsNetwork ? {} : networks) });
        cpSync(join(ROOT, 'examples'), join(directory, 'examples'), { recursive: true });
        for (const line of lines) runLine(directory, line);
      });
  }
});
