import { getMaxRowCount, type Tensor } from '../ir/tensor';
import { VECTOR_BYTES, type FloatFormat } from './wasm/simd';

export const CACHE_LINE_BYTES = 64;
/** Kernels process whole tiles and vectors, so they overrun a tensor by up to this many rows. */
const PADDING_ROW_COUNT = 3;

export const roundUpToMultiple = (value: number, multiple: number): number =>
  Math.ceil(value / multiple) * multiple;

export interface TensorAllocation {
  readonly baseAddress: number;
  readonly rowCount: number;
  /** Bytes from one row to the next. */
  readonly stride: number;
  /** Bytes between consecutive cache lines of one row. */
  readonly lineStride: number;
  readonly byteLength: number;
}

/** A tensor with fewer columns stays in cache in any layout. */
export const MIN_PANEL_LAYOUT_COLUMNS = 64;

/**
 * Whether a tensor is stored as contiguous panels, each one cache line wide. Matrix products traverse such
 * panels, so large weight matrices and their optimizer state are accessed sequentially.
 */
export function hasPanelLayout({ storage, rows, columns }: Tensor): boolean {
  return storage === 'state' && typeof rows === 'number' && rows > 1 && columns >= MIN_PANEL_LAYOUT_COLUMNS;
}

/** The byte offset from the start of a row to the element at the logical offset `columnBytes`. */
export function getColumnOffset({ lineStride }: TensorAllocation, columnBytes: number): number {
  return Math.floor(columnBytes / CACHE_LINE_BYTES) * lineStride + (columnBytes % CACHE_LINE_BYTES);
}

/**
 * A bump allocator for tensors. Padding rows and columns hold arbitrary values: kernels may compute on them,
 * but must not sum over them.
 */
export class MemoryPlanner {
  readonly allocations = new Map<Tensor, TensorAllocation>();
  totalBytes = 0;

  constructor(readonly format: FloatFormat) {}

  allocateBytes(byteLength: number): number {
    const baseAddress = this.totalBytes;
    this.totalBytes += roundUpToMultiple(byteLength, CACHE_LINE_BYTES);
    return baseAddress;
  }

  allocateTensor(tensor: Tensor, batchCapacity: number): TensorAllocation {
    let allocation = this.allocations.get(tensor);
    if (!allocation) {
      const rowCount = getMaxRowCount(tensor.rows, batchCapacity);
      const layout = this.computeLayout(tensor, rowCount + PADDING_ROW_COUNT);
      allocation = { baseAddress: this.allocateBytes(layout.byteLength), rowCount, ...layout };
      this.allocations.set(tensor, allocation);
    }
    return allocation;
  }

  private computeLayout(
    tensor: Tensor,
    rowCount: number,
  ): Omit<TensorAllocation, 'baseAddress' | 'rowCount'> {
    if (!hasPanelLayout(tensor)) {
      const stride = this.computeRowStride(tensor);
      return { stride, lineStride: CACHE_LINE_BYTES, byteLength: rowCount * stride + VECTOR_BYTES };
    }
    const panelCount = Math.ceil((tensor.columns * this.format.elementBytes) / CACHE_LINE_BYTES);
    return {
      stride: CACHE_LINE_BYTES,
      lineStride: rowCount * CACHE_LINE_BYTES,
      byteLength: panelCount * rowCount * CACHE_LINE_BYTES,
    };
  }

  private computeRowStride({ storage, columns }: Tensor): number {
    if (storage === 'int32') return columns * Int32Array.BYTES_PER_ELEMENT;
    const rowBytes = columns * this.format.elementBytes;
    if (storage === 'table') return rowBytes;
    if (rowBytes < CACHE_LINE_BYTES) return roundUpToMultiple(rowBytes, VECTOR_BYTES);
    // With a stride that is a multiple of 512, a column's elements would map to the same cache sets.
    const stride = roundUpToMultiple(rowBytes, CACHE_LINE_BYTES);
    return stride % 512 === 0 ? stride + CACHE_LINE_BYTES : stride;
  }
}
