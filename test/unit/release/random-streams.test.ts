import { readDocumentJson } from '../../support/cli';
import {
  assertMatchesFrozen,
  copyFrozenDirectory,
  getPrecision,
  readFrozenJson,
  runJsonCommands,
  TOLERANCES,
} from './fixtures';

const { training, generators, searches } = readFrozenJson('random-streams.json');

describe('seeded random streams of release 0.1.0', () => {
  const files = {};
  const commands = [];
  let directory, getOutput;

  function addCommand(command, document, ...options) {
    const file = `case${commands.length}.mlp.json`;
    const args = [command, file, ...options];
    files[file] = document;
    commands.push(args);
    return { file, args };
  }

  before(function () {
    this.timeout(120_000);
    directory = copyFrozenDirectory(files);
    getOutput = runJsonCommands(directory, commands);
  });

  for (const { name, document, layers } of training) {
    const { file, args } = addCommand('train', document);
    it(`reproduces the weights: ${name}`, () => {
      getOutput(args);
      const tolerance = TOLERANCES[getPrecision(document)];
      assertMatchesFrozen(readDocumentJson(directory, file).layers, layers, tolerance, 'layers');
    });
  }

  for (const { name, document, outputs } of generators) {
    const { args } = addCommand('predict', document);
    it(`reproduces the generated rows: ${name}`, () => {
      assertMatchesFrozen(getOutput(args).outputs, outputs, TOLERANCES.f64, 'outputs');
    });
  }

  for (const { name, document, trials } of searches) {
    const { args } = addCommand('tune', document, '--threads', '1');
    it(`reproduces the sampled trials: ${name}`, () => {
      const actual = getOutput(args).trials.toSorted((a, b) => a.number - b.number);
      assertMatchesFrozen(actual, trials, TOLERANCES.f64, 'trials');
    });
  }
});
