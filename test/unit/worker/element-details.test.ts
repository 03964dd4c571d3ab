import assert from 'node:assert/strict';
import {
  assertClose,
  createArray,
  evaluateInProcess,
  roundTripDocument,
  trainInProcess,
} from '../../support/core';
import { createFeatureLayerDocument } from '../../support/feature-layers';
import { createTestDocument } from '../../support/networks';
import {
  createConnectionRef,
  createEndpoint,
  MANUAL_WEIGHTS_DOCUMENT,
  openTestEditor,
} from '../../support/view-fixtures';

describe('the details query', () => {
  const computeLoss = async (mutateLayers) => {
    const document = structuredClone(MANUAL_WEIGHTS_DOCUMENT);
    mutateLayers(document.layers);
    return (await evaluateInProcess(roundTripDocument(document))).metrics.train.loss;
  };
  const computeNumericalGradient = async (perturb) =>
    ((await computeLoss((layers) => perturb(layers, 1e-5))) -
      (await computeLoss((layers) => perturb(layers, -1e-5)))) /
    2e-5;

  it('returns a connection’s name, weight and loss gradient', async () => {
    const { sendQuery } = await openTestEditor(MANUAL_WEIGHTS_DOCUMENT);
    const { title, weight } = await sendQuery(
      'elementDetails',
      createConnectionRef(createEndpoint('input', 1), createEndpoint('h', 0)),
    );
    assert.deepEqual([title, weight.value], ['b → h #1', -2]);
    assertClose(
      weight.gradient,
      await computeNumericalGradient((layers, epsilon) => (layers[0].weights[0][1] += epsilon)),
      1e-8,
    );
    const skipConnection = await sendQuery(
      'elementDetails',
      createConnectionRef(createEndpoint('input', 0), createEndpoint('output', 0)),
    );
    assertClose(
      skipConnection.weight.gradient,
      await computeNumericalGradient((layers, epsilon) => (layers[1].weights[0][3] += epsilon)),
      1e-8,
    );
    assert.equal(
      (
        await sendQuery(
          'elementDetails',
          createConnectionRef(createEndpoint('input', 0), createEndpoint('h', 1)),
        )
      ).weight,
      undefined,
    );
  });

  it('returns a neuron’s bias, strongest inputs, output statistics and health', async () => {
    const { sendQuery } = await openTestEditor(MANUAL_WEIGHTS_DOCUMENT);
    const { bias, inputs, activationStats } = await sendQuery('elementDetails', {
      kind: 'neuron',
      ...createEndpoint('h', 0),
    });
    assertClose(
      bias.gradient,
      await computeNumericalGradient((layers, epsilon) => (layers[0].bias[0] += epsilon)),
      1e-8,
    );
    assert.deepEqual(
      inputs.map(({ name, weight }) => [name, weight]),
      [
        ['b', -2],
        ['a', 0.5],
      ],
    );
    assertClose([activationStats.min, activationStats.max], [Math.tanh(-1.9), Math.tanh(0.6)], 1e-12);
    assert.equal(activationStats.health, undefined);
    assert.equal(
      (await sendQuery('elementDetails', { kind: 'neuron', ...createEndpoint('h', 2) })).activationStats
        .health,
      'dead',
    );
  });

  it('returns a gradient after a step activation, but none before it', async () => {
    const { sendQuery } = await openTestEditor({
      ...MANUAL_WEIGHTS_DOCUMENT,
      layers: MANUAL_WEIGHTS_DOCUMENT.layers.with(0, {
        ...MANUAL_WEIGHTS_DOCUMENT.layers[0],
        activation: 'step',
      }),
    });
    assert.equal(
      (
        await sendQuery(
          'elementDetails',
          createConnectionRef(createEndpoint('input', 1), createEndpoint('h', 0)),
        )
      ).weight.gradient,
      undefined,
    );
    assert.notEqual(
      (
        await sendQuery(
          'elementDetails',
          createConnectionRef(createEndpoint('h', 0), createEndpoint('output', 0)),
        )
      ).weight.gradient ?? 0,
      0,
    );
  });

  it('reshapes a neuron’s weights to the input image', async () => {
    const columns = createArray(25, (pixel) => `pixel${pixel}`);
    const data = {
      columns: [...columns, 'y'],
      rows: createArray(2, (row) => createArray(26, () => row)),
      targets: ['y'],
    };
    const { sendQuery } = await openTestEditor(
      createTestDocument(data, [{ weights: [createArray(25, (pixel) => Number(pixel === 7))] }]),
    );
    const { weightImage } = await sendQuery('elementDetails', {
      kind: 'neuron',
      ...createEndpoint('output', 0),
    });
    assert.deepEqual([weightImage.rows, weightImage.columns, weightImage.levels.indexOf(127)], [5, 5, 7]);
  });

  it('applies a dragged weight to one query only, also in a frozen layer', async () => {
    const { sendQuery } = await openTestEditor({
      ...MANUAL_WEIGHTS_DOCUMENT,
      layers: MANUAL_WEIGHTS_DOCUMENT.layers.with(0, { ...MANUAL_WEIGHTS_DOCUMENT.layers[0], frozen: true }),
    });
    const element = createConnectionRef(createEndpoint('input', 1), createEndpoint('h', 0));
    assert.equal(
      (await sendQuery('elementDetails', element, { dragged: { element, value: 4 } })).weight.value,
      4,
    );
    assert.equal((await sendQuery('elementDetails', element)).weight.value, -2);
  });
});

describe('the details of a neuron', () => {
  let document, getNeuronDetails;
  before(async () => {
    ({ document } = await trainInProcess(createFeatureLayerDocument()));
    const { sendQuery } = await openTestEditor(document);
    getNeuronDetails = (layer, unit) => sendQuery('elementDetails', { kind: 'neuron', layer, unit });
  });

  it('have the factor of a scale layer, and the gain of a layerNorm layer', async () => {
    const [scale, norm] = [await getNeuronDetails('scale', 3), await getNeuronDetails('norm', 1)];
    assert.equal(scale.title, 'town[0] in scale');
    assertClose(
      [scale.gain.value, norm.gain.value],
      [document.layers[2].weights[3][0], document.layers[4].parameters.gain[1][0]],
      1e-6,
    );
    assert.ok(Math.abs(scale.gain.gradient) > 0 && Math.abs(norm.gain.gradient) > 0);
  });

  it('have the function of a learned neuron of a numeric embedding', async () => {
    assert.equal((await getNeuronDetails('bins', 0)).piecewiseLinear, undefined);
    const { knotValues } = (await getNeuronDetails('bins', 2)).piecewiseLinear;
    const weightSum = document.layers[1].weights[0].reduce(
      (sum, weight, column) => sum + (column % 2) * weight,
      0,
    );
    assertClose([knotValues[0], knotValues.at(-1)], [-weightSum / 2, weightSum / 2], 1e-6);
  });
});
