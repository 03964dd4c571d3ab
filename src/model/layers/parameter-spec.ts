// The named parameters that a layer type declares.

import type { Random } from '../../util/random';

/**
 * One value for each named parameter of a layer. Two names are conventional, and are what the editor shows on
 * connections and neurons: `weight` and `bias`. All other code handles every name alike.
 */
export interface ByParameter<T> {
  readonly weight?: T;
  readonly bias?: T;
  readonly [name: string]: T | undefined;
}

/** Returns the next initial value. `gain` is the factor on the variance that suits the layer's activation. */
export type Initializer = (random: Random, gain: number, elementIndex: number) => number;

/** The rows of a lookup table that one index feature selects from. Row `start` is its bucket. */
export interface TableSegment {
  readonly featureIndex: number;
  readonly start: number;
  readonly count: number;
}

export interface ParameterSpec {
  /** `[rows]` or `[rows, columns]`. All parameters of a layer have the same number of rows. */
  readonly shape: readonly [rows: number, columns?: number];
  /** A constant, or a function that is called for each element in row-major order. */
  readonly initializer: number | Initializer;
  /** Computes the initial values from training rows, in place of `initializer`. `sampleFeature` returns a new array. */
  readonly fitValues?: (sampleFeature: (featureIndex: number) => Float64Array) => number[];
  /** False for a buffer, which is stored and exported but gets no gradient. */
  readonly isTrainable: boolean;
  /** Whether weight decay and the L1 and L2 penalties apply. */
  readonly isDecayed: boolean;
  /** Defined for a lookup table, of which a training step updates only the rows that its batch selects. */
  readonly segments?: readonly TableSegment[];
}

const CONVENTIONAL_NAMES = ['weight', 'bias'];

/** The defined entries, in the order that hashes and files use: `weight`, `bias`, then the rest by name. */
export function listParameters<T>(parameters: ByParameter<T>): [name: string, value: T][] {
  return [...new Set([...CONVENTIONAL_NAMES, ...Object.keys(parameters).sort()])].flatMap((name) => {
    const value = parameters[name];
    return value === undefined ? [] : [[name, value]];
  });
}

/** The entries other than `weight` and `bias`. */
export const listNamedParameters = <T>(parameters: ByParameter<T>): [name: string, value: T][] =>
  listParameters(parameters).filter(([name]) => !CONVENTIONAL_NAMES.includes(name));

export function mapParameters<T, U>(
  parameters: ByParameter<T>,
  transform: (value: T, name: string) => U | undefined,
): ByParameter<U> {
  return Object.fromEntries(
    listParameters(parameters).map(([name, value]) => [name, transform(value, name)]),
  );
}

export const getParameterSize = ({ shape: [rows, columns = 1] }: ParameterSpec): number => rows * columns;

/** A trainable, decayed matrix. By default it is uniform with LeCun's variance, or He's for rectifiers. */
export function defineWeight(
  rows: number,
  columns: number,
  initializer: ParameterSpec['initializer'] = (random, gain) =>
    Math.fround(gain * Math.sqrt(3 / columns) * (2 * random.nextUniform() - 1)),
): ParameterSpec {
  return { shape: [rows, columns], initializer, isTrainable: true, isDecayed: true };
}

/** A trainable vector without decay. */
export const defineBias = (rows: number, initializer = 0): ParameterSpec => ({
  shape: [rows],
  initializer,
  isTrainable: true,
  isDecayed: false,
});
