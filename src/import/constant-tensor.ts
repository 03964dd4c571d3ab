export type TensorShape = readonly number[];

export interface ConstantTensor {
  readonly kind: 'constant';
  readonly shape: TensorShape;
  readonly values: Float32Array | Float64Array;
  /** Set for a string tensor, whose `values` is empty. */
  readonly strings?: readonly string[];
}

export const createConstantTensor = (
  values: readonly number[],
  shape: TensorShape = [values.length],
): ConstantTensor => ({
  kind: 'constant',
  shape,
  values: Float64Array.from(values),
});
