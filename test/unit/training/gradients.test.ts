import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { Graph } from '../../../src/ir/graph';
import { createTensor, SCALAR_SHAPE } from '../../../src/ir/tensor';
import { resolveArchitecture } from '../../../src/model/architecture';
import { layerTypes } from '../../../src/model/layers';
import { defineWeight } from '../../../src/model/layers/parameter-spec';
import { initializeMissingWeights, initializeParameter, toVector } from '../../../src/model/weights';
import { ModelSession } from '../../../src/training/model-session';
import { Objective } from '../../../src/training/objective';
import { Random } from '../../../src/util/random';
import { createArray, createTestThreadOptions } from '../../support/core';

const EPSILON = 1e-6;
const ACTIVATIONS = [
  'linear',
  'sigmoid',
  'tanh',
  'relu',
  'relu',
  'leakyRelu',
  'elu',
  'gelu',
  'exactGelu',
  'silu',
  'softplus',
  'sine',
  'gaussian',
  'softmax',
  'hardTanh',
];

const createNetworkArbitrary = (minWidth, maxWidth) => {
  const width = fc.integer({ min: minWidth, max: maxWidth });
  const layer = fc.record({
    units: width,
    activation: fc.constantFrom(...ACTIVATIONS),
    sources: fc.array(fc.nat(), { minLength: 1, maxLength: 3 }),
    dropout: fc.constantFrom(0, 0, 0.3),
    hasBias: fc.boolean(),
    isPruned: fc.boolean(),
    prefersTiedWeights: fc.boolean(),
  });
  return fc.record({
    inputCount: width,
    layers: fc.array(layer, { minLength: 1, maxLength: 4 }),
    loss: fc.constantFrom('mse', 'sse', 'huber', 'mae', 'crossEntropy'),
    batchCapacity: width,
    missingRowCount: fc.nat(),
    density: fc.constantFrom(1, 0.3),
    seed: fc.nat(),
  });
};

function toArchitecture({ inputCount, layers, loss }) {
  const widths = [inputCount];
  const getLayerName = (layerIndex) => (layerIndex === 0 ? 'input' : `layer${layerIndex}`);
  const owners = [];
  const specs = layers.map(({ sources, prefersTiedWeights, ...layer }, index) => {
    const isOutput = index === layers.length - 1;
    const from = [index, ...sources.slice(1).map((source) => source % (index + 1))];
    const fanIn = from.reduce((sum, source) => sum + widths[source], 0);
    const owner = prefersTiedWeights ? owners.find((other) => other.fanIn === fanIn) : undefined;
    const units = owner?.units ?? layer.units;
    const requestedActivation =
      isOutput && loss === 'crossEntropy' && layer.activation !== 'sigmoid' ? 'softmax' : layer.activation;
    const name = getLayerName(index + 1);
    widths.push(units);
    if (!owner) owners.push({ name, fanIn, units });
    return {
      name,
      units,
      activation: requestedActivation === 'softmax' && units === 1 ? 'sigmoid' : requestedActivation,
      from: from.map(getLayerName),
      tiedTo: owner?.name,
      dropout: isOutput ? 0 : layer.dropout,
      bias: layer.hasBias ? undefined : false,
    };
  });
  return resolveArchitecture(specs, inputCount, { kind: 'numbers', count: widths.at(-1) });
}

const createSizeArbitrary = (max) => fc.integer({ min: 1, max });

/**
 * Each builder returns the layers that follow the layer `first`, whose output is a grid of the given shape.
 */
