// Trains one workload with a JavaScript library, and prints its rate and error as JSON.

const { readFileSync } = require('node:fs');

const job = JSON.parse(process.argv[2]);
const { shape } = job;
const outputCount = shape.at(-1);
/** These libraries are too slow for more rows of a large table, so they are timed on its first rows. */
const maxRowCount = shape[0] > 100 ? 512 : Infinity;

const floats = new Float32Array(new Uint8Array(readFileSync(job.file)).buffer);
const table = Array.from({ length: floats.length / (shape[0] + 1) }, (_, row) =>
  floats.subarray(row * (shape[0] + 1), (row + 1) * (shape[0] + 1)),
);
const rows = table.slice(0, maxRowCount).map((row) => ({
  input: Array.from(row.subarray(0, -1), (value) => value / job.divisor),
  output:
    outputCount === 1
      ? [row.at(-1)]
      : Array.from({ length: outputCount }, (_, unit) => Number(unit === row.at(-1))),
}));

async function createTfjsModel(backend) {
  const tf = require('@tensorflow/tfjs-core');
  const { layers, sequential } = require('@tensorflow/tfjs-layers');
  require(`@tensorflow/tfjs-backend-${backend}`);
  await tf.setBackend(backend);
  const outputActivation = outputCount === 1 ? 'sigmoid' : 'softmax';
  const createDenseLayer = (units, index) =>
    layers.dense({
      units,
      inputShape: [shape[index]],
      activation: index === shape.length - 2 ? outputActivation : job.activation,
    });
  const model = sequential({ layers: shape.slice(1).map(createDenseLayer) });
  model.compile({
    optimizer: tf.train[job.algorithm](job.learningRate),
    loss: outputCount === 1 ? 'binaryCrossentropy' : 'categoricalCrossentropy',
  });
  const [x, y] = ['input', 'output'].map((key) => tf.tensor2d(rows.map((row) => row[key])));
  return {
    fit: (epochs) => model.fit(x, y, { epochs, batchSize: job.batchSize, verbose: 0, yieldEvery: 'never' }),
    predict: (input) => model.predict(tf.tensor2d([input])).dataSync(),
  };
}

// brain.js and synaptic update after every row, so each row uses the learning rate divided by the batch size.
const rowLearningRate = job.algorithm === 'sgd' ? job.learningRate / job.batchSize : 0.01;

function createBrainModel() {
  const { NeuralNetwork } = require('brain.js');
  const network = new NeuralNetwork({ hiddenLayers: shape.slice(1, -1), activation: job.activation });
  return {
    fit: (iterations) =>
      network.train(rows, { iterations, learningRate: rowLearningRate, errorThresh: 1e-30 }),
    predict: (input) => network.run(input),
  };
}

function createSynapticModel() {
  const { Architect, Neuron, Trainer } = require('synaptic');
  const network = new Architect.Perceptron(...shape);
  const squash = Neuron.squash[{ sigmoid: 'LOGISTIC', tanh: 'TANH', relu: 'RELU' }[job.activation]];
  for (const layer of network.layers.hidden) layer.set({ squash });
  const trainer = new Trainer(network);
  const trainingRows = [...rows];
  return {
    fit: (iterations) =>
      trainer.train(trainingRows, {
        iterations,
        rate: rowLearningRate,
        error: 1e-30,
        shuffle: job.batchSize < rows.length,
      }),
    predict: (input) => network.activate(input),
  };
}

async function main() {
  const peers = {
    tfjsWasm: () => createTfjsModel('wasm'),
    tfjsCpu: () => createTfjsModel('cpu'),
    brain: createBrainModel,
    synaptic: createSynapticModel,
  };
  const { fit, predict } = await peers[job.peer]();
  const chunkEpochs = Math.ceil(job.epochs / 50);
  const computeSquaredErrors = (row) =>
    Array.from(predict(row.input), (value, unit) => (value - row.output[unit]) ** 2);
  const deadline = performance.now() + 1000 * job.seconds;
  let error = null;
  let rate = 0;

  // The rate is the fastest chunk's, and chunks grow after the compared epochs, so warm-up is excluded.
  for (
    let completedEpochs = 0, epochs = chunkEpochs;
    completedEpochs < 2 * chunkEpochs || performance.now() < deadline;
    completedEpochs += epochs
  ) {
    if (completedEpochs === job.epochs && rows.length === table.length) {
      const squaredErrors = rows.slice(0, job.scoredRows).flatMap(computeSquaredErrors);
      error = squaredErrors.reduce((sum, square) => sum + square) / squaredErrors.length;
    }
    if (completedEpochs >= job.epochs) epochs = Math.max(chunkEpochs, Math.round(rate / rows.length / 5));
    const start = performance.now();
    // brain.js and synaptic stop early once their error is 0 or NaN.
    const { iterations = epochs } = await fit(epochs);
    if (iterations < epochs) break;
    rate = Math.max(rate, (1000 * epochs * rows.length) / (performance.now() - start));
  }
  console.log(JSON.stringify({ rate, error }));
}

main();
