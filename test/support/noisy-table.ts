// A small noisy classification table, and a document that trains an ensemble on it.

import { loadModel } from '../../src/model/load-model';
import { Random } from '../../src/util/random';
import { createArray, createTempDirectory, createTestContext, toCsvText } from './core';

/** Returns rows of `x`, `y`, `site`, `day` and `label`. */
export function createNoisyRows(rowCount, seed = 1) {
  const random = new Random(seed, 'rows');
  const drawValue = () => (random.nextInt32() % 1000) / 1000;
  return createArray(rowCount, (row) => {
    const [x, y] = [drawValue(), drawValue()];
    return [x, y, `s${row % 4}`, row, x + y + drawValue() > 0.3 ? 'yes' : 'no'];
  });
}

export const toNoisyCsv = (rows) => toCsvText([['x', 'y', 'site', 'day', 'label'], ...rows]);

export const createNoisyDirectory = (rows = createNoisyRows(120)) =>
  createTempDirectory({ 'rows.csv': toNoisyCsv(rows) });

export const createEnsembleDocument = (training = {}, data = {}) => ({
  version: 1,
  data: { file: 'rows.csv', inputs: ['x', 'y'], targets: ['label'], validation: 0, ...data },
  layers: [{ units: 4, activation: 'tanh' }, {}],
  training: { algorithm: 'adam', learningRate: 0.05, epochs: 6, ensemble: 3, ...training },
});

export const loadTrainedModel = (document, directory) => loadModel(document, createTestContext(directory));
