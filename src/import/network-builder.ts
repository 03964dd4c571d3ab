// Builds network layers from symbolic weighted sums.

import type { LayerSpec } from '../document/schema';
import type { ActivationName } from '../ir/activations';
import { toVector, type LayerWeights } from '../model/weights';
import { InputError } from '../util/errors';
import { checkLimit } from '../util/limits';
import { pluralize } from '../util/text';
import { createAffineTensor, type AffineTensor, type WeightedSum } from './symbolic-values';

/** Bounds time and memory. A weight costs 1, and a sum costs `COST_PER_SUM` for its objects. */
const MAX_IMPORT_COST = 160e6;
const COST_PER_SUM = 40;
const UNIT_WEIGHTS = [1];

/** A range of consecutive neuron indices: the inputs, or one layer. */
export interface NeuronRange {
  readonly startIndex: number;
  readonly units: number;
}

export interface BuiltLayer extends NeuronRange {
  readonly spec: LayerSpec;
  readonly from: readonly NeuronRange[];
  readonly weights: LayerWeights;
}

/** A network input: (the ONNX model's input at index `column` − `center`) × `factor`. */
export interface ScaledInput {
  readonly column: number;
  readonly center: number;
  readonly factor: number;
}

const containsNeuron = ({ startIndex, units }: NeuronRange, neuron: number): boolean =>
  neuron >= startIndex && neuron < startIndex + units;
const isIdentitySum = ({ neurons, weights, bias }: WeightedSum): boolean =>
  neurons.length === 1 && weights[0] === 1 && !bias;

/** Neuron indices cover the model's raw inputs, then the network's scaled inputs, then each layer. */
export class NetworkBuilder {
  readonly layers: BuiltLayer[] = [];
  readonly rawInput: NeuronRange;
  readonly input: NeuronRange;
  scaling: readonly ScaledInput[];
  private parameterCount = 0;
  private cost = 0;

  constructor(
    inputCount: number,
    private isScalingFixed: boolean,
  ) {
    checkLimit('columns', inputCount, `The model has ${pluralize(inputCount, 'input')}`);
    this.addCost(inputCount);
    this.rawInput = { startIndex: 0, units: inputCount };
    this.input = { startIndex: inputCount, units: inputCount };
    this.scaling = Array.from({ length: inputCount }, (_, column) => ({ column, center: 0, factor: 1 }));
  }

  /** Call before allocating. Throws if the total cost exceeds `MAX_IMPORT_COST`. */
  addCost(sumCount: number, weightCount = 0): void {
    this.cost += sumCount * COST_PER_SUM + weightCount;
    if (!(this.cost <= MAX_IMPORT_COST))
      throw new InputError(
        'limit-exceeded',
        'The model is too large to import: its operators handle too many values.',
      );
  }

  createIdentitySums({ startIndex, units }: NeuronRange): WeightedSum[] {
    this.addCost(units);
    return Array.from({ length: units }, (_, unit) => ({
      neurons: [startIndex + unit],
      weights: UNIT_WEIGHTS,
    }));
  }

  /** Makes the first layer's input `tensor` the input scaling, if it scales each raw input exactly once. */
  extractInputScaling(tensor: AffineTensor): void {
    if (this.isScalingFixed) return;
    this.isScalingFixed = true;
    const { sums } = tensor;
    const isScaledInput = ({ neurons, weights, isLearned }: WeightedSum) =>
      neurons.length === 1 && weights[0] !== 0 && !isLearned;
    const columns = new Set(sums.map(({ neurons }) => neurons[0]));
    if (sums.length !== this.rawInput.units || columns.size !== sums.length || !sums.every(isScaledInput))
      return;
    this.scaling = sums.map(({ neurons, weights, bias = 0 }) => ({
      column: neurons[0],
      center: 0 - bias / weights[0],
      factor: weights[0],
    }));
    tensor.sums = this.createIdentitySums(this.input);
  }

  addLayer(spec: LayerSpec, from: readonly NeuronRange[], units: number, weights: LayerWeights): BuiltLayer {
    // A layer that is not dense is built once without its activation, and once with it.
    const minLayerCount = Math.ceil(this.layers.length / 2);
    checkLimit('layers', minLayerCount, `The network has at least ${minLayerCount} layers`);
    const lastLayer = this.layers.at(-1) ?? this.input;
    const layer = { spec, from, weights, units, startIndex: lastLayer.startIndex + lastLayer.units };
    this.layers.push(layer);
    this.isScalingFixed = true;
    return layer;
  }

  /** Returns the layer whose neurons equal `sums` exactly and in order, if any. */
  findLayer(sums: readonly WeightedSum[]): BuiltLayer | undefined {
    return this.layers.find((layer) => this.matchesRange(layer, sums));
  }

  /** Makes `tensor` the neurons of one range, adding a linear layer if no existing range matches. */
  materialize(tensor: AffineTensor): NeuronRange {
    const source = this.findMatchingRange(tensor) ?? this.addDenseLayer(tensor.sums, 'linear');
    tensor.sums = this.createIdentitySums(source);
    return source;
  }

