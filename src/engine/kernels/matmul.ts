// Matrix multiplication for the forward and backward passes. Each task computes a block of rows in one column
// panel, one register tile at a time.

import type { MatMul, MatMulOperand } from '../../ir/graph';
import type { FusedKernel } from '../fusion';
import type { WasmLocal } from '../wasm/assembler';
import { int, offsetAddress, type IntExpression, type MemoryAddress } from '../wasm/integers';
import { VECTOR_BYTES } from '../wasm/simd';
import { createIndex, getRowCapacity, KernelContext, type CompileTarget } from './context';
import { emitEpilogue } from './epilogue';
import { getLeftElementAddress, NonZeroLists } from './nonzero-lists';
import { chooseTiling, MAX_PANEL_BYTES, type Tiling } from './tiling';

/** The number of rows of partial sums that fit in scratch memory after the packed panel. */
const MAX_BLOCK_ROWS = 512;
const PARTIAL_SUMS_OFFSET = MAX_PANEL_BYTES + 1024;

/** The columns of the right operand that a task reads, for one block of the depth (inner dimension). */
interface Panel {
  readonly firstColumn: IntExpression;
  readonly width: number;
  readonly firstDepth: IntExpression;
  readonly depth: IntExpression;
}

interface StridedAddress extends MemoryAddress {
  readonly stride: number;
}

const createArray = <T>(count: number, createItem: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => createItem(index));

/** Copies `panel` to scratch memory with contiguous rows. */
function emitPackPanel(
  context: KernelContext,
  right: MatMulOperand,
  panel: Panel,
  stride: number,
): StridedAddress {
  const { assembler, simd, scratchAddress } = context;
  const { laneCount } = simd.format;
  const { firstColumn, firstDepth, width } = panel;

  assembler.emitLoop(0, panel.depth, right.isTransposed ? laneCount : 1, (step) => {
    const destination = {
      index: assembler.cacheInt(int.add(scratchAddress, int.mul(step, stride))),
      offset: 0,
    };
    const depth = createIndex(assembler.cacheInt(int.add(firstDepth, step)));
    if (!right.isTransposed) {
      simd.copy(destination, context.getAddress(right.tensor, depth, createIndex(firstColumn)), width);
      return;
    }
    for (let vectorIndex = 0; vectorIndex < width; vectorIndex++) {
      const block = createArray(laneCount, (lane) =>
        simd.load(
          context.getAddress(right.tensor, createIndex(firstColumn, vectorIndex * laneCount + lane), depth),
        ),
      );
      simd.transpose(block).forEach((values, lane) => {
        simd.store(offsetAddress(destination, lane * stride + vectorIndex * VECTOR_BYTES), values);
      });
    }
  });
  return { index: scratchAddress, offset: 0, stride };
}

/** One depth step: adds factor × `rightRow` to each row of `sums`. An undefined factor address means 1. */
function emitAccumulate(
  { assembler, simd }: KernelContext,
  sums: WasmLocal[][],
  rightRow: MemoryAddress,
  getFactorAddress: (tileRow: number) => MemoryAddress | undefined,
): void {
  const vectors = sums[0].map((_, vectorIndex) =>
    simd.load(offsetAddress(rightRow, vectorIndex * VECTOR_BYTES)),
  );
  sums.forEach((rowSums, tileRow) => {
    const address = getFactorAddress(tileRow);
    const factor = address && simd.loadSplat(address);
    rowSums.forEach((sum, vectorIndex) => {
      assembler.setLocal(
        sum,
        factor
          ? simd.multiplyAdd(factor, vectors[vectorIndex], sum)
          : simd.emitOp('add', vectors[vectorIndex], sum),
      );
    });
  });
}

function emitDenseLoop(
  context: KernelContext,
  left: MatMulOperand | undefined,
  right: StridedAddress,
  panel: Panel,
  row: IntExpression,
  sums: WasmLocal[][],
): void {
  const { assembler } = context;
  const firstElement = left && getLeftElementAddress(context, left, row, panel.firstDepth);
  const leftIndex = assembler.declareInt(firstElement?.index ?? 0);
  assembler.emitLoop(
    right.index,
    int.add(right.index, int.mul(panel.depth, right.stride)),
    right.stride,
    (index) => {
      emitAccumulate(
        context,
        sums,
        { index, offset: right.offset },
        (tileRow) =>
          firstElement && {
            index: leftIndex,
            offset: firstElement.offset + tileRow * firstElement.rowStride,
          },
      );
      assembler.incrementLocal(leftIndex, firstElement?.depthStride ?? 0);
    },
  );
}

