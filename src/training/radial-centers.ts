// Initializes the centers of radial units by k-means on the training rows.

import { toVector, type LayerWeights } from '../model/weights';
import { runToCompletion } from '../util/generators';
import { Random } from '../util/random';
import type { ModelSession } from './model-session';
import type { LayerInputPass } from './passes';

const MAX_ITERATIONS = 25;
/** Rows are subsampled so that all iterations take at most about this many multiply-accumulates. */
const MAX_MAC_COUNT = 5e8;
const MAX_SAMPLE_COUNT = 5000;
/** A unit's width is the mean distance to this many nearest centers. */
const NEIGHBOR_COUNT = 2;

function computeSquaredDistance(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let axis = 0; axis < a.length; axis++) sum += (a[axis] - b[axis]) ** 2;
  return sum;
}

/**
 * k-means++: samples each center with probability proportional to its squared distance from the nearest one.
 */
function chooseInitialCenters(
  points: readonly Float64Array[],
  centerCount: number,
  random: Random,
): Float64Array[] {
  const distances = points.map(() => Number.MAX_SAFE_INTEGER);
  return Array.from({ length: centerCount }, () => {
    let remainingMass = random.nextUniform() * distances.reduce((sum, distance) => sum + distance);
    const center =
      points[
        Math.max(
          0,
          distances.findIndex((distance) => (remainingMass -= distance) < 0),
        )
      ];
    points.forEach(
      (point, index) =>
        (distances[index] = Math.min(distances[index], computeSquaredDistance(point, center))),
    );
    return center.slice();
  });
}

function runKMeans(points: readonly Float64Array[], centerCount: number, random: Random): Float64Array[] {
  let centers = chooseInitialCenters(points, centerCount, random);
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const clusters = centers.map((): Float64Array[] => []);
    for (const point of points) {
      const distances = centers.map((center) => computeSquaredDistance(point, center));
      clusters[distances.indexOf(Math.min(...distances))].push(point);
    }
    const updatedCenters = clusters.map((members, index) =>
      members.length === 0
        ? centers[index]
        : centers[index].map(
            (_, axis) => members.reduce((sum, member) => sum + member[axis], 0) / members.length,
          ),
    );
    if (updatedCenters.every((center, index) => computeSquaredDistance(center, centers[index]) === 0)) break;
    centers = updatedCenters;
  }
  return centers;
}

/** Returns a center and a width for each unit of layer `layerIndex`, whose inputs `pass` computes. */
export function initializeRadialCenters(
  session: ModelSession,
  pass: LayerInputPass,
  layerIndex: number,
  trainingRowCount: number,
  seed: number,
): LayerWeights {
  const { weightRowCount, weightColumnCount, hasBias, name } =
    session.objective.architecture.layers[layerIndex];
  const sampleStride = Math.ceil(
    trainingRowCount /
      Math.max(
        2 * weightRowCount,
        Math.min(MAX_SAMPLE_COUNT, MAX_MAC_COUNT / (MAX_ITERATIONS * weightRowCount * weightColumnCount)),
      ),
  );
  const points: Float64Array[] = [];
  let row = 0;
  runToCompletion(
    pass.runOnRows(session, { start: 0, count: trainingRowCount }, (values, start) => {
      if (row++ % sampleStride === 0)
        points.push(Float64Array.from({ length: weightColumnCount }, (_, axis) => values[start + axis]));
    }),
  );
  const centers = runKMeans(points, weightRowCount, new Random(seed, `centres of ${name}`));
  const computeWidth = (center: Float64Array) => {
    const nearestDistances = Float64Array.from(centers, (other) =>
      Math.sqrt(computeSquaredDistance(center, other)),
    )
      .filter(Boolean)
      .sort()
      .subarray(0, NEIGHBOR_COUNT);
    return Math.fround(
      nearestDistances.reduce((sum, distance) => sum + distance, 0) / nearestDistances.length || 1,
    );
  };
  return {
    weight: {
      rowCount: weightRowCount,
      columnCount: weightColumnCount,
      values: Float64Array.from(
        centers.flatMap((center) => [...center]),
        Math.fround,
      ),
    },
    bias: hasBias ? toVector(Float64Array.from(centers, computeWidth)) : undefined,
  };
}
