// The editor's labels for the keys of a document and for their enumerated values.

/** Labels that differ from the identifier split into words. */
const LABELS: Partial<Record<string, string>> = {
  // Keys
  kind: 'type',
  nesterov: 'Nesterov',
  beta1: 'beta 1',
  beta2: 'beta 2',
  l1: 'L1 penalty',
  l2: 'L2 penalty',
  clipNorm: 'gradient clipping',
  pseudoInverse: 'pseudo-inverse',
  nonNegative: 'non-negative',
  'data.seed': 'split seed',
  'data.scale': 'scaling',
  'data.decimal': 'decimal mark',
  'data.inference': 'inference rules',
  'data.generate.name': 'pattern',
  'data.generate.seed': 'pattern seed',
  'data.generate.inputs': 'features',
  // Values
  sgd: 'SGD',
  adam: 'Adam',
  rmsprop: 'RMSProp',
  rprop: 'Rprop',
  lbfgs: 'L-BFGS',
  levenbergMarquardt: 'Levenberg-Marquardt',
  hebb: 'Hebb',
  pDelta: 'p-delta',
  gmdh: 'GMDH',
  mse: 'mean squared error',
  mae: 'mean absolute error',
  sse: 'sum of squares',
  huber: 'Huber',
  crossEntropy: 'cross-entropy',
  warmupCosine: 'warm-up, cosine',
  f32: '32-bit',
  f64: '64-bit',
  minmax: 'min-max',
  xor: 'XOR',
  dmy: 'day first',
  mdy: 'month first',
  '.': 'point',
  ',': 'comma',
  true: 'yes',
  false: 'no',
};

/** Formats a key such as `learningRate`, or an enumerated value such as `crossEntropy`. */
export const formatIdentifier = (identifier: string): string =>
  LABELS[identifier] ?? identifier.replace(/\B[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

/** Formats the key at `path`, such as `['training', 'learningRate']`. */
export const formatSettingLabel = (path: readonly (string | number)[]): string =>
  LABELS[path.join('.')] ?? formatIdentifier(String(path.at(-1)));
