// How often the training rows select each row of an embedding table.

import type { WasmRuntime } from '../engine/runtime';
import type { TableSegment } from '../model/layers/parameter-spec';
import type { Objective } from './objective';

/** A bucket with fewer training rows would memorize them, and predict their targets for every unseen value. */
const MIN_BUCKET_ROWS = 10;

/** Returns the number of training rows that have each index of `segment`. */
export function countIndexOccurrences(
  runtime: WasmRuntime,
  objective: Objective,
  { featureIndex, count }: TableSegment,
  trainingRowCount: number,
): Int32Array {
  const { values, stride } = runtime.getTableView(objective.inputs);
  const counts = new Int32Array(count);
  for (let row = 0; row < trainingRowCount; row++) counts[values[row * stride + featureIndex]]++;
  return counts;
}

/** Returns a function that sets each bucket with too few training rows to the mean of its column's other rows. */
export function createBucketAverager(
  runtime: WasmRuntime,
  objective: Objective,
  trainingRowCount: number,
): () => void {
  const buckets = objective.trainableParameters.flatMap(({ value, segments = [] }) =>
    segments
      .filter(
        (segment) =>
          countIndexOccurrences(runtime, objective, segment, trainingRowCount)[0] < MIN_BUCKET_ROWS,
      )
      .map((segment) => ({ ...segment, width: Number(value.rows), table: runtime.getMatrixView(value) })),
  );
  return () => {
    for (const { table, start, count, width } of buckets) {
      for (let component = 0; component < width; component++) {
        let sum = 0;
        for (let row = start + 1; row < start + count; row++)
          sum += table.values[table.getIndex(component, row)];
        table.values[table.getIndex(component, start)] = sum / Math.max(1, count - 1);
      }
    }
  };
}
