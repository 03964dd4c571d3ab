// The schema of a `.mlp.json` file. Its types, its validation and its JSON Schema all derive from it.

import * as z from 'zod';
import { activations } from '../ir/activations';
import { losses } from '../ir/losses';
import { schedules } from '../ir/schedules';
import { layerSettingsShape, layerTypes } from '../model/layers';
import { defineOptional } from '../util/zod';
import { dataSchema, fittedSplitShape } from './data-schema';
import { encodingSchema } from './encoding-schema';
import { fractionSchema, nonNegativeSchema, stringListSchema } from './value-schemas';

export type * from './column-format-schema';
export type * from './data-schema';
export type * from './encoding-schema';

export const FORMAT_VERSION = 1;

const createKeyEnum = <Name extends string>(table: Record<Name, unknown>) =>
  z.enum(Object.keys(table) as Name[]);
const getEnumDescriptions = (table: Record<string, { description: string }>) => ({
  enumDescriptions: Object.values(table).map(({ description }) => description),
});

const weightsFileSchema = z
  .string()
  .regex(/^[^/\\]+\.safetensors$/, 'Expected the name of a .safetensors file beside the document');

export const MAX_MEMBERS = 32;

/** The parameters of one layer in a member of an ensemble other than the first. */
const memberSchema = z.strictObject({
  weights: z.array(z.array(z.number().nullable())).optional(),
  bias: z.array(z.number()).optional(),
  parameters: z.record(z.string(), z.array(z.array(z.number()))).optional(),
});

export const layerSchema = z.strictObject({
  name: defineOptional(z.string().min(1), 'The name by which `from` and `tiedTo` refer to this layer'),
  kind: defineOptional(createKeyEnum(layerTypes).meta(getEnumDescriptions(layerTypes)), 'Default: dense'),
  ...layerSettingsShape,
  units: defineOptional(
    z.int().min(1),
    'The number of neurons. For the output layer, the targets determine it',
  ),
  activation: defineOptional(
    createKeyEnum(activations).meta(getEnumDescriptions(activations)),
    'Default: relu, or for the output layer the one that suits the targets',
  ),
  threshold: defineOptional(
    z.union([z.number(), z.array(z.number())], 'Expected a number, or one for each neuron'),
    'For step: the pre-activation at which a neuron fires, for the layer or per neuron. Default: 0',
  ),
  levels: defineOptional(
    z.tuple([z.number(), z.number()]).refine(([low, high]) => low < high, 'Expected the lower value first'),
    'For step: the output below the threshold, and at or above it. Default: [0, 1]',
  ),
  from: defineOptional(
    stringListSchema.min(1),
    'Earlier layers, or "input", concatenated in this order. Default: the previous layer',
  ),
  frozen: defineOptional(z.boolean(), 'Excludes this layer’s parameters from training'),
  tiedTo: defineOptional(z.string(), 'An earlier layer whose weight matrix this one uses, with its own bias'),
  dropout: defineOptional(
    fractionSchema,
    'The fraction of this layer’s outputs that each training step sets to zero',
  ),
  weights: defineOptional(
    z.union(
      [z.array(z.array(z.number().nullable())), weightsFileSchema],
      'Expected one list of numbers per neuron',
    ),
    'One row per neuron and one column per incoming value; null is a pruned connection',
  ),
  bias: defineOptional(
    z.union(
      [z.array(z.number()), z.literal(false), weightsFileSchema],
      'Expected one number per neuron, or false',
    ),
    'One number per neuron, or false for none',
  ),
  parameters: defineOptional(
    z
      .record(z.string(), z.union([z.array(z.array(z.number())), weightsFileSchema]))
      .refine(
        (parameters) => !('weight' in parameters || 'bias' in parameters),
        'Expected no "weight" or "bias" here: use the layer’s "weights" and "bias"',
      ),
    'The parameters that the layer type has besides weights and bias, by name, each as rows of numbers',
  ).meta({ doNotSuggest: true }),
  members: defineOptional(
    z.union(
      [z.array(memberSchema).max(MAX_MEMBERS - 1), weightsFileSchema],
      'Expected a list of objects with "weights", "bias" and "parameters"',
    ),
    'This layer’s parameters in each member of an ensemble after the first. Written by training',
  ).meta({ doNotSuggest: true }),
});

const ALGORITHMS = {
  sgd: { description: 'Gradient descent: w ← w − γ ∂E/∂w, with optional momentum' },
  adam: {
    description: 'Gradient descent with running estimates of each gradient’s first and second moments',
  },
  rmsprop: { description: 'Gradient descent with a running estimate of each gradient’s second moment' },
  rprop: { description: 'Resilient backpropagation: a step size for each weight, from the gradient’s sign' },
  lbfgs: { description: 'A quasi-Newton method on all rows, for smooth problems' },
  levenbergMarquardt: {
    description: 'Damped Gauss-Newton: fits small networks to squared error very closely',
  },
  leastSquares: { description: 'Solves for a linear output layer directly' },
  perceptron: { description: 'Rosenblatt’s rule for a layer of threshold units' },
  hebb: { description: 'The supervised Hebb rule, W = T Pᵀ' },
  pDelta: { description: 'The p-delta rule for threshold units that vote' },
  gmdh: { description: 'Grows layers of quadratic neurons, and prunes them on validation rows' },
};

