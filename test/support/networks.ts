import { TOY_DATASETS } from '../../src/document/templates';

export const XOR = TOY_DATASETS['XOR truth table'];
export const createTestDocument = (data, layers, training) => ({ version: 1, data, layers, training });
export const createMoonsSpec = (rowCount, overrides = {}) => ({
  generate: { name: 'moons', rows: rowCount, noise: 0.35 },
  targets: ['class'],
  ...overrides,
});
