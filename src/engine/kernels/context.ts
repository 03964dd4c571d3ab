import { getBatchMultiplier, getMaxRowCount, type Shape, type Tensor } from '../../ir/tensor';
import {
  CACHE_LINE_BYTES,
  getColumnOffset,
  hasPanelLayout,
  roundUpToMultiple,
  type MemoryPlanner,
  type TensorAllocation,
} from '../memory-planner';
import { Assembler } from '../wasm/assembler';
import { int, type IntExpression, type MemoryAddress } from '../wasm/integers';
import { SimdEmitter } from '../wasm/simd';

/** Private memory per thread, for a packed panel and partial sums. */
export const SCRATCH_BYTES = 96 * 1024;

/** Below this many multiply-accumulates, dispatching to other threads costs more than it saves. */
const MIN_PARALLEL_KERNEL_MAC_COUNT = 40_000;
/** Above this many multiply-accumulates, parallel execution is faster on any machine. */
const ALWAYS_PARALLEL_KERNEL_MAC_COUNT = 500_000;
/** A large kernel has more chunks than threads, for load balancing. */
const CHUNKS_PER_THREAD = 4;

export interface CompileTarget {
  readonly planner: MemoryPlanner;
  readonly threadCount: number;
  /** The maximum row count of a batch. */
  readonly batchCapacity: number;
}

/** A row or column index: `base`, which may be computed at run time, plus the constant `offset`. */
export interface IndexExpression {
  readonly base: IntExpression;
  readonly offset: number;
}

export const createIndex = (base: IntExpression, offset = 0): IndexExpression => ({ base, offset });

/** Builds one kernel function, which is called once per task, in any order and on any thread. */
export class KernelContext {
  readonly assembler = new Assembler();
  readonly simd: SimdEmitter;
  readonly taskIndex: IntExpression;
  readonly batchRowCount: IntExpression;
  /** Index of the batch's first row in the row order. */
  readonly batchStart: IntExpression;
  readonly scratchAddress: IntExpression;
  /** The preferred number of chunks for parallel execution. */
  readonly chunkCount: number;
  readonly needsAutotuning: boolean;
  taskCount = 1;

  /** @param macCount The kernel's estimated cost in multiply-accumulates. */
  constructor(
    readonly target: CompileTarget,
    macCount: number,
  ) {
    this.simd = new SimdEmitter(this.assembler, target.planner.format);
    [this.taskIndex, this.batchRowCount, this.batchStart, this.scratchAddress] = this.assembler.parameters;
    this.needsAutotuning = macCount < ALWAYS_PARALLEL_KERNEL_MAC_COUNT;
    const maxChunkCount =
      target.threadCount === 1 ? 1 : target.threadCount * (this.needsAutotuning ? 1 : CHUNKS_PER_THREAD);
    this.chunkCount = Math.max(
      1,
      Math.min(maxChunkCount, Math.floor((2 * macCount) / MIN_PARALLEL_KERNEL_MAC_COUNT)),
    );
  }

  allocateTensor(tensor: Tensor): TensorAllocation {
    return this.target.planner.allocateTensor(tensor, this.target.batchCapacity);
  }

  /**
   * In panel layout, `column.offset` must not cross a panel boundary unless `column.base` is panel-aligned.
   */
  getAddress(tensor: Tensor, row: IndexExpression, column: IndexExpression): MemoryAddress {
    const allocation = this.allocateTensor(tensor);
    const { baseAddress, stride, lineStride } = allocation;
    const { elementBytes } = this.simd.format;
    const columnBytes = int.mul(column.base, elementBytes);
    const panelGapBytes = hasPanelLayout(tensor)
      ? int.mul(int.div(columnBytes, CACHE_LINE_BYTES), lineStride - CACHE_LINE_BYTES)
      : 0;
    return {
      index: int.add(int.mul(row.base, stride), int.add(columnBytes, panelGapBytes)),
      offset: baseAddress + row.offset * stride + getColumnOffset(allocation, column.offset * elementBytes),
    };
  }

  getRowCount(rows: Shape['rows']): IntExpression {
    return typeof rows === 'number' ? rows : int.mul(this.batchRowCount, getBatchMultiplier(rows));
  }

  /**
   * Divides the kernel into tasks, each a block of rows in one of `panelCount` column panels, and calls
   * `emitBody` for the current task. Blocks start at multiples of `rowAlignment`.
   */
  emitTasks(
    rows: Shape['rows'],
    emitBody: (firstRow: IntExpression, endRow: IntExpression, panelIndex: IntExpression) => void,
    { panelCount = 1, rowAlignment = 1, maxRowsPerBlock = Infinity } = {},
  ): void {
    const { assembler, taskIndex, target } = this;
    const maxRowCount = getRowCapacity(rows, target);
    const minBlockCount = Math.ceil(this.chunkCount / panelCount);
    const rowsPerBlock = roundUpToMultiple(
      maxRowCount / Math.max(minBlockCount, Math.ceil(maxRowCount / maxRowsPerBlock)),
      rowAlignment,
    );
    const blockCount = Math.ceil(maxRowCount / rowsPerBlock);
    this.taskCount = panelCount * blockCount;

    const panelIndex = panelCount === 1 ? 0 : assembler.cacheInt(int.div(taskIndex, blockCount));
    if (blockCount === 1) {
      emitBody(0, this.getRowCount(rows), panelIndex);
      return;
    }
    const firstRow = assembler.cacheInt(int.mul(int.rem(taskIndex, blockCount), rowsPerBlock));
    const endRow = assembler.cacheInt(int.min(int.add(firstRow, rowsPerBlock), this.getRowCount(rows)));
    assembler.emitIf(int.less(firstRow, endRow), () => {
      emitBody(firstRow, endRow, panelIndex);
    });
  }

  emitRowLoop(rows: Shape['rows'], emitBody: (row: IntExpression) => void): void {
    this.emitTasks(rows, (firstRow, endRow) => {
      this.assembler.emitLoop(firstRow, endRow, 1, emitBody);
    });
  }
}

export function getRowCapacity(rows: Shape['rows'], target: CompileTarget): number {
  return getMaxRowCount(rows, target.batchCapacity);
}