const trainingSchema = z.strictObject({
  algorithm: defineOptional(
    createKeyEnum(ALGORITHMS).meta(getEnumDescriptions(ALGORITHMS)),
    'The training algorithm. Setting it turns off the tuned defaults, such as regularization. Default: a tuned Adam',
  ),
  loss: defineOptional(
    createKeyEnum(losses).meta(getEnumDescriptions(losses)),
    'Default: crossEntropy for probabilities, else mse',
  ),
  learningRate: defineOptional(z.number().positive(), 'The step size'),
  schedule: defineOptional(
    createKeyEnum(schedules).meta(getEnumDescriptions(schedules)),
    'How the learning rate changes over the epochs',
  ),
  momentum: defineOptional(
    fractionSchema,
    'For sgd: the fraction of the previous step that is added to the next. Default: 0',
  ),
  nesterov: defineOptional(z.boolean(), 'For sgd: use Nesterov momentum'),
  beta1: defineOptional(fractionSchema, 'For adam: the decay of the gradient’s moving average. Default: 0.9'),
  beta2: defineOptional(
    fractionSchema,
    'For adam: the decay of the squared gradient’s moving average. Default: 0.999 if the algorithm is named',
  ),
  batchSize: defineOptional(
    z.union([z.int().min(1), z.literal('full')], 'Expected a positive integer, or "full"'),
    'Rows per step',
  ),
  epochs: defineOptional(z.int().min(1), 'The maximum number of passes over the training rows'),
  patience: defineOptional(
    z.int().min(0),
    'Stop after this many epochs without a better validation loss. 0 for never',
  ),
  shuffle: defineOptional(z.boolean(), 'Shuffle the rows each epoch. Default: true'),
  l1: defineOptional(nonNegativeSchema, 'Adds l1 Σ|w| to the loss'),
  l2: defineOptional(nonNegativeSchema, 'Adds ½ l2 Σw² to the loss'),
  weightDecay: defineOptional(
    nonNegativeSchema,
    'Each step shrinks the weights by learningRate × weightDecay, as in AdamW',
  ),
  weightAveraging: defineOptional(
    fractionSchema,
    'Validates and stores a moving average of the weights, whose time constant is this fraction of the run. 0 for none',
  ),
  inputGain: defineOptional(
    z.number().positive(),
    'Multiplies the input weights at initialization. Default: 1',
  ),
  inputShrinkage: defineOptional(
    nonNegativeSchema,
    'Each step moves the weights of the inputs toward 0 by learningRate × inputShrinkage, which suppresses uninformative inputs',
  ),
  noiseShrinkage: defineOptional(
    nonNegativeSchema,
    'Additional inputShrinkage for poorly separable classes: largest while the loss is slightly below the baseline loss, and an eighth of that at half the baseline loss',
  ),
  adaptiveDecay: defineOptional(
    z.boolean(),
    'Multiplies weightDecay and inputShrinkage by the last epoch’s loss per row, up to 1',
  ),
  adversarial: defineOptional(
    nonNegativeSchema,
    'Trains on rows perturbed by this many standard deviations in the direction that raises their loss, or for classification toward the decision boundary',
  ),
  embeddingPrior: defineOptional(
    z.boolean(),
    'Regularizes each value of an embedding by noise and a Gaussian prior, the more strongly the fewer rows have it, and triples its learning rate',
  ),
  clipNorm: defineOptional(
    nonNegativeSchema,
    'The gradient is scaled down to at most this L2 norm. 0 for no clipping',
  ),
  labelSmoothing: defineOptional(
    fractionSchema,
    'The fraction of each class label that is spread over all classes',
  ),
  classWeights: defineOptional(
    z.union(
      [z.literal('balanced'), z.record(z.string(), nonNegativeSchema)],
      'Expected "balanced", or a weight for each class',
    ),
    'The weight of each class in the loss',
  ),
  restarts: defineOptional(
    z.int().min(0).max(10_000),
    'The number of additional runs from reinitialized weights. The best run is used. Default: 0',
  ),
  ensemble: defineOptional(
    z.int().min(1).max(MAX_MEMBERS),
    'The number of networks whose outputs are averaged. Each holds out one fold of the training rows. 1 is a single network',
  ),
  pseudoInverse: defineOptional(
    z.boolean(),
    'For hebb: W = T P⁺, which recalls any independent patterns exactly',
  ),
  precision: defineOptional(
    z.enum(['f32', 'f64']),
    'The floating-point precision: f32 is faster, and f64 more accurate',
  ),
  seed: defineOptional(z.int(), 'The random seed of initialization, shuffling and dropout. Default: 1'),
});