const LAYER_BUILDERS = {
  convolution: ({ a, b, flag, activation }, [height, width]) => [
    {
      kind: 'convolution',
      filters: a,
      window: flag && height > 1 ? [2, Math.min(3, width)] : [Math.min(b, width)],
      stride: 1 + (b % 2),
      padding: a % 2,
      activation,
    },
    { kind: 'convolution', filters: b, window: [1, 1], activation: 'tanh' },
  ],
  pooling: ({ a, flag }, [height, width]) => [
    {
      kind: 'pooling',
      pool: flag ? 'max' : 'mean',
      window: [Math.min(2, height), Math.min(3, width)],
      stride: 1 + (a % 3),
    },
  ],
  curve: ({ activation, flag }) => [{ kind: 'curve', activation, ...(flag && { from: ['first', 'input'] }) }],
  layerNorm: ({ activation, flag }) => [
    { kind: 'layerNorm', activation, epsilon: 0.01, ...(flag && { from: ['first', 'input'] }) },
  ],
  add: ({ activation, flag }, shape) => [
    { name: 'branch', units: shape[0] * shape[1] * shape[2], activation: 'tanh' },
    { kind: 'add', activation, from: ['first', 'branch', ...(flag ? ['first'] : [])] },
  ],
  numericEmbedding: ({ a, b, activation }) => [{ kind: 'numericEmbedding', bins: a, width: b, activation }],
  scale: ({ activation, flag }) => [{ kind: 'scale', activation, ...(flag && { from: ['first', 'input'] }) }],
  radial: ({ a, flag }) => [{ kind: 'radial', units: flag ? 70 : a, from: ['first', 'input'] }],
  quadratic: ({ a, b, activation }, shape) => [
    {
      kind: 'quadratic',
      activation,
      pairs: createArray(a, (unit) =>
        [unit, unit * b].map((index) => index % (shape[0] * shape[1] * shape[2])),
      ),
    },
  ],
  mixture: ({ a, b, flag }) => [
    ...createArray(1 + (b % 3), (expert) => ({
      name: `expert${expert}`,
      units: a,
      activation: 'tanh',
      from: ['first'],
    })),
    ...(flag
      ? [{ name: 'gate', units: 1 + (b % 3), activation: b % 3 ? 'softmax' : 'sigmoid', from: ['input'] }]
      : []),
    {
      kind: 'mixture',
      gated: flag,
      from: [...createArray(1 + (b % 3), (expert) => `expert${expert}`), ...(flag ? ['gate'] : [])],
    },
  ],
};

const createLayerTypeArbitrary = (kind, scale = 1) =>
  fc
    .record({
      choices: fc.record({
        a: createSizeArbitrary(9 * scale),
        b: createSizeArbitrary(9),
        flag: fc.boolean(),
        activation: fc.constantFrom('linear', 'tanh', 'relu', 'silu'),
      }),
      shape: fc.tuple(createSizeArbitrary(5 * scale), createSizeArbitrary(6 * scale), createSizeArbitrary(5)),
      batchCapacity: createSizeArbitrary(9 * scale ** 2),
      missingRowCount: fc.nat(),
      seed: fc.nat(),
    })
    .map(({ choices, shape, ...rest }) => {
      const [testedLayer, ...followingLayers] = LAYER_BUILDERS[kind](choices, shape);
      const first = { name: 'first', units: shape[0] * shape[1] * shape[2], activation: 'tanh' };
      const specs = [
        first,
        'window' in testedLayer ? { ...testedLayer, inputShape: shape } : testedLayer,
        ...followingLayers,
        { units: 2 },
      ];
      return {
        ...rest,
        layers: [],
        loss: 'mse',
        density: 1,
        architecture: resolveArchitecture(specs, 3, { kind: 'numbers', count: 2 }),
      };
    });

/** Compiles a random network on random rows, with a graph that outputs the loss and its gradients. */
async function createFixture(network, threadCount) {
  const random = new Random(network.seed, 'test');
  const architecture = network.architecture ?? toArchitecture(network);
  const initialWeights = architecture.layers.map((layer, index) => ({
    weight:
      layer.parameters.weight &&
      initializeParameter(
        // A curve layer's own initializer gives zeros.
        { ...layer, parameters: { weight: defineWeight(layer.weightRowCount, layer.weightColumnCount) } },
        'weight',
        network.seed,
        Uint8Array.from(
          createArray(
            layer.weightRowCount * layer.weightColumnCount,
            () => network.layers[index]?.isPruned && random.nextUniform() < 0.3,
          ),
        ),
      ),
    bias:
      layer.parameters.bias &&
      toVector(initializeParameter(layer, 'bias', 0).values.map((bias) => bias + random.nextNormal() / 4)),
  }));
  const weights = initializeMissingWeights(architecture, initialWeights, 0);
  const shape = { rowCount: network.batchCapacity, density: network.density, hasRowWeights: true };
  const objective = new Objective(architecture, weights, shape, { loss: network.loss, labelSmoothing: 0 });
  const graph = new Graph(network.batchCapacity);
  const rowScale = createTensor(SCALAR_SHAPE, 'state');
  const { totalLoss, gradients } = objective.lowerGradients(graph, rowScale);
  const gradientOutputs = objective.trainableParameters.map(({ value }) =>
    graph.addOutput(gradients.get(value)),
  );
  const { runtime } = await ModelSession.start(
    objective,
    weights,
    { precision: 'f64' },
    [graph],
    createTestThreadOptions(threadCount),
  );

  const fillTable = (table, createValue) =>
    runtime.getMatrixView(table).values.forEach((_, index, values) => (values[index] = createValue(index)));
  const { units } = architecture.output;
  fillTable(objective.inputs, () => (random.nextUniform() < network.density ? random.nextNormal() : 0));
  fillTable(objective.targets, (index) => Number(index % units === Math.floor(index / units) % units));
  fillTable(objective.rowWeights, () => 0.5 + random.nextUniform());
  runtime.getMatrixView(rowScale).values[0] = 1;

  const rowCount = network.batchCapacity - (network.missingRowCount % network.batchCapacity);
  const getElementIndices = (source) => {
    const { getIndex } = runtime.getMatrixView(source);
    return createArray(source.rows * source.columns, (index) =>
      getIndex(Math.floor(index / source.columns), index % source.columns),
    );
  };
  function computeLoss() {
    const { values } = runtime.getMatrixView(totalLoss);
    values.fill(0);
    runtime.getCompiledFunction(graph)(0, rowCount);
    return values.subarray(0, units).reduce((sum, outputLoss) => sum + outputLoss);
  }
  // Run a full batch first, so that stale rows follow the partial batch in memory.
  runtime.getCompiledFunction(graph)(0, network.batchCapacity);
  computeLoss();
  const analyticGradients = gradientOutputs.map((gradient) => {
    const { values } = runtime.getMatrixView(gradient);
    return getElementIndices(gradient).map((elementIndex) => values[elementIndex]);
  });
  return { runtime, objective, computeLoss, analyticGradients, getElementIndices, random };
}

