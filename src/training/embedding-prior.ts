// `embeddingPrior`: variational regularization of embedding tables. A row that n training rows select gets noise
// of size 1 / √n and a Gaussian prior, so that the network relies on a rare value only as far as the data supports.

import type { WasmRuntime } from '../engine/runtime';
import { add, buildDropoutMask, mul, square, sub, type Expr } from '../ir/expression';
import type { Graph, Lookup } from '../ir/graph';
import { createTensor, SCALAR_SHAPE, type Tensor } from '../ir/tensor';
import type { EntryTransform } from '../model/layers/layer-type';
import { getLimit } from '../util/limits';
import type { Objective } from './objective';
import { countIndexOccurrences } from './table-rows';

/** The standard deviation of the prior, and of the noise on a row that one training row selects. */
const PRIOR_DEVIATION = 0.5;
/** A table row is updated only in the steps that select it, so it takes larger steps than other parameters. */
export const TABLE_STEP_FACTOR = 3;
/** Dropout uses the layer indices as its random streams. */
const FIRST_NOISE_STREAM = getLimit('layers');

export class EmbeddingPrior {
  /** Converts a negative log-likelihood to the units of the loss. */
  readonly lossScale = createTensor(SCALAR_SHAPE, 'state');
  /** By trainable table: 1 / √n for each of its elements. */
  private readonly noiseScales: Map<Tensor, Tensor>;

  constructor(private readonly objective: Objective) {
    const tables = objective.trainableParameters.filter(({ segments }) => segments);
    this.noiseScales = new Map(tables.map(({ value }) => [value, createTensor(value, 'state')]));
  }

  readonly addNoise: EntryTransform = (graph, { table, indices, out }) => {
    const noiseScale = this.noiseScales.get(table);
    if (!noiseScale) return out;
    const stream = FIRST_NOISE_STREAM + 2 * [...this.noiseScales.keys()].indexOf(table);
    const drawMask = (offset: number) => buildDropoutMask(0.5, this.objective.dropoutKey, stream + offset);
    // −√2, 0 or √2, with variance 1. It must often be 0, because that is what the network sees after training.
    const sample = mul(Math.SQRT1_2, sub(drawMask(0), drawMask(1)));
    const noise = graph.compute(mul(PRIOR_DEVIATION, graph.lookUp(noiseScale, indices), sample));
    return graph.compute(add(out, noise));
  };

  /** The gradient of the prior for each looked-up value. Its n occurrences in an epoch get 1 / n of it each. */
  buildGradient(graph: Graph, { table, indices, out }: Lookup): Expr {
    const noiseScale = this.noiseScales.get(table);
    return noiseScale
      ? mul(PRIOR_DEVIATION ** -2, this.lossScale, square(graph.lookUp(noiseScale, indices)), out)
      : 0;
  }

  /** Requires the training rows to be loaded. */
  initializeNoiseScales(runtime: WasmRuntime, trainingRowCount: number): void {
    for (const { value, segments = [] } of this.objective.trainableParameters) {
      const noiseScale = this.noiseScales.get(value);
      if (!noiseScale) continue;
      const view = runtime.getMatrixView(noiseScale);
      for (const segment of segments)
        countIndexOccurrences(runtime, this.objective, segment, trainingRowCount).forEach((count, index) => {
          for (let component = 0; component < Number(value.rows); component++)
            view.values[view.getIndex(component, segment.start + index)] = 1 / Math.sqrt(Math.max(1, count));
        });
    }
  }
}
