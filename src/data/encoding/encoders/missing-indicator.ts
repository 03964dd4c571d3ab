import { ifMissing } from '../scaling';
import { nameDerivedFeatures, type ColumnEncoder } from './column-encoder';

/** Appends a feature that is 1 if the first raw value of `encoder` is missing. */
export function appendMissingIndicator(encoder: ColumnEncoder): ColumnEncoder {
  const { featureNames, featureLabels } = nameDerivedFeatures(encoder.input, ['missing']);
  return {
    ...encoder,
    featureNames: [...encoder.featureNames, ...featureNames],
    featureLabels: [...encoder.featureLabels, ...featureLabels],
    buildFeatures: (values) => [
      ...encoder.buildFeatures(values),
      { kind: 'dense', value: ifMissing(values[0].raw, 1, 0) },
    ],
  };
}
