// Orders the neurons of a collapsed layer so that similar ones are adjacent, which makes a heat map's structure visible.

import type { WeightReader } from '../model/weights';
import type { GraphDescription } from './description';
import { sampleRange } from './quantization';
import type { NeuronOrders } from './types';

const MAX_WEIGHTS_PER_LINK = 64;
const MAX_ORDERED_NEURONS = 4096;
const POWER_ITERATION_COUNT = 12;

function computeDotProduct(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

function addScaled(target: Float64Array, factor: number, source: Float64Array): void {
  for (let index = 0; index < target.length; index++) target[index] += factor * source[index];
}

/** Returns the unit vector along which `vectors` vary most, orthogonal to `excludedAxis`. */
function findPrincipalAxis(vectors: readonly Float64Array[], excludedAxis?: Float64Array): Float64Array {
  // A fixed start keeps the axis's sign, and so the order, stable during a run.
  let axis = vectors[0].map((_, index) => Math.cos(index * (excludedAxis ? 2 : 1)));
  for (let iteration = 0; iteration < POWER_ITERATION_COUNT; iteration++) {
    const product = new Float64Array(axis.length);
    for (const vector of vectors) addScaled(product, computeDotProduct(vector, axis), vector);
    if (excludedAxis) addScaled(product, -computeDotProduct(product, excludedAxis), excludedAxis);
    const norm = Math.sqrt(computeDotProduct(product, product)) || 1;
    axis = product.map((value) => value / norm);
  }
  return axis;
}

/** Returns the indices of `vectors` by their angle in the plane of the two principal axes. */
export function orderByAngle(vectors: readonly Float64Array[]): number[] {
  const firstAxis = findPrincipalAxis(vectors);
  const secondAxis = findPrincipalAxis(vectors, firstAxis);
  const angles = vectors.map((vector) =>
    Math.atan2(computeDotProduct(vector, firstAxis), computeDotProduct(vector, secondAxis)),
  );
  return [...angles.keys()].sort((a, b) => angles[a] - angles[b]);
}

/** Returns for each neuron a sample of its weights in the layer's heat maps, each map scaled to a norm of 1. */
function sampleNeuronWeights(
  graph: GraphDescription,
  reader: WeightReader,
  layerIndex: number,
): Float64Array[] {
  const sides = graph.links
    .filter(({ from, to, sample }) => sample && (from === layerIndex || to === layerIndex))
    .map((link) => ({
      readWeight: graph.createLinkReader(reader, link),
      isIncoming: link.to === layerIndex,
      otherUnits: sampleRange(
        0,
        graph.layers[link.to === layerIndex ? link.from : link.to].units,
        MAX_WEIGHTS_PER_LINK,
      ),
    }));
  if (sides.length === 0) return [];
  const length = sides.reduce((sum, { otherUnits }) => sum + otherUnits.length, 0);
  const vectors = Array.from({ length: graph.layers[layerIndex].units }, () => new Float64Array(length));
  let offset = 0;
  for (const { readWeight, isIncoming, otherUnits } of sides) {
    const parts = vectors.map((vector) => vector.subarray(offset, offset + otherUnits.length));
    parts.forEach((part, unit) =>
      otherUnits.forEach((otherUnit, index) => {
        // A pruned weight is NaN.
        part[index] = (isIncoming ? readWeight(unit, otherUnit) : readWeight(otherUnit, unit)) || 0;
      }),
    );
    const norm = Math.sqrt(parts.reduce((sum, part) => sum + computeDotProduct(part, part), 0)) || 1;
    for (const part of parts) addScaled(part, 1 / norm - 1, part);
    offset += otherUnits.length;
  }
  return vectors;
}

/** Neurons that have names keep the order of their indices. */
export const computeNeuronOrders = (graph: GraphDescription, reader: WeightReader): NeuronOrders =>
  graph.layers.map(({ collapsed, units, labels, featureOffsets }, layerIndex) => {
    const isOrdered = collapsed && !labels && !featureOffsets && units <= MAX_ORDERED_NEURONS;
    const vectors = isOrdered ? sampleNeuronWeights(graph, reader, layerIndex) : [];
    return vectors.length > 0 ? orderByAngle(vectors) : [];
  });
