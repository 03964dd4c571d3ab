import { createTownData } from './categories';
import { createTestDocument } from './networks';

/** Both embeddings, a scale, and a residual block with layer normalization. */
export const FEATURE_LAYERS = [
  { name: 'towns', kind: 'embedding', width: 2 },
  { name: 'bins', kind: 'numericEmbedding', width: 2, bins: 4 },
  { name: 'scale', kind: 'scale' },
  { name: 'first', units: 4, activation: 'tanh' },
  { name: 'norm', kind: 'layerNorm' },
  { name: 'branch', units: 4, activation: 'tanh' },
  { name: 'sum', kind: 'add', from: ['first', 'branch'] },
  {},
];

export const createFeatureLayerDocument = (training = {}) =>
  createTestDocument(createTownData(34, 136), FEATURE_LAYERS, {
    algorithm: 'adam',
    learningRate: 0.02,
    epochs: 3,
    ...training,
  });
