import type { FloatArray } from '../../engine/runtime';
import { listParameters } from '../../model/layers/parameter-spec';
import type { LayerTensors } from '../../model/lower';
import type { ModelSession } from '../model-session';

/** The trainable weights and biases as one flat vector. */
export class ParameterVector {
  readonly count: number;
  /** The number of decayed elements, which come first. Penalties apply only to them. */
  readonly decayedCount: number;
  private readonly memory: FloatArray;
  private readonly memoryIndices: Int32Array;

  constructor(private readonly session: ModelSession) {
    const { parameters } = session.objective;
    this.memory = session.runtime.memoryView;
    this.memoryIndices = this.getMemoryIndices(parameters);
    this.count = this.memoryIndices.length;
    this.decayedCount = this.findIndices(parameters, true).length;
  }

  /**
   * Returns the memory index of each vector element within `tensors`, which are shaped like the parameters.
   */
  getMemoryIndices(tensors: readonly LayerTensors[]): Int32Array {
    return Int32Array.from([true, false].flatMap((isDecayed) => this.findIndices(tensors, isDecayed)));
  }

  private findIndices(tensors: readonly LayerTensors[], isDecayed: boolean): number[] {
    const { runtime, objective } = this.session;
    const indices: number[] = [];
    objective.architecture.layers.forEach((layer, index) => {
      for (const [name, spec] of listParameters(layer.parameters)) {
        const [tensor, mask] = [tensors[index][name], objective.masks[index][name]];
        if (!tensor || layer.frozen || !spec.isTrainable || spec.isDecayed !== isDecayed) continue;
        const [view, maskValues] = [
          runtime.getMatrixView(tensor),
          mask && runtime.getMatrixView(mask).values,
        ];
        const baseIndex = view.values.byteOffset / view.values.BYTES_PER_ELEMENT;
        for (let row = 0; row < Number(tensor.rows); row++) {
          for (let column = 0; column < tensor.columns; column++)
            if (maskValues?.[view.getIndex(row, column)] !== 0)
              indices.push(baseIndex + view.getIndex(row, column));
        }
      }
    });
    return indices;
  }

  readValues(indices = this.memoryIndices): Float64Array {
    const values = new Float64Array(indices.length);
    for (let index = 0; index < indices.length; index++) values[index] = this.memory[indices[index]];
    return values;
  }

  /** Writes `origin` + `stepSize` × `direction`. */
  writeValues(origin: Float64Array, direction = origin, stepSize = 0): void {
    const { memory, memoryIndices } = this;
    for (let index = 0; index < memoryIndices.length; index++)
      memory[memoryIndices[index]] = origin[index] + stepSize * direction[index];
  }
}