  /**
   * Adds an add layer if one operand is a whole layer, and the other is one too or has learned weights.
   * Otherwise returns undefined, since the sum needs no layer of its own.
   */
  addResidualLayer(a: AffineTensor, b: AffineTensor): BuiltLayer | undefined {
    const [wholeLayers, others] = [true, false].map((isWhole) =>
      [a, b].filter((operand) => (this.findMatchingRange(operand) !== undefined) === isWhole),
    );
    if (wholeLayers.length === 0 || !others.every(({ sums }) => sums.every(({ isLearned }) => isLearned)))
      return undefined;
    const from = [this.materialize(a), this.materialize(b)];
    return this.addLayer({ kind: 'add', activation: 'linear' }, from, a.sums.length, {});
  }

  /** Adds a dense layer, unless `sums` permutes a linear non-dense layer, which takes `activation` itself. */
  applyActivation({ shape, sums }: AffineTensor, activation: ActivationName): AffineTensor {
    const source = this.findRange(sums[0].neurons[0]);
    const spatialLayer = this.layers.find(
      (layer) => layer === source && layer.spec.kind && layer.spec.activation === 'linear',
    );
    const isPermutation = (layer: NeuronRange) =>
      sums.length === layer.units &&
      sums.every((sum) => isIdentitySum(sum) && containsNeuron(layer, sum.neurons[0])) &&
      new Set(sums.map(({ neurons }) => neurons[0])).size === layer.units;
    if (!spatialLayer || !isPermutation(spatialLayer))
      return createAffineTensor(shape, this.createIdentitySums(this.addDenseLayer(sums, activation)));
    const { spec, from, units, weights, startIndex } = spatialLayer;
    const neurons = this.createIdentitySums(this.addLayer({ ...spec, activation }, from, units, weights));
    return createAffineTensor(
      shape,
      sums.map((sum) => neurons[sum.neurons[0] - startIndex]),
    );
  }

  /** Connections that are in no sum are pruned. A layer that only adds or scales is frozen. */
  addDenseLayer(sums: readonly WeightedSum[], activation: ActivationName): BuiltLayer {
    const from = this.findSourceRanges(sums);
    const columnCount = from.reduce((total, { units }) => total + units, 0);
    const weightCount = sums.length * columnCount;
    this.parameterCount += weightCount;
    checkLimit(
      'parameters',
      this.parameterCount,
      `The network has at least ${pluralize(this.parameterCount, 'weight')}`,
    );

    const lastLayer = this.layers.at(-1) ?? this.input;
    this.addCost(0, lastLayer.startIndex + lastLayer.units);
    const columnIndices = new Int32Array(lastLayer.startIndex + lastLayer.units);
    let nextColumn = 0;
    for (const { startIndex, units } of from)
      for (let unit = 0; unit < units; unit++) columnIndices[startIndex + unit] = nextColumn++;
    const rawScaling: ScaledInput[] = [];
    this.scaling.forEach((input, unit) => {
      columnIndices[input.column] = columnIndices[this.input.startIndex + unit];
      rawScaling[input.column] = input;
    });

    const values = new Float64Array(weightCount);
    const pruningMask = new Uint8Array(weightCount).fill(1);
    const bias = Float64Array.from(sums, (sum) => sum.bias ?? 0);
    sums.forEach(({ neurons, weights }, row) => {
      neurons.forEach((neuron, term) => {
        const weightIndex = row * columnCount + columnIndices[neuron];
        const inputScaling = neuron < this.rawInput.units ? rawScaling[neuron] : undefined;
        values[weightIndex] += inputScaling ? weights[term] / inputScaling.factor : weights[term];
        if (inputScaling) bias[row] += weights[term] * inputScaling.center;
        pruningMask[weightIndex] = 0;
      });
    });
    const hasBias = sums.some((sum, row) => sum.bias !== undefined || bias[row] !== 0);
    const spec: LayerSpec = {
      units: sums.length,
      activation,
      ...(!sums.some(({ isLearned }) => isLearned) && { frozen: true }),
      ...(!hasBias && { bias: false }),
    };
    return this.addLayer(spec, from, sums.length, {
      weight: {
        rowCount: sums.length,
        columnCount,
        values,
        pruningMask: pruningMask.includes(1) ? pruningMask : undefined,
      },
      bias: hasBias ? toVector(bias) : undefined,
    });
  }

  private findMatchingRange({ sums }: AffineTensor): NeuronRange | undefined {
    return [this.input, ...this.layers].find((range) => this.matchesRange(range, sums));
  }

  private matchesRange({ startIndex, units }: NeuronRange, sums: readonly WeightedSum[]): boolean {
    return (
      sums.length === units &&
      sums.every((sum, unit) => isIdentitySum(sum) && sum.neurons[0] === startIndex + unit)
    );
  }

  private findRange(neuron: number): NeuronRange {
    if (neuron < this.input.startIndex + this.input.units) return this.input;
    return this.layers.findLast(({ startIndex }) => startIndex <= neuron) ?? this.input;
  }

  /** Returns the ranges in order of first use in `sums`, which is their concatenation order. */
  private findSourceRanges(sums: readonly WeightedSum[]): NeuronRange[] {
    const sources = new Set<NeuronRange>();
    let source: NeuronRange | undefined;
    for (const neurons of new Set(sums.map((sum) => sum.neurons))) {
      this.addCost(0, neurons.length);
      for (const neuron of neurons) {
        if (source && containsNeuron(source, neuron)) continue;
        sources.add((source = this.findRange(neuron)));
      }
    }
    return [...sources];
  }
}
