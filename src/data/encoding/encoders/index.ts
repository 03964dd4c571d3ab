import type { InputEncoding } from '../../../document/schema';
import { createBinaryCategoryEncoder } from './binary-category';
import { createCategoryIndexEncoder } from './category-index';
import type { ColumnEncoder } from './column-encoder';
import { createDateEncoder } from './date';
import { appendMissingIndicator } from './missing-indicator';
import { createNumericEncoder } from './numeric';
import { createOneHotEncoder } from './one-hot';
import { createTextEncoder } from './text';

/** The first factory that accepts an input encodes it. */
const ENCODER_FACTORIES = [
  createDateEncoder,
  createNumericEncoder,
  createTextEncoder,
  createCategoryIndexEncoder,
  createBinaryCategoryEncoder,
  createOneHotEncoder,
];

export function createColumnEncoder(input: InputEncoding): ColumnEncoder {
  for (const createEncoder of ENCODER_FACTORIES) {
    const encoder = createEncoder(input);
    if (encoder)
      return input.type !== 'text' && input.missingIndicator ? appendMissingIndicator(encoder) : encoder;
  }
  throw new Error(`No encoder accepts the column type ${input.type}`);
}
