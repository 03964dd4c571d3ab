// A number, boolean or date is one feature: its scaled value.

import type { NumericInput } from '../../../document/schema';
import { hasLargeCenter } from '../scaling';
import type { ColumnEncoderFactory } from './column-encoder';

const isFloat32Integer = (value: number): boolean => Number.isInteger(value) && Math.abs(value) < 2 ** 24;

/** True for values such as latitudes within a town, or Unix timestamps. */
const needsFloat64 = (input: NumericInput): boolean =>
  hasLargeCenter(input) && !(isFloat32Integer(input.min) && isFloat32Integer(input.max));

export const createNumericEncoder: ColumnEncoderFactory = (input) => {
  if (input.type === 'category' || input.type === 'text') return undefined;
  return {
    input,
    numberUnit: input.type === 'date' ? 'days since 1970-01-01' : undefined,
    needsFloat64: needsFloat64(input),
    rawValues: [{ scaling: input, finiteRange: input }],
    featureNames: [input.column],
    featureLabels: [''],
    buildFeatures: ([{ scaled }]) => [{ kind: 'dense', value: scaled }],
  };
};
