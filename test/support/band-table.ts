import { Random } from '../../src/util/random';
import { createArray, toCsvText } from './core';

const random = new Random(1, 'curves');
const rows = createArray(200, () => createArray(5, () => random.nextNormal())).map((row) => [
  ...row,
  Math.abs(row[0]) < 0.7 ? 'in' : 'out',
]);

/** Five normal columns, a to e, and the class y, which depends on whether a lies in a band around 0. */
export const BAND_CSV = toCsvText([[...'abcdey'], ...rows]);
