import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { interruptTraining, runCli, setUnlimitedEpochs } from '../../support/cli';
import { createTempDirectory, ROOT } from '../../support/core';
import { XOR } from '../../support/networks';

const PENGUINS_CSV = readFileSync(join(ROOT, 'examples/penguins.csv'), 'utf8');
const MINIMAL_DOCUMENT = { version: 1, data: { file: 'penguins.csv', targets: ['species'] } };
const ONE_EPOCH_NETWORK = { layers: [{ units: 4 }, {}], training: { epochs: 1 } };

describe('mlp', () => {
  let cwd;
  beforeEach(
    () => (cwd = createTempDirectory({ 'penguins.csv': PENGUINS_CSV, 'net.mlp.json': MINIMAL_DOCUMENT })),
  );

  const runCommand = (...args) => runCli(cwd, args);
  const readText = (name = 'net.mlp.json') => readFileSync(join(cwd, name), 'utf8');
  const writeDocument = (document) =>
    writeFileSync(join(cwd, 'net.mlp.json'), JSON.stringify({ ...MINIMAL_DOCUMENT, ...document }));
  function runJsonCommand(...args) {
    const { status, stdout, stderr } = runCommand(...args, '--json');
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }

  it('reads a CSV, JSON or JSON Lines table from stdin', () => {
    writeDocument(ONE_EPOCH_NETWORK);
    runJsonCommand('train', 'net.mlp.json');
    const [header, ...lines] = PENGUINS_CSV.trim()
      .split('\n')
      .map((line) => line.split(','));
    const records = lines.map((cells) =>
      Object.fromEntries(header.map((name, index) => [name, cells[index]])),
    );
    writeFileSync(join(cwd, 'list'), JSON.stringify(records, null, 2));
    writeFileSync(join(cwd, 'lines'), records.map((record) => JSON.stringify(record)).join('\n'));
    const runWithStdin = (command, file) =>
      JSON.parse(
        runCli(cwd, [command, 'net.mlp.json', '-', '--json'], { shell: `cat ${file} | "$@"` }).stdout,
      );
    const expected = runJsonCommand('predict', 'net.mlp.json');
    for (const file of ['penguins.csv', 'list', 'lines'])
      assert.deepEqual(runWithStdin('predict', file), expected);
    assert.deepEqual(
      runWithStdin('evaluate', 'penguins.csv').metrics,
      runJsonCommand('evaluate', 'net.mlp.json', 'penguins.csv').metrics,
    );
  });

  it('reads a Parquet table from stdin', () => {
    cpSync(join(ROOT, 'test/fixtures/table.parquet'), join(cwd, 't.parquet'));
    writeDocument({ ...ONE_EPOCH_NETWORK, data: { file: 't.parquet', targets: ['kind'] } });
    runJsonCommand('train', 'net.mlp.json');
    const { stdout } = runCli(cwd, ['predict', 'net.mlp.json', '-', '--json'], {
      shell: 'cat t.parquet | "$@"',
    });
    assert.deepEqual(JSON.parse(stdout), runJsonCommand('predict', 'net.mlp.json'));
  });

  it('lists the changes that make a network stale', () => {
    writeDocument(ONE_EPOCH_NETWORK);
    runJsonCommand('train', 'net.mlp.json');
    assert.deepEqual(runJsonCommand('check', 'net.mlp.json').changed, []);
    writeDocument({ ...JSON.parse(readText()), training: { epochs: 2 } });
    assert.deepEqual(runJsonCommand('check', 'net.mlp.json').changed, ['settings']);
    writeFileSync(join(cwd, 'penguins.csv'), PENGUINS_CSV.replace('39.1', '39.2'));
    const { changed, notices } = runJsonCommand('check', 'net.mlp.json');
    assert.deepEqual(changed, ['rows', 'settings']);
    assert.ok(notices.some(({ code }) => code === 'stale'));
  });

  it('creates, checks, trains, evaluates and predicts', () => {
    runJsonCommand('new', 'penguins.csv', '--target', 'species');
    assert.deepEqual(JSON.parse(readText('penguins.mlp.json')), MINIMAL_DOCUMENT);
    assert.equal(runCommand('new', 'penguins.csv', '--target', 'sex').status, 2);
    assert.equal(runJsonCommand('check', 'penguins.mlp.json').status, 'untrained');

    const { rows, metrics } = runJsonCommand('train', 'penguins.mlp.json');
    assert.equal(rows.train + rows.validation + rows.test, 344);
    assert.ok(metrics.test.accuracy >= 0.95);
    assert.equal(runJsonCommand('check', 'penguins.mlp.json').status, 'trained');
    assert.deepEqual(runJsonCommand('evaluate', 'penguins.mlp.json').metrics.test, metrics.test);

    const { predictions } = runJsonCommand('predict', 'penguins.mlp.json');
    assert.deepEqual([predictions.length, predictions[0], predictions.at(-1)], [344, 'Adelie', 'Gentoo']);
  });

  it('predicts without the training data, and with --out in another directory', () => {
    writeDocument(ONE_EPOCH_NETWORK);
    const untrainedText = readText();
    mkdirSync(join(cwd, 'models'));
    runJsonCommand('train', 'net.mlp.json', '--out', 'models/m.mlp.json');
    assert.equal(readText(), untrainedText);
    assert.equal(JSON.parse(readText('models/m.mlp.json')).data.file, '../penguins.csv');
    const expected = runJsonCommand('predict', 'models/m.mlp.json');
    rmSync(join(cwd, 'penguins.csv'));
    writeFileSync(join(cwd, 'new.csv'), PENGUINS_CSV);
    assert.deepEqual(runJsonCommand('predict', 'models/m.mlp.json', 'new.csv'), expected);
    assert.equal(runJsonCommand('evaluate', 'models/m.mlp.json', 'new.csv').heldOut, false);
  });

  it('check warns about patience without validation rows, unless members hold out folds', () => {
    function getPatienceNotices(ensemble) {
      const data = { ...MINIMAL_DOCUMENT.data, validation: 0 };
      writeDocument({ data, training: { patience: 5, ensemble } });
      return runJsonCommand('check', 'net.mlp.json')
        .notices.filter(({ text }) => text.includes('patience'))
        .map(({ code, level }) => [code, level]);
    }
    assert.deepEqual(getPatienceNotices(1), [['ignored-setting', 'warning']]);
    assert.deepEqual(getPatienceNotices(2), []);
  });

  it('prints the line number and the --row index in the heading of a trace', () => {
    assert.match(
      runCommand('trace', 'net.mlp.json', '--row', '2').stdout,
      /^Step 1: penguins.csv, line 4 \(--row 2\):/,
    );
    writeDocument({ data: XOR });
    assert.match(runCommand('trace', 'net.mlp.json').stdout, /^Step 1: data.rows, row 1 \(--row 0\):/);
  });

  it('refuses an --out that would overwrite a table', () => {
    assert.equal(runCommand('train', 'net.mlp.json', '--out', 'penguins.csv').status, 2);
    assert.equal(readText('penguins.csv'), PENGUINS_CSV);
  });

  it('exits with status 1 when a score misses a threshold', () => {
    writeDocument({
      data: { file: 'penguins.csv', targets: ['body_mass_g'] },
      layers: [{}],
      training: { algorithm: 'leastSquares' },
    });
    runJsonCommand('train', 'net.mlp.json');
    assert.equal(runCommand('evaluate', 'net.mlp.json', '--max-rmse', '500', '--min-r2', '0.7').status, 0);
    const { status, stderr } = runCommand('evaluate', 'net.mlp.json', '--max-rmse', '50');
    assert.deepEqual([status, /test rmse is .* above 50/.test(stderr)], [1, true]);
    assert.equal(runCommand('evaluate', 'net.mlp.json', '--min-accuracy', '0.5').status, 2);
  });

  it('exits with status 2 and a one-line error for invalid input', () => {
    writeDocument({ trainng: {} });
    for (const [args, message] of [
      [['train', 'net.mlp.json'], /^error: net\.mlp\.json:1:\d+: trainng: Unknown key.*"training"\?\n$/],
      [['check', 'absent.mlp.json'], /^error: Cannot read absent.mlp.json: no such file or directory.\n$/],
      [['train', 'net.mlp.json', '--threads', '0'], /^error: .*integer from 1.*\n$/],
    ]) {
      const { status, stdout, stderr } = runCommand(...args);
      assert.deepEqual([status, stdout], [2, '']);
      assert.match(stderr, message);
    }
  });

  it('exits with status 1 and keeps the file unchanged when training diverges', () => {
    writeDocument({
      data: { file: 'penguins.csv', targets: ['body_mass_g'] },
      training: { algorithm: 'sgd', learningRate: 1000 },
    });
    const before = readText();
    const { status, stderr } = runCommand('train', 'net.mlp.json');
    assert.deepEqual([status, readText()], [1, before]);
    assert.match(stderr, /diverged in epoch 1/);
  });

  it('keeps only the weights files that a document names', () => {
    writeDocument({ layers: [{ units: 120 }, { units: 120 }, {}], training: { epochs: 1 } });
    const listWeightsFiles = () =>
      readdirSync(cwd)
        .filter((name) => name.endsWith('.safetensors'))
        .sort();
    const trainOnce = () =>
      runJsonCommand('train', 'net.mlp.json') && JSON.parse(readText()).layers[0].weights;
    const first = trainOnce();
    cpSync(join(cwd, 'net.mlp.json'), join(cwd, 'copy.mlp.json'));
    trainOnce();
    const third = trainOnce();
    assert.deepEqual(listWeightsFiles(), [first, third].sort());
  });

  function trainUntilInterrupted(beforeInterrupt?) {
    writeDocument(setUnlimitedEpochs({ data: { ...MINIMAL_DOCUMENT.data, validation: 0.2 } }));
    return interruptTraining(cwd, ['net.mlp.json'], beforeInterrupt);
  }

  it('saves the best weights so far on SIGINT', async () => {
    assert.equal((await trainUntilInterrupted()).status, 0);
    const { layers, fitted } = JSON.parse(readText());
    writeDocument({
      data: { ...MINIMAL_DOCUMENT.data, validation: 0.2 },
      training: { algorithm: 'adam', epochs: fitted.epochs },
    });
    assert.equal(runJsonCommand('train', 'net.mlp.json').bestEpoch, fitted.bestEpoch);
    assert.deepEqual(JSON.parse(readText()).layers, layers);
  });

  it('does not overwrite a file that changed during the run', async () => {
    assert.equal((await trainUntilInterrupted(() => writeDocument({ description: 'edited' }))).status, 1);
    assert.deepEqual(JSON.parse(readText()), { ...MINIMAL_DOCUMENT, description: 'edited' });
    assert.ok(JSON.parse(readText(readdirSync(cwd).find((name) => name.includes('.trained-')))).fitted);
  });
});
