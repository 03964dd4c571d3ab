#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { MAX_THREAD_COUNT } from '../api/options';
import { columnTypeSchema } from '../document/column-format-schema';
import { MAX_FOLDS, MAX_SEARCH_SECONDS, MAX_TRIALS, type DataSpec } from '../document/schema';
import { EXPORT_FORMATS } from '../export/formats';
import { DEFAULT_NOTATION } from '../trace/trace-context';
import { SELECTION_CRITERIA } from '../tuning/leaderboard';
import { getErrorMessage, InputError } from '../util/errors';
import { handleCheckCommand } from './commands/check';
import { handleDiffCommand } from './commands/diff';
import { handleEvaluateCommand, METRIC_BOUNDS } from './commands/evaluate';
import { handleExportCommand } from './commands/export';
import { handleImportCommand } from './commands/import';
import { handleNewCommand } from './commands/new';
import { handlePredictCommand } from './commands/predict';
import { handleTraceCommand } from './commands/trace';
import { handleTrainCommand } from './commands/train';
import { handleTuneCommand } from './commands/tune';
import { handleWorkerCommand, QUEUE_ENV_VARIABLE } from './commands/worker';
import { logMessage } from './io';
import { redactArgumentPasswords } from './redact-passwords';

const EXIT_FAILED = 1;
const EXIT_BAD_INPUT = 2;
const MAX_TRACE_STEPS = 1000;

