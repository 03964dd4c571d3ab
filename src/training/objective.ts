import { backpropagate } from '../ir/backpropagate';
import { add, mul, type Expr } from '../ir/expression';
import type { Graph } from '../ir/graph';
import { losses, type LayerOutput } from '../ir/losses';
import { createTensor, SCALAR_SHAPE, type Tensor } from '../ir/tensor';
import { findFeaturewiseLayers, type Architecture, type Layer } from '../model/architecture';
import { isAffineLayer, isFeatureTransform } from '../model/layers';
import type { EntryTransform } from '../model/layers/layer-type';
import { listParameters, type TableSegment } from '../model/layers/parameter-spec';
import { declareMasks, declareParameters, lowerNetwork, type LayerTensors } from '../model/lower';
import type { Weights } from '../model/weights';
import { buildPseudoLabelLoss, perturbInputs, type AdversarialOptions } from './adversarial';
import type { TrainingSettings } from './settings';

/** With more rows per chunk, the activations would not fit in cache. */
const MAX_CHUNK_ROWS = 256;
/** A chunk cannot be interrupted, so it is limited to about this many multiply-accumulates. */
const MAX_CHUNK_MAC_COUNT = 2.5e8;

export interface DataShape {
  readonly rowCount: number;
  /** The fraction of input values that are non-zero. */
  readonly density: number;
  /** Whether the loss is weighted per row. */
  readonly hasRowWeights: boolean;
}

export interface TrainableParameter {
  readonly value: Tensor;
  readonly mask?: Tensor;
  /** Whether weight decay and the L1 and L2 penalties apply. */
  readonly isDecayed: boolean;
  /** Whether this is the weight matrix of a dense layer that reads only the input features. */
  readonly readsOnlyInputs?: boolean;
  /** Defined for a lookup table. */
  readonly segments?: readonly TableSegment[];
}

export function readsOnlyInputs(architecture: Architecture, layer: Layer): boolean {
  const featurewiseLayers = findFeaturewiseLayers(architecture, isFeatureTransform);
  return isAffineLayer(layer) && layer.from.every((source) => featurewiseLayers.has(source));
}

/** The tensors of a network, its data and its loss, from which optimizers build their graphs. */
export class Objective {
  readonly parameters: LayerTensors[];
  readonly masks: LayerTensors[];
  readonly trainableParameters: TrainableParameter[];
  readonly inputs: Tensor;
  readonly targets: Tensor;
  readonly rowWeights?: Tensor;
  /** The order in which rows are visited. */
  readonly rowOrder: Tensor;
  readonly dropoutKey = createTensor(SCALAR_SHAPE, 'int32');

  constructor(
    readonly architecture: Architecture,
    weights: Weights,
    readonly dataShape: DataShape,
    private readonly settings: Pick<TrainingSettings, 'loss' | 'labelSmoothing'>,
  ) {
    const { rowCount, density, hasRowWeights } = dataShape;
    this.parameters = declareParameters(weights);
    this.masks = declareMasks(weights);
    this.trainableParameters = architecture.layers.flatMap((layer, index) =>
      listParameters(layer.parameters).flatMap(([name, { isTrainable, isDecayed, segments }]) => {
        const value = this.parameters[index][name];
        if (!value || !isTrainable || layer.frozen) return [];
        return {
          value,
          mask: this.masks[index][name],
          isDecayed,
          segments,
          readsOnlyInputs: name === 'weight' && readsOnlyInputs(architecture, layer),
        };
      }),
    );
    this.inputs = createTensor({ rows: rowCount, columns: architecture.inputCount }, 'table', density);
    this.targets = createTensor({ rows: rowCount, columns: architecture.output.units }, 'table');
    this.rowWeights = hasRowWeights ? createTensor({ rows: rowCount, columns: 1 }, 'table') : undefined;
    this.rowOrder = createTensor({ rows: rowCount, columns: 1 }, 'int32');
  }

  /** Returns an Objective for another network, with the same data shape and settings. */
  cloneForNetwork(architecture: Architecture, weights: Weights): Objective {
    return new Objective(architecture, weights, this.dataShape, this.settings);
  }

  /** The tensors that have one row per data row. */
  get tables(): Tensor[] {
    return [this.inputs, this.targets, this.rowWeights ?? []].flat();
  }

  /** All tensors that are written from JavaScript. */
  get tensors(): Tensor[] {
    const parameters = [...this.parameters, ...this.masks].flatMap((layer) => Object.values(layer));
    return [...parameters, ...this.tables, this.rowOrder, this.dropoutKey].filter(
      (candidate) => candidate !== undefined,
    );
  }

