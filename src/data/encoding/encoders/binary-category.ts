// A category with two values is one feature, which indicates the second value.

import { createCategoryReader } from '../label-indexer';
import type { ColumnEncoderFactory } from './column-encoder';

/** Imputes a missing or unseen value: the midpoint of the indices 0 and 1. */
const UNKNOWN_INDEX = 0.5;

export const createBinaryCategoryEncoder: ColumnEncoderFactory = (input) => {
  if (input.type !== 'category' || input.values.length !== 2) return undefined;
  return {
    input,
    categories: input.values,
    rawValues: [
      {
        scaling: { missing: UNKNOWN_INDEX, center: input.center, factor: input.factor },
        createReader: (column) => createCategoryReader(input, column),
      },
    ],
    featureNames: [`${input.column}=${input.values[1]}`],
    featureLabels: [input.values[1]],
    buildFeatures: ([{ scaled }]) => [{ kind: 'dense', value: scaled }],
  };
};