function createNumberParser(isValid: (value: number) => boolean, expectation: string) {
  return (text: string): number => {
    if (text.trim() !== '' && isValid(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Expected ${expectation}.`);
  };
}

const createIntegerParser = (min: number, max = Infinity) =>
  createNumberParser(
    (value) => Number.isInteger(value) && value >= min && value <= max,
    `an integer from ${min}${max < Infinity ? ` to ${max}` : ''}`,
  );

const createChoiceOption = (flags: string, description: string, choices: string[]) =>
  new Option(flags, description).choices(choices);

const createSheetOption = () => new Option('--sheet <name>', 'the sheet of an xlsx file');

const appendValue = (value: string, values: string[] = []) => [...values, value];

const parseSplitColumn = (text: string) => text !== 'false' && text;

/** Adds `COLUMN=TYPE` to `types`. The column name may itself contain "=". */
function parseColumnType(text: string, types: DataSpec['types']): DataSpec['types'] {
  const separatorIndex = text.lastIndexOf('=');
  const { data: type } = columnTypeSchema.safeParse(text.slice(separatorIndex + 1));
  if (separatorIndex > 0 && type) return { ...types, [text.slice(0, separatorIndex)]: type };
  throw new InvalidArgumentError(
    `Expected COLUMN=TYPE, where TYPE is one of ${columnTypeSchema.options.join(', ')}.`,
  );
}

const program = new Command('mlp')
  .description('Train and use feedforward networks stored as .mlp.json files')
  .version(version)
  .configureOutput({ outputError: (text) => logMessage(redactArgumentPasswords(text.trimEnd())) })
  .exitOverride();
const addJsonCommand = (usage: string, description: string) =>
  program.command(usage).description(description).option('--json', 'print one JSON value');

addJsonCommand('new <data>', 'write a new network for a table')
  .requiredOption('--target <column>', 'the column to predict; repeat it for several', appendValue)
  .option('--out <file>', 'where to write it (default: beside the table)')
  .addOption(
    createChoiceOption('--task <task>', 'default: inferred from the target', [
      'classification',
      'regression',
    ]),
  )
  .option(
    '--time <column>',
    'hold out the latest rows; false for no split by time (default: detected)',
    parseSplitColumn,
  )
  .option(
    '--group <column>',
    'keep equal values on one side; false for no groups (default: detected)',
    parseSplitColumn,
  )
  .option('--ignore <column>', 'a column to exclude; repeat it for several', appendValue)
  .option(
    '--type <column=type>',
    `a column’s type: ${columnTypeSchema.options.join(', ')}; repeat it for several`,
    parseColumnType,
  )
  .addOption(createSheetOption())
  .option('--encoding <name>', 'the text encoding')
  .addOption(createChoiceOption('--decimal <mark>', 'the decimal mark', ['.', ',']))
  .addOption(createChoiceOption('--date-order <order>', 'day or month first', ['dmy', 'mdy']))
  .action(handleNewCommand);

addJsonCommand('diff <before> <after>', 'show how two networks and their weights differ').action(
  handleDiffCommand,
);

addJsonCommand('check <file>', 'validate a network and its data').action(handleCheckCommand);

addJsonCommand('train <file>', 'train a network, and save its weights into it')
  .option('--out <file>', 'save the trained network here instead')
  .option('--fresh', 'start from new weights, and refit the encoding')
  .option(
    '--threads <count>',
    'the maximum number of threads (default: one per core, up to 8)',
    createIntegerParser(1, MAX_THREAD_COUNT),
  )
  .action(handleTrainCommand);

addJsonCommand('tune <file>', 'search for better layers and settings, and save the best network, trained')
  .option('--trials <count>', 'how many networks to try (default: 30)', createIntegerParser(1, MAX_TRIALS))
  .option(
    '--seconds <limit>',
    'how long to search',
    createNumberParser(
      (value) => value > 0 && value <= MAX_SEARCH_SECONDS,
      `a number above 0, up to ${MAX_SEARCH_SECONDS}`,
    ),
  )
  .option(
    '--folds <count>',
    'how many folds score a trial (default: 5, fewer for a large table)',
    createIntegerParser(1, MAX_FOLDS),
  )
  .option('--seed <number>', 'determines which networks are tried', createIntegerParser(0))
  .addOption(
    createChoiceOption(
      '--pick <which>',
      'the best network, the smallest good one, or that with the lowest error',
      [...SELECTION_CRITERIA],
    ).default('best'),
  )
  .option('--out <file>', 'save the trained network here instead')
  .option(
    '--threads <count>',
    'the maximum number of threads (default: one per core)',
    createIntegerParser(1, MAX_THREAD_COUNT),
  )
  .option(
    '--queue [url]',
    `send the trials to the workers of a Redis or Valkey server (no URL: ${QUEUE_ENV_VARIABLE})`,
  )
  .action(handleTuneCommand);

program
  .command('worker')
  .description('run the trials of searches on a queue, until stopped')
  .option('--queue <url>', `redis://… or rediss://… (default: ${QUEUE_ENV_VARIABLE})`)
  .option(
    '--threads <count>',
    'the maximum number of threads (default: one per core)',
    createIntegerParser(1, MAX_THREAD_COUNT),
  )
  .action(handleWorkerCommand);

const evaluateCommand = addJsonCommand(
  'evaluate <file> [data]',
  'score a network on its own split, or with a table as the test rows',
)
  .addOption(createSheetOption().conflicts('folds'))
  .option(
    '--folds <count>',
    'cross-validate its layers and settings instead, from new weights',
    createIntegerParser(2, MAX_FOLDS),
  )
  .option(
    '--queue [url]',
    `with --folds: send the folds to the workers of a queue (no URL: ${QUEUE_ENV_VARIABLE})`,
  )
  .action(handleEvaluateCommand);
for (const [name, bound] of Object.entries(METRIC_BOUNDS)) {
  const description = `exit with 1 if the test ${name}, or its mean over the folds, is ${bound === 'min' ? 'lower' : 'higher'}`;
  evaluateCommand.option(
    `--${bound}-${name} <value>`,
    description,
    bound === 'min'
      ? createNumberParser((value) => value <= 1, 'a number up to 1, such as 0.9')
      : createNumberParser(Number.isFinite, 'a number'),
  );
}

addJsonCommand(
  'predict <file> [data]',
  'print a table with predictions as CSV (default: the network’s own rows)',
)
  .addOption(createSheetOption())
  .action(handlePredictCommand);

addJsonCommand('export <file>', 'write a trained network for use elsewhere')
  .addOption(
    createChoiceOption('--to <format>', 'what to write', Object.keys(EXPORT_FORMATS)).makeOptionMandatory(),
  )
  .requiredOption('--out <path>', 'where to write it')
  .option('--prefix <name>', 'what C’s symbols begin with (default: the name of the header)')
  .action(handleExportCommand);

addJsonCommand('trace <file>', 'work through a step of backpropagation for one row')
  .option('--row <number>', 'the row of the table, from 0', createIntegerParser(0), 0)
  .option('--member <number>', 'the member of an ensemble, from 1', createIntegerParser(1), 1)
  .option(
    '--steps <count>',
    'continue with the next training rows',
    createIntegerParser(1, MAX_TRACE_STEPS),
    1,
  )
  .addOption(
    createChoiceOption(
      '--update <rows>',
      'update by the loss of this row or of all rows (default: by the batch size)',
      ['row', 'all'],
    ),
  )
  .addOption(
    createChoiceOption('--format <format>', 'write the formulas as an answer key', [
      'markdown',
      'latex',
    ]).conflicts('json'),
  )
  .addOption(
    createChoiceOption('--form <form>', 'how formulas are written', ['scalar', 'matrix']).default(
      DEFAULT_NOTATION.form,
    ),
  )
  .addOption(
    createChoiceOption('--letters <pair>', 'for a neuron’s sum and output', ['na', 'ab']).default(
      DEFAULT_NOTATION.letters,
    ),
  )
  .addOption(
    createChoiceOption('--deltas <of>', 'what deltas are derivatives of', ['error', 'output']).default(
      DEFAULT_NOTATION.deltas,
    ),
  )
  .action(handleTraceCommand);

addJsonCommand('import <model>', 'write a network for an ONNX model')
  .option('--out <file>', 'where to write it (default: beside the model)')
  .option('--data <table>', 'a table to train on, whose columns name the inputs')
  .option(
    '--target <column>',
    'the column to predict; repeat it for several (default: the last)',
    appendValue,
  )
  .option('--classes <labels>', 'the classes in the order of the outputs, separated by commas')
  .action(handleImportCommand);

// A consumer such as `head` may close the pipe early, which is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') logMessage(`error: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? 0 : EXIT_FAILED);
});
// Ctrl+C also terminates a consumer such as `tee`. Ignore the write error, so that the result is still saved.
process.stderr.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  } else {
    logMessage(`error: ${redactArgumentPasswords(getErrorMessage(error))}`);
    process.exitCode = error instanceof InputError ? EXIT_BAD_INPUT : EXIT_FAILED;
  }
}
