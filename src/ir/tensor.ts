export interface Shape {
  /** `batch` is the row count passed at run time, and `batch×4` is four times that count. */
  readonly rows: number | 'batch' | `batch×${number}`;
  readonly columns: number;
}

export interface Tensor extends Shape {
  readonly op: 'tensor';
  /**
   * - `temporary`: valid during one run, and possibly held only in registers
   * - `state`: persists between runs, and can be read and written from JavaScript
   * - `table`: read-only rows for `gatherRows`, stored without padding
   * - `integers`: 32-bit integers written from JavaScript
   */
  readonly storage: 'temporary' | 'state' | 'table' | 'int32';
  /** The expected fraction of non-zero elements. It affects kernel selection, never the result. */
  readonly density: number;
  /** Initial values, for a tensor of one row or one column. Default: zeros. */
  readonly values?: readonly number[];
}

export const SCALAR_SHAPE: Shape = { rows: 1, columns: 1 };

export function createTensor({ rows, columns }: Shape, storage: Tensor['storage'], density = 1): Tensor {
  return { op: 'tensor', rows, columns, storage, density };
}

export const createConstant = (values: readonly number[]): Tensor => ({
  ...createTensor({ rows: 1, columns: values.length }, 'state'),
  values,
});

export const toBatchDimension = (multiplier: number): Shape['rows'] =>
  multiplier === 1 ? 'batch' : `batch×${multiplier}`;
export const getBatchMultiplier = (rows: Shape['rows']): number => Number(String(rows).split('×').at(1) ?? 1);
export const getMaxRowCount = (rows: Shape['rows'], batchCapacity: number): number =>
  typeof rows === 'number' ? rows : batchCapacity * getBatchMultiplier(rows);
export const isSameShape = (a: Shape, b: Shape): boolean => a.rows === b.rows && a.columns === b.columns;
