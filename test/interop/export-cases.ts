// Export test cases: a network, input rows, and the engine's predictions for them.

import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import Papa from 'papaparse';
import { formatDate } from '../../src/data/parsing/dates';
import { parseDocument } from '../../src/document/parse';
import { serializeDocument } from '../../src/document/serialize';
import { applyEditCommand } from '../../src/editing/apply-edit';
import { activations } from '../../src/ir/activations';
import { loadModel } from '../../src/model/load-model';
import { Random } from '../../src/util/random';
import {
  createArray,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  ROOT,
  trainInProcess,
} from '../support/core';
import { createTestEnsemble } from '../support/ensemble';
import { createFeatureLayerDocument } from '../support/feature-layers';
import { createTestDocument } from '../support/networks';

const ROW_COUNT = 24;
export const SPECIAL_CHARACTER_NAME = 'a"; drop*/';
const CATEGORIES = ['plain', '"""\\', '*/ ??/ `${x}`', 'grün', 'unknown', 'two\nlines\x1b\u2028\u202e.'];

const random = new Random(1, 'exports');
const pickRandom = (choices) => choices[Math.floor(random.nextUniform() * choices.length)];
const table = createArray(200, (row) => {
  const [x, kind] = [random.nextNormal(), pickRandom(CATEGORIES)];
  return {
    [SPECIAL_CHARACTER_NAME]: x.toFixed(3),
    int: kind,
    raw: pickRandom(['left', 'right']),
    '2 ok': pickRandom(['true', 'false']),
    constructor: 2000 + Math.floor(10 * random.nextUniform()),
    day: formatDate(19_000 + Math.floor(400 * random.nextUniform())),
    latitude: (47.6 + random.nextUniform() / 100).toFixed(6),
    size: (100 + 10 * x + CATEGORIES.indexOf(kind)).toFixed(2),
    fraction: (row % 7) / 7,
    label: x > 0.5 ? SPECIAL_CHARACTER_NAME : x > -0.5 ? 'é' : 'b\\',
    flag: x > 0,
    depth: [-999.9, -9999, row % 13, row % 17][row % 4],
  };
});
export const fixtureDirectory = createTempDirectory({ 'edge-cases.csv': Papa.unparse(table) });
cpSync(join(ROOT, 'examples'), fixtureDirectory, { recursive: true });

const INPUT_COLUMNS = [SPECIAL_CHARACTER_NAME, 'int', 'raw', '2 ok', 'constructor', 'day'];
export const createEdgeCaseData = (targets, inputs = INPUT_COLUMNS) => ({
  file: 'edge-cases.csv',
  inputs,
  targets,
});
const SHORT_TRAINING = { algorithm: 'adam', epochs: 3 };
/** Discontinuous activations would amplify rounding errors. The example networks cover them. */
const CONTINUOUS_ACTIVATIONS = Object.keys(activations).filter((name) => name !== 'step' && name !== 'mod1');

/** The network has a skip connection, tied weights and a pruned connection. */
async function createRandomNetwork({ units, skip, bias, targets }, index) {
  const layers = [
    { name: SPECIAL_CHARACTER_NAME, units, activation: CONTINUOUS_ACTIVATIONS[index], bias },
    { name: 'for', units, activation: 'tanh', dropout: 0.1 },
    { name: 'For', units, activation: CONTINUOUS_ACTIVATIONS.at(-index), tiedTo: 'for' },
    { from: ['For', skip] },
  ];
  const { document } = await trainInProcess(
    createTestDocument(createEdgeCaseData(targets), layers, SHORT_TRAINING),
    { directory: fixtureDirectory },
  );
  const pruneEdit = {
    kind: 'disconnect',
    from: { layer: 'input', unit: 1 },
    to: { layer: SPECIAL_CHARACTER_NAME, unit: 0 },
  };
  return parseDocument(
    (
      await applyEditCommand(
        serializeDocument('', document),
        [pruneEdit],
        createTestContext(fixtureDirectory),
      )
    ).text,
  );
}

/** Without a named algorithm, an example would train the default ensemble for all its epochs. */
const shortenTraining = (document) =>
  document.training?.algorithm
    ? document
    : {
        ...document,
        training: { ...document.training, epochs: 3, ensemble: document.layers ? undefined : 2 },
      };

