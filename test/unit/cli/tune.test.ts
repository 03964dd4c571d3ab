import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listRuns } from '../../../src/run-history/runs';
import { CLI_PATH, readDocumentJson, runCli, runCliSuccessfully } from '../../support/cli';
import { createTempDirectory } from '../../support/core';
import { CIRCLES_CSV, createSearchDocument, UNDERFIT_DOCUMENT } from '../tuning/fixtures';

describe('mlp tune', () => {
  let cwd;
  beforeEach(
    () =>
      (cwd = createTempDirectory({
        't.csv': CIRCLES_CSV,
        'net.mlp.json': createSearchDocument({}, { training: UNDERFIT_DOCUMENT.training }),
      })),
  );
  const runCliJson = (...args) => JSON.parse(runCliSuccessfully(cwd, ...args, '--json'));

  it('writes the selected network trained, with a held-out score, and saves its run', async () => {
    const { trials, best, metrics } = runCliJson(
      'tune',
      'net.mlp.json',
      '--trials',
      '5',
      '--out',
      'best.mlp.json',
    );
    assert.deepEqual([trials.length, best], [5, trials[0]]);
    assert.deepEqual(readDocumentJson(cwd, 'best.mlp.json').training, best.training);
    assert.equal(runCliJson('check', 'best.mlp.json').status, 'trained');
    const evaluated = runCliJson('evaluate', 'best.mlp.json');
    assert.deepEqual([evaluated.heldOut, evaluated.metrics.test], [true, metrics.test]);
    assert.equal(readDocumentJson(cwd, 'net.mlp.json').fitted, undefined);
    const [run] = await listRuns(join(cwd, 'best.mlp.json'));
    assert.equal(run.scores.test.accuracy, metrics.test.accuracy);
    assert.match(
      runCliSuccessfully(cwd, 'tune', 'net.mlp.json', '--pick', 'smallest'),
      /Tried 8 networks[^]* trial \d/,
    );
  });

  it('leaves a trained document unchanged if no trial of a restricted space is better', () => {
    writeFileSync(join(cwd, 'net.mlp.json'), JSON.stringify(createSearchDocument({ depth: 0, trials: 3 })));
    const trained = runCliJson('train', 'net.mlp.json');
    const trainedDocument = readDocumentJson(cwd, 'net.mlp.json');
    const { best, metrics } = runCliJson('tune', 'net.mlp.json');
    assert.deepEqual(
      [best.origin, metrics.test, readDocumentJson(cwd, 'net.mlp.json')],
      ['document', trained.metrics.test, trainedDocument],
    );
  });

  it('trains the best trial so far after SIGINT', async () => {
    const child = spawn(process.execPath, [CLI_PATH, 'tune', 'net.mlp.json', '--trials', '10000'], { cwd });
    let log = '';
    for await (const chunk of child.stderr.iterator({ destroyOnReturn: false }))
      if ((log += chunk).includes('lowest Brier score')) break;
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [0, null]);
    assert.equal(runCliJson('check', 'net.mlp.json').status, 'trained');
  });

  it('cross-validates with evaluate --folds, and applies thresholds to the mean', () => {
    assert.equal(runCliJson('evaluate', 'net.mlp.json', '--folds', '3').folds.length, 3);
    const runEvaluate = (...args) => runCli(cwd, ['evaluate', 'net.mlp.json', '--folds', '3', ...args]);
    const { status, stdout, stderr } = runEvaluate('--min-accuracy', '0.99');
    assert.match(stdout, /^accuracy +\d+\.\d % +\d+\.\d % +50\.0 %/m);
    assert.deepEqual([status, /cross-validated accuracy.* 0\.99/.test(stderr)], [1, true]);
    assert.equal(runEvaluate('t.csv').status, 2);
    assert.equal(runEvaluate('--min-accuracy', '90').status, 2);
  });
});
