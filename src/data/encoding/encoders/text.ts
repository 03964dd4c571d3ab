// Free text has one feature per word of its vocabulary, which indicates that the cell contains the word.

import { nameDerivedFeatures, type ColumnEncoderFactory } from './column-encoder';

export const createTextEncoder: ColumnEncoderFactory = (input) => {
  if (input.type !== 'text') return undefined;
  return {
    input,
    rawValues: [],
    ...nameDerivedFeatures(
      input,
      input.words.map((word) => `"${word}"`),
    ),
    buildFeatures: () => [{ kind: 'words', words: input.words, activeValue: input.factor }],
  };
};