async function createDocuments() {
  const trainDocument = async (document) =>
    (await trainInProcess(document, { directory: fixtureDirectory })).document;
  const documentsByName = {};
  for (const file of readdirSync(fixtureDirectory).filter((name) => name.endsWith('.mlp.json'))) {
    const document = parseDocument(readFileSync(join(fixtureDirectory, file), 'utf8'));
    const hasManualWeights = document.layers?.every(({ weights }) => weights);
    documentsByName[file.split('.')[0].replaceAll('-', '_')] = hasManualWeights
      ? document
      : await trainDocument(shortenTraining(document));
  }
  const shapes = fc.record({
    units: fc.integer({ min: 1, max: 9 }),
    skip: fc.constantFrom('input', SPECIAL_CHARACTER_NAME, 'for'),
    bias: fc.constantFrom(undefined, false),
    targets: fc.constantFrom(['label'], ['flag'], ['size'], ['size', 'fraction']),
  });
  const sampledShapes = await fc.sample(shapes, { seed: 1, numRuns: CONTINUOUS_ACTIVATIONS.length });
  for (const [index, shape] of sampledShapes.entries())
    documentsByName[`random${index}`] = await createRandomNetwork(shape, index);
  documentsByName['latitudes'] = await trainDocument(
    shortenTraining(createTestDocument(createEdgeCaseData(['size'], [SPECIAL_CHARACTER_NAME, 'latitude']))),
  );
  documentsByName['missing_codes'] = await trainDocument(
    shortenTraining(
      createTestDocument(createEdgeCaseData(['size'], [SPECIAL_CHARACTER_NAME, 'depth', 'int'])),
    ),
  );
  documentsByName['mean_pooling'] = await trainDocument(
    createTestDocument(
      { file: 'digits.csv', targets: ['digit'] },
      [{ kind: 'pooling', pool: 'mean' }, {}],
      SHORT_TRAINING,
    ),
  );
  const ensembleLayers = [
    { name: 'a', units: 3 },
    { name: 'b', units: 3 },
    { units: 3, tiedTo: 'b' },
    { from: ['a', 'hidden3'] },
  ];
  for (const target of ['label', 'flag', 'size'])
    documentsByName[`ensemble_${target}`] = (
      await createTestEnsemble(
        createTestDocument(createEdgeCaseData([target]), ensembleLayers, SHORT_TRAINING),
        fixtureDirectory,
      )
    ).document;
  documentsByName['feature_layers'] = (
    await createTestEnsemble(createFeatureLayerDocument(), fixtureDirectory)
  ).document;
  documentsByName['feature_layers_f64'] = await trainDocument(
    createFeatureLayerDocument({ precision: 'f64' }),
  );
  // The year has fewer values than there are bins, so some of its bins are empty.
  documentsByName['empty_bins'] = await trainDocument(
    createTestDocument(
      createEdgeCaseData(['label']),
      [
        { units: 1 },
        { kind: 'layerNorm', from: ['hidden1', 'input'], bias: false },
        { name: 'bins', kind: 'numericEmbedding', from: ['input'] },
        { kind: 'scale', from: ['hidden2', 'bins'] },
        {},
      ],
      SHORT_TRAINING,
    ),
  );
  return documentsByName;
}

/** The first rows contain a missing cell, an unseen category, an extreme outlier and missing-value codes. */
function generateCell(input, row, column) {
  if (row < 4 && row === column % 4) return null;
  if (input.type === 'category') return row === 4 ? 'never seen' : pickRandom(input.values);
  if (input.type === 'text') return createArray(3, () => pickRandom(input.words)).join(' ');
  if (input.missingCodes && (row === 6 || row === 7)) return input.missingCodes.at(6 - row);
  if (input.type === 'boolean') return random.nextUniform() < 0.5;
  const value = input.min + (input.max - input.min) * (row === 5 && input.clip ? 40 : random.nextUniform());
  const isInteger = input.type === 'date' || (Number.isInteger(input.min) && input.min > 1000);
  return isInteger ? Math.round(value) : Number(value.toFixed(5));
}

export async function createExportCases() {
  const cases = [];
  for (const [name, document] of Object.entries(await createDocuments())) {
    const {
      encoding: { inputs },
      architecture,
    } = await loadModel(document, createTestContext(fixtureDirectory), {
      table: 'skip',
      weights: 'required',
    });
    const cells = createArray(ROW_COUNT, (row) =>
      inputs.map((input, column) => generateCell(input, row, column)),
    );
    const csvRows = cells.map((row, index) => [
      ...row.map((cell, column) =>
        cell !== null && inputs[column].type === 'date' ? formatDate(cell) : cell,
      ),
      index,
    ]);
    writeFileSync(
      join(fixtureDirectory, `${name}.rows.csv`),
      Papa.unparse([[...inputs.map(({ column }) => column), 'row'], ...csvRows]),
    );
    const result = await predictInProcess(document, fixtureDirectory, `${name}.rows.csv`);
    const [low, high] = architecture.classLevels ?? [0, 1];
    const scores = result.outputs.map((row) => row.map((output) => (output - low) / (high - low)));
    cases.push({
      name: `net_${name}`,
      document,
      inputs,
      rows: cells.map((row) => Object.fromEntries(row.map((cell, column) => [inputs[column].column, cell]))),
      labels: result.classes && result.predictions,
      outputs: result.classes
        ? scores.map((row) => (row.length === 1 ? [1 - row[0], row[0]] : row))
        : result.predictions.map((values) => [values].flat()),
    });
  }
  return cases;
}
