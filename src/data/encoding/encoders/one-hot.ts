// A category has one feature per value. A missing or unseen value activates none.

import { createCategoryReader } from '../label-indexer';
import type { ColumnEncoderFactory } from './column-encoder';

export const createOneHotEncoder: ColumnEncoderFactory = (input) => {
  if (input.type !== 'category' || input.values.length === 2) return undefined;
  return {
    input,
    categories: input.values,
    rawValues: [
      {
        scaling: { missing: -1, center: 0, factor: 1 },
        createReader: (column) => createCategoryReader(input, column),
      },
    ],
    featureNames: input.values.map((value) => `${input.column}=${value}`),
    featureLabels: input.values,
    buildFeatures: ([{ scaled }]) => [
      { kind: 'indicators', count: input.values.length, activeIndices: [scaled], activeValue: input.factor },
    ],
  };
};
