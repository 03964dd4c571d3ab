// A small table with an identifier, a column that leaks the target, and a code that needs its type set.

import { createArray, toCsvText } from './core';

const CELL_GETTERS = {
  id: (row) => row + 1,
  age: (row) => 20 + ((row * 7) % 45),
  region: (row) => 1 + (row % 3),
  mileage: (row) => 1000.5 + ((row * 137) % 900),
  payout: (row) => ((row * 7) % 45 > 22 ? 100 + row : 0),
  outcome: (row) => ((row * 7) % 45 > 22 ? 'paid' : 'denied'),
  weather: (row) => (row * 3) % 7,
};

export const CLAIMS_COLUMNS = ['id', 'age', 'region', 'mileage', 'payout', 'outcome'];

/** @param newNames Maps columns to the names that the header gives them. */
export const createClaimsCsv = ({
  columns = CLAIMS_COLUMNS,
  newNames = {},
  rowCount = 60,
  delimiter = ',',
} = {}) =>
  toCsvText(
    [
      columns.map((name) => newNames[name] ?? name),
      ...createArray(rowCount, (row) => columns.map((name) => CELL_GETTERS[name](row))),
    ],
    delimiter,
  );

export const createClaimsDocument = (file, data = {}) => ({
  version: 1,
  data: { file, targets: ['outcome'], ignore: ['payout'], types: { region: 'category' }, test: 0.2, ...data },
  layers: [{ units: 3 }, {}],
  training: { epochs: 3 },
});
