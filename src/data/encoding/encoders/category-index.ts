// A category with many values is one feature: the unscaled index that an embedding layer looks up.

import { createCategoryReader } from '../label-indexer';
import { nameDerivedFeatures, type ColumnEncoderFactory } from './column-encoder';

/** `values[i]` has index i + 1. Rare, unseen and missing values share index 0. */
export const INDEX_SCALING = { missing: -1, center: -1, factor: 1 };

export const createCategoryIndexEncoder: ColumnEncoderFactory = (input) => {
  if (input.type !== 'category' || !input.isIndex) return undefined;
  return {
    input,
    categories: input.values,
    rawValues: [
      {
        scaling: INDEX_SCALING,
        createReader: (column) => createCategoryReader(input, column),
      },
    ],
    ...nameDerivedFeatures(input, ['index']),
    buildFeatures: ([{ scaled }]) => [{ kind: 'dense', value: scaled }],
  };
};
