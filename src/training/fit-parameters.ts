// Initial values that a layer computes from the training rows, such as the edges of quantile bins.

import { encodeInputs } from '../data/encoding/encode';
import type { SubsetValues } from '../data/subset';
import { mapParameters } from '../model/layers/parameter-spec';
import type { Model } from '../model/model';
import type { Weights } from '../model/weights';

const MAX_SAMPLE_ROWS = 10_000;
const MAX_SAMPLE_CELLS = 4e6;

/** Encodes evenly spaced rows of `train`, and returns a function that copies one feature of them. */
function createFeatureSampler(
  { architecture: { inputCount }, encoding }: Pick<Model, 'architecture' | 'encoding'>,
  train: SubsetValues,
): (featureIndex: number) => Float64Array {
  const rowStride = Math.ceil(train.rows.length / Math.min(MAX_SAMPLE_ROWS, MAX_SAMPLE_CELLS / inputCount));
  const rows = train.rows.filter((_, index) => index % rowStride === 0);
  const values = new Float32Array(rows.length * inputCount);
  encodeInputs(encoding, { ...train, rows }, { values, stride: inputCount }, 0);
  return (featureIndex) => Float64Array.from(rows, (_, row) => values[row * inputCount + featureIndex]);
}

/** Returns the weights of `network`, with values for each missing parameter that has `fitValues`. */
export function fitMissingParameters(
  network: Pick<Model, 'architecture' | 'encoding' | 'weights'>,
  train: SubsetValues,
): Weights {
  let sampleFeature: ReturnType<typeof createFeatureSampler> | undefined;
  return network.architecture.layers.map(({ parameters }, index) => ({
    ...network.weights[index],
    ...mapParameters(parameters, ({ shape: [rowCount, columnCount = 1], fitValues }, name) => {
      const stored = network.weights[index][name];
      if (stored !== undefined || !fitValues) return stored;
      sampleFeature ??= createFeatureSampler(network, train);
      return { rowCount, columnCount, values: Float64Array.from(fitValues(sampleFeature)) };
    }),
  }));
}