const createListSchema = <Value extends z.ZodType>(value: Value) =>
  z.array(value).min(1, 'Expected at least one value');
/** One value, or a list to choose from. */
const createChoicesSchema = <Value extends z.ZodType>(value: Value) =>
  z.union([value, createListSchema(value)], 'Expected a value, or a list of them');
const createChoicesOrRangeSchema = (value: z.ZodNumber) =>
  z.union(
    [
      value,
      createListSchema(value),
      z
        .strictObject({ min: value, max: value })
        .refine(({ min, max }) => min <= max, { error: 'Expected at least "min"', path: ['max'] }),
    ],
    'Expected a number, a list of them, or { "min": …, "max": … }',
  );

export const MAX_TRIALS = 10_000;
export const MAX_FOLDS = 100;
export const MAX_SEARCH_SECONDS = 1e6;

const searchSchema = z.strictObject({
  depth: defineOptional(
    createChoicesOrRangeSchema(z.int().min(0).max(16)),
    'The number of hidden layers. Default: around the default network’s, or 0',
  ),
  width: defineOptional(
    createChoicesOrRangeSchema(z.int().min(1)),
    'The units of each hidden layer. Default: from an eighth of the default network’s to twice as many',
  ),
  activation: defineOptional(
    createChoicesSchema(createKeyEnum(activations)),
    'Of the hidden layers. Default: the default network’s, silu, relu or tanh',
  ),
  dropout: defineOptional(
    createChoicesOrRangeSchema(fractionSchema),
    'Of the hidden layers. Default: from 0 to 0.2 above the default network’s',
  ),
  learningRate: defineOptional(
    createChoicesOrRangeSchema(z.number().positive()),
    'Default: a range around the training default for the table',
  ),
  batchSize: defineOptional(
    createChoicesOrRangeSchema(z.int().min(1)),
    'Default: a range around the training default for the table',
  ),
  weightDecay: defineOptional(
    createChoicesOrRangeSchema(nonNegativeSchema),
    'Default: a range around the training default for the table',
  ),
  epochs: defineOptional(
    z.int().min(1),
    'The number of epochs of the best trials. Default: twice the training default for the table',
  ),
  trials: defineOptional(z.int().min(1).max(MAX_TRIALS), 'The number of trials. Default: 30'),
  seconds: defineOptional(
    z.number().positive().max(MAX_SEARCH_SECONDS),
    'The time limit of the search, in seconds. Default: no limit',
  ),
  folds: defineOptional(
    z.int().min(1).max(MAX_FOLDS),
    'The number of cross-validation folds per trial. 1 uses a single holdout split. Default: 5, and fewer for a large table',
  ),
  seed: defineOptional(z.int(), 'The random seed of the search. Default: 1'),
});

const scoreSchema = z.strictObject({
  rows: z.int(),
  loss: z.number(),
  accuracy: z.number().optional(),
  rmse: z.number().optional(),
});

const fittedSchema = z.strictObject({
  ...encodingSchema.shape,
  training: trainingSchema,
  fingerprint: z.strictObject({
    trainingRows: z.string(),
    rows: z.string(),
    settings: z.string(),
    weights: z.string(),
    folds: z.string().optional(),
  }),
  ...fittedSplitShape,
  defaultEnsemble: defineOptional(z.int().min(1), 'The member count, if the run chose it by default'),
  heldOut: z
    .boolean()
    .describe('Whether the weights are known never to have trained on a validation or test row'),
  epochs: z.int(),
  bestEpoch: z.int(),
  scores: z.strictObject({
    train: scoreSchema,
    validation: scoreSchema.optional(),
    test: scoreSchema.optional(),
    outOfFold: scoreSchema.optional(),
  }),
});

export const documentSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(FORMAT_VERSION).describe('The version of the file format'),
  description: defineOptional(z.string(), 'What this network is for'),
  data: dataSchema.describe('The table to learn from'),
  layers: defineOptional(
    z.array(layerSchema).min(1),
    'In order of evaluation; the last is the output. Default: chosen from the data',
  ),
  training: defineOptional(trainingSchema, 'The training algorithm and its hyperparameters'),
  search: defineOptional(searchSchema, 'The search space and budget of Tune'),
  fitted: defineOptional(
    fittedSchema,
    'The encoding, settings and scores of the last run. Written by training',
  ),
});

export type NetworkDocument = z.infer<typeof documentSchema>;
export type LayerSpec = z.infer<typeof layerSchema>;
export type TrainingSpec = z.infer<typeof trainingSchema>;
export type SearchSpec = z.infer<typeof searchSchema>;
export type FittedState = z.infer<typeof fittedSchema>;

/** Targets draft 7, the newest that VS Code fully supports. */
export const buildJsonSchema = (): object => z.toJSONSchema(documentSchema, { target: 'draft-7' });
