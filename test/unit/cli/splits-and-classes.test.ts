import assert from 'node:assert/strict';
import { Random } from '../../../src/util/random';
import { readDocumentJson, runCli, runCliSuccessfully } from '../../support/cli';
import { createArray, createTempDirectory, toCsvText } from '../../support/core';
import { getMessagesByCode } from '../../support/table';

const random = new Random(1, 'classes');
const HEADER = ['x', 'a=b', 'c', 'y'];
/** The inputs say nothing about the class, and 5 % of the rows are fraud. */
const ROWS = createArray(400, (row) => [random.nextNormal(), row % 3, row % 7, row % 20 ? 'ok' : 'fraud']);
const TABLE = toCsvText([HEADER, ...ROWS]);

describe('mlp new with column options', () => {
  const runNew = (...args) => {
    const directory = createTempDirectory({ 't.csv': TABLE });
    return { directory, ...runCli(directory, ['new', 't.csv', '--target', 'y', ...args]) };
  };

  it('writes --group, --time, --ignore and --type to the document', () => {
    const { directory } = runNew(
      ...'--group c --time false --ignore c --type a=b=category --type x=number'.split(' '),
    );
    assert.deepEqual(readDocumentJson(directory, 't.mlp.json').data, {
      file: 't.csv',
      targets: ['y'],
      group: 'c',
      time: false,
      ignore: ['c'],
      types: { 'a=b': 'category', x: 'number' },
    });
  });

  it('exits with status 2 for an unknown type or column', () => {
    assert.deepEqual([runNew('--type', 'x=colour').status, runNew('--time', 'when').status], [2, 2]);
  });
});

describe('mlp evaluate with two classes', () => {
  const createDocument = (data) => ({
    version: 1,
    data: { file: 't.csv', targets: ['y'], inputs: ['x'], ...data },
    layers: [{}],
    training: { algorithm: 'adam', learningRate: 0.1, epochs: 100 },
  });
  const relabelRows = (getLabel) =>
    toCsvText([HEADER, ...ROWS.slice(0, 40).map(([x, a, c, y]) => [x + 1, a, c, getLabel(y)])]);
  let directory;
  before(() => {
    directory = createTempDirectory({
      't.csv': TABLE,
      'all.csv': relabelRows((label) => `${label}.`),
      'some.csv': relabelRows((label) => label.replace('fraud', 'Scam')),
      'default.mlp.json': createDocument({}),
      'ok.mlp.json': createDocument({ positiveClass: 'ok' }),
    });
    for (const name of ['default', 'ok']) runCliSuccessfully(directory, 'train', `${name}.mlp.json`);
  });
  const runEvaluate = (...args) => runCli(directory, ['evaluate', ...args, '--json']);

  it('scores the rarer class, and reports that it is never predicted', () => {
    const { metrics, notices } = JSON.parse(runEvaluate('default.mlp.json').stdout);
    assert.deepEqual([metrics.test.positiveClass, metrics.test.f1], ['fraud', 0]);
    assert.match(getMessagesByCode(notices, 'class-never-predicted'), /"fraud"/);
  });

  it('fails --min-f1 if a class is never predicted, however high the F1 of the other', () => {
    const single = runEvaluate('ok.mlp.json', '--min-f1', '0.9');
    const folded = runEvaluate('ok.mlp.json', '--min-f1', '0.9', '--folds', '2');
    const { mean, folds } = JSON.parse(folded.stdout);
    assert.deepEqual([single.status, folded.status], [1, 1]);
    for (const { f1 } of [JSON.parse(single.stdout).metrics.test, mean, ...folds]) assert.ok(f1 > 0.95);
  });

  it('names unknown labels, and exits with status 2 if no label is known', () => {
    const { notices } = JSON.parse(runEvaluate('default.mlp.json', 'some.csv').stdout);
    assert.match(getMessagesByCode(notices, 'unknown-class'), /"Scam"/);
    const { status, stderr } = runEvaluate('default.mlp.json', 'all.csv');
    assert.equal(status, 2);
    assert.match(stderr, /"fraud\.".*"ok\."/);
  });
});
