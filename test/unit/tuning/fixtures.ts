import { generateSyntheticData } from '../../../src/data/synthetic-data';
import { toCsvText } from '../../support/core';

const circles = generateSyntheticData({ name: 'circles', rows: 150, noise: 0.1 });
export const CIRCLES_COLUMNS = circles.columns;
export const CIRCLES_ROWS = [...circles.rows];
export const CIRCLES_CSV = toCsvText([CIRCLES_COLUMNS, ...CIRCLES_ROWS]);
export const CIRCLES_DATA = { file: 't.csv', targets: ['class'] };
export const UNDERFIT_DOCUMENT = {
  version: 1,
  data: CIRCLES_DATA,
  layers: [{ units: 1, activation: 'sigmoid' }, {}],
  training: { algorithm: 'sgd', learningRate: 1e-4, epochs: 5 },
};
const SMALL_SPACE = { width: [4, 8], epochs: 40, folds: 3, trials: 8 };
export const createSearchDocument = (search = {}, sections = {}) => ({
  version: 1,
  data: CIRCLES_DATA,
  search: { ...SMALL_SPACE, ...search },
  ...sections,
});