function emitSparseLoop(
  context: KernelContext,
  lists: NonZeroLists,
  right: StridedAddress,
  panel: Panel,
  row: IntExpression,
  sums: WasmLocal[][],
): void {
  const { assembler } = context;
  const list = assembler.cacheInt(lists.getListAddress(row, panel.firstDepth));
  const firstEntry = assembler.cacheInt(int.add(list, lists.entryBytes));
  const end = assembler.cacheInt(int.load({ index: list, offset: 0 }));
  assembler.emitIf(int.less(firstEntry, end), () => {
    assembler.emitLoop(firstEntry, end, lists.entryBytes, (entry) => {
      const index = assembler.cacheInt(int.add(right.index, int.load({ index: entry, offset: 0 })));
      emitAccumulate(context, sums, { index, offset: right.offset }, (tileRow) =>
        lists.getValueAddress(entry, tileRow),
      );
    });
  });
}

function generateTiledMatMul(
  kernel: FusedKernel,
  { out, left, right }: MatMul,
  tiling: Tiling,
  target: CompileTarget,
  lists?: NonZeroLists,
): KernelContext {
  const context = new KernelContext(target, tiling.macCount);
  const { assembler, simd } = context;
  const { laneCount } = simd.format;
  const { height, blockDepth } = tiling;
  const panelStride = tiling.width * VECTOR_BYTES;
  const depth = context.getRowCount(tiling.depth);
  const isSinglePass = getRowCapacity(tiling.depth, target) <= blockDepth;

  function emitTile(panel: Panel, source: StridedAddress, row: IntExpression, firstRow: IntExpression): void {
    const sums = createArray(height, () => createArray(panel.width, () => simd.declareMutable(0)));
    const partialSums = int.add(context.scratchAddress, int.mul(int.sub(row, firstRow), panelStride));
    const createSumEmitter =
      (emit: (sum: WasmLocal, spillAddress: MemoryAddress, tileRow: number, vectorIndex: number) => void) =>
      () => {
        sums.forEach((rowSums, tileRow) => {
          rowSums.forEach((sum, vectorIndex) => {
            const offset = PARTIAL_SUMS_OFFSET + tileRow * panelStride + vectorIndex * VECTOR_BYTES;
            emit(sum, { index: partialSums, offset }, tileRow, vectorIndex);
          });
        });
      };
    const emitReload = createSumEmitter((sum, spillAddress) =>
      assembler.setLocal(sum, simd.load(spillAddress)),
    );
    const emitSpill = createSumEmitter((sum, spillAddress) => simd.store(spillAddress, sum));
    const emitResults = createSumEmitter((sum, _, tileRow, vectorIndex) => {
      emitEpilogue(
        context,
        kernel,
        createIndex(row, tileRow),
        createIndex(panel.firstColumn, vectorIndex * laneCount),
        sum,
      );
    });

    assembler.emitIf(panel.firstDepth, emitReload);
    if (lists) emitSparseLoop(context, lists, source, panel, row, sums);
    else emitDenseLoop(context, left, source, panel, row, sums);
    assembler.emitIf(
      isSinglePass ? 1 : int.equal(int.add(panel.firstDepth, panel.depth), depth),
      emitResults,
      emitSpill,
    );
  }

  function emitPanel(
    firstColumn: IntExpression,
    width: number,
    firstRow: IntExpression,
    endRow: IntExpression,
  ): void {
    assembler.emitLoop(0, isSinglePass ? 1 : depth, blockDepth, (firstDepth) => {
      const panel = {
        firstColumn,
        width,
        firstDepth,
        depth: assembler.cacheInt(int.min(int.sub(depth, firstDepth), blockDepth)),
      };
      const source = tiling.isPacked
        ? emitPackPanel(context, right, panel, panelStride)
        : {
            ...context.getAddress(right.tensor, createIndex(firstDepth), createIndex(firstColumn)),
            stride: context.allocateTensor(right.tensor).stride,
          };
      assembler.emitLoop(firstRow, endRow, height, (row) => {
        emitTile(panel, source, row, firstRow);
      });
    });
  }

  const vectorCount = Math.ceil(out.columns / laneCount);
  const fullPanelCount = Math.floor(vectorCount / tiling.width);
  const lastWidth = vectorCount % tiling.width;
  context.emitTasks(
    out.rows,
    (firstRow, endRow, panel) => {
      const firstColumn = assembler.cacheInt(int.mul(panel, tiling.width * laneCount));
      assembler.emitIf(
        lastWidth === 0 ? 1 : int.less(panel, fullPanelCount),
        () => emitPanel(firstColumn, tiling.width, firstRow, endRow),
        () => emitPanel(firstColumn, lastWidth, firstRow, endRow),
      );
    },
    {
      panelCount: Math.ceil(vectorCount / tiling.width),
      rowAlignment: height,
      maxRowsPerBlock: MAX_BLOCK_ROWS,
    },
  );
  return context;
}

export function generateMatMulKernels(
  kernel: FusedKernel,
  matMul: MatMul,
  target: CompileTarget,
): KernelContext[] {
  const tiling = chooseTiling(matMul, target);
  if (!tiling.isSparse || !matMul.left) return [generateTiledMatMul(kernel, matMul, tiling, target)];
  const lists = new NonZeroLists(matMul.left, matMul.out.rows, tiling, target);
  return [lists.generateKernel(), generateTiledMatMul(kernel, matMul, tiling, target, lists)];
}