async function checkAgainstFiniteDifferences(network, threadCount) {
  const { runtime, objective, computeLoss, analyticGradients, getElementIndices, random } =
    await createFixture(network, threadCount);
  try {
    objective.trainableParameters.forEach(({ value }, index) => {
      const { values } = runtime.getMatrixView(value);
      const memoryIndices = getElementIndices(value);
      for (const elementIndex of [
        0,
        memoryIndices.length - 1,
        ...createArray(3, () => Math.floor(random.nextUniform() * memoryIndices.length)),
      ]) {
        const original = values[memoryIndices[elementIndex]];
        const [lossAbove, lossAtOriginal, lossBelow] = [EPSILON, 0, -EPSILON].map((step) => {
          values[memoryIndices[elementIndex]] = original + step;
          return computeLoss();
        });
        values[memoryIndices[elementIndex]] = original;
        // At a non-differentiable point, such as relu at 0, any value between the one-sided derivatives is
        // valid.
        const [low, high] = [
          (lossAbove - lossAtOriginal) / EPSILON,
          (lossAtOriginal - lossBelow) / EPSILON,
        ].sort((a, b) => a - b);
        const gradient = analyticGradients[index][elementIndex];
        const tolerance = 1e-8 * Math.max(1, lossAtOriginal);
        assert.ok(
          gradient >= low - tolerance && gradient <= high + tolerance,
          `${gradient} is not within ${low} and ${high}`,
        );
      }
    });
    return { analyticGradients, workerCount: runtime.workerThreads.length };
  } finally {
    await runtime.dispose();
  }
}

describe('gradients of random acyclic networks', () => {
  it('match finite differences on one thread', async () => {
    await fc.assert(
      fc.property(fc.oneof(createNetworkArbitrary(1, 3), createNetworkArbitrary(1, 21)), async (network) => {
        await checkAgainstFiniteDifferences(network, 1);
      }),
      { seed: 1, numRuns: 250 },
    );
  });

  // An embedding reads indices, so test/unit/model/embedding.test.ts checks its gradients.
  for (const kind of Object.keys(layerTypes).filter((name) => name !== 'dense' && name !== 'embedding')) {
    it(`match finite differences through ${kind} layers, bit-identically on three threads`, async () => {
      await fc.assert(
        fc.property(
          createLayerTypeArbitrary(kind),
          async (network) => void (await checkAgainstFiniteDifferences(network, 1)),
        ),
        { seed: 1, numRuns: 60 },
      );
      await fc.assert(
        fc.property(createLayerTypeArbitrary(kind, 3), async (network) => {
          assert.deepEqual(
            (await checkAgainstFiniteDifferences(network, 3)).analyticGradients,
            (await createFixture(network, 1)).analyticGradients,
          );
        }),
        { seed: 1, numRuns: 5, endOnFailure: true },
      );
    });
  }

  it('match finite differences on three threads, and are bit-identical to one thread', async () => {
    let parallelRunCount = 0;
    await fc.assert(
      fc.property(createNetworkArbitrary(49, 231), async (network) => {
        const { analyticGradients, workerCount } = await checkAgainstFiniteDifferences(network, 3);
        assert.deepEqual(analyticGradients, (await createFixture(network, 1)).analyticGradients);
        parallelRunCount += Number(workerCount === 2);
      }),
      { seed: 1, numRuns: 12, endOnFailure: true },
    );
    assert.ok(parallelRunCount >= 10, `only ${parallelRunCount} networks were large enough for threads`);
  });
});