  /** The chunk size that divides `rowCount` rows into near-equal chunks within the size limits. */
  getChunkRowCount(rowCount: number): number {
    const maxRowCount = Math.min(
      MAX_CHUNK_ROWS,
      Math.max(8, Math.floor(MAX_CHUNK_MAC_COUNT / this.architecture.macCount)),
    );
    return Math.max(1, Math.ceil(rowCount / Math.max(1, Math.ceil(rowCount / maxRowCount))));
  }

  lowerForward(
    graph: Graph,
    dropoutKey?: Tensor,
    batchInputs = graph.gatherRows(this.inputs, this.rowOrder),
    transformEntries?: EntryTransform,
  ): LayerOutput {
    return lowerNetwork(graph, this.architecture, this.parameters, batchInputs, dropoutKey, transformEntries);
  }

  /** Appends the target values of the batch, scaled to the output's `classLevels`. */
  lowerTargets(graph: Graph): Expr {
    const [low, high] = this.architecture.classLevels ?? [0, 1];
    return add(low, mul(high - low, graph.gatherRows(this.targets, this.rowOrder)));
  }

  /**
   * Appends the loss. Each run adds the batch's summed loss to `totalLoss`, which has one column per output.
   */
  lowerLoss(graph: Graph, prediction: LayerOutput, labelSmoothing = 0) {
    const { lower } = losses[this.settings.loss];
    const target = this.lowerTargets(graph);
    const weight = this.rowWeights ? graph.gatherRows(this.rowWeights, this.rowOrder) : 1;
    const unsmoothedLoss = lower(graph, prediction, target);
    // Label smoothing affects only the gradient, so that training and validation losses are comparable.
    const smoothedTarget = add(
      mul(1 - labelSmoothing, target),
      labelSmoothing / Math.max(2, this.targets.columns),
    );
    const { gradient, withRespectTo } =
      labelSmoothing > 0 ? lower(graph, prediction, smoothedTarget) : unsmoothedLoss;
    const totalLoss = createTensor({ rows: 1, columns: this.targets.columns }, 'state');
    graph.assign(totalLoss, add(totalLoss, graph.sumRows(graph.compute(mul(weight, unsmoothedLoss.value)))));
    return { totalLoss, gradient: mul(weight, gradient), withRespectTo };
  }

  /**
   * Appends the forward and backward passes, with each row's gradient multiplied by `rowScale`. Returns the
   * result of `backpropagate`. With `adversarialOptions`, the gradients are taken at the perturbed
   * inputs, while `totalLoss` remains the loss of the original inputs.
   */
  lowerGradients(
    graph: Graph,
    rowScale: Tensor,
    adversarialOptions?: AdversarialOptions,
    transformEntries?: EntryTransform,
  ): { totalLoss: Tensor; gradients: Map<Tensor, Tensor> } {
    const { loss, labelSmoothing } = this.settings;
    const batchInputs = graph.gatherRows(this.inputs, this.rowOrder);
    const prediction = this.lowerForward(graph, this.dropoutKey, batchInputs, transformEntries);
    const unsmoothedLoss = this.lowerLoss(graph, prediction, labelSmoothing);
    const adversarialLoss =
      adversarialOptions && loss === 'crossEntropy'
        ? buildPseudoLabelLoss(graph, prediction)
        : unsmoothedLoss;
    const inputGradient =
      adversarialOptions &&
      backpropagate(graph, adversarialLoss.withRespectTo, adversarialLoss.gradient, [batchInputs]).get(
        batchInputs,
      );
    const indexColumns = this.architecture.indexInputs.map(({ featureIndex }) => featureIndex);
    const perturbedInputs =
      inputGradient && perturbInputs(graph, batchInputs, inputGradient, adversarialOptions, indexColumns);
    const firstOperationIndex = perturbedInputs ? graph.operations.length : 0;
    const { gradient, withRespectTo } = perturbedInputs
      ? this.lowerLoss(
          graph,
          this.lowerForward(graph, this.dropoutKey, perturbedInputs, transformEntries),
          labelSmoothing,
        )
      : unsmoothedLoss;
    const parameterTensors = this.trainableParameters.map(({ value }) => value);
    const gradients = backpropagate(
      graph,
      withRespectTo,
      mul(rowScale, gradient),
      parameterTensors,
      firstOperationIndex,
    );
    return { totalLoss: unsmoothedLoss.totalLoss, gradients };
  }
}
