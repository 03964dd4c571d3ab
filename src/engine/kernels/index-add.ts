// The IndexAdd kernel: copies or adds elements by an index table, with vectors for contiguous indices.

import type { IndexAdd } from '../../ir/graph';
import { createTensor, getBatchMultiplier, type Tensor } from '../../ir/tensor';
import { int, type IntExpression, type MemoryAddress } from '../wasm/integers';
import { VECTOR_BYTES } from '../wasm/simd';
import { KernelContext, type CompileTarget } from './context';

const MACS_PER_COPY = 8;
const ENTRY_BYTES = 2 * Int32Array.BYTES_PER_ELEMENT;

/** Flat lists of (destination, source) byte offsets within one sample of the batch. */
interface CopyPlan {
  readonly vectorOffsets: number[];
  readonly scalarOffsets: number[];
}

/**
 * `isOverwrite` means that every element is written once and in order. A vector store may then overrun its
 * contiguous run: the excess is overwritten by the next store, or lands in the row's padding. Elements for
 * which it would overrun the padding are copied as scalars, after all vectors.
 */
function planCopies(
  context: KernelContext,
  { out, source, targetIndices, sourceIndices }: IndexAdd,
  isOverwrite: boolean,
): CopyPlan {
  const { laneCount, elementBytes } = context.simd.format;
  const getByteOffset = (operand: Tensor, elementIndex: number) =>
    Math.floor(elementIndex / operand.columns) * context.allocateTensor(operand).stride +
    (elementIndex % operand.columns) * elementBytes;
  const isContiguous = (start: number, step: number) =>
    targetIndices[start + step] === targetIndices[start] + step &&
    sourceIndices[start + step] === sourceIndices[start] + step &&
    targetIndices[start + step] % out.columns !== 0 &&
    sourceIndices[start + step] % source.columns !== 0;
  const copies: CopyPlan = { vectorOffsets: [], scalarOffsets: [] };
  for (let start = 0; start < targetIndices.length;) {
    let runLength = 1;
    while (runLength < laneCount && isContiguous(start, runLength)) runLength++;
    const fitsInRow =
      (targetIndices[start] % out.columns) * elementBytes + VECTOR_BYTES <=
      context.allocateTensor(out).stride;
    const isVector = runLength === laneCount || (isOverwrite && fitsInRow);
    (isVector ? copies.vectorOffsets : copies.scalarOffsets).push(
      getByteOffset(out, targetIndices[start]),
      getByteOffset(source, sourceIndices[start]),
    );
    start += isVector ? runLength : 1;
  }
  return copies;
}

export function generateIndexAddKernel(indexAdd: IndexAdd, target: CompileTarget): KernelContext {
  const { out, source, targetIndices } = indexAdd;
  if (typeof source.rows === 'number' || typeof out.rows === 'number')
    throw new Error(`IndexAdd requires batch rows in source and out, got ${source.rows} and ${out.rows}.`);
  const context = new KernelContext(target, target.batchCapacity * targetIndices.length * MACS_PER_COPY);
  const { assembler, simd } = context;
  const isOverwrite =
    targetIndices.length === getBatchMultiplier(out.rows) * out.columns &&
    targetIndices.every((elementIndex, index) => elementIndex === index);
  const { vectorOffsets, scalarOffsets } = planCopies(context, indexAdd, isOverwrite);
  const getBlockBytes = (operand: Tensor) =>
    getBatchMultiplier(operand.rows) * context.allocateTensor(operand).stride;

  context.emitRowLoop('batch', (row) => {
    const [outBlock, sourceBlock] = [out, source].map((operand) =>
      assembler.cacheInt(
        int.add(int.mul(row, getBlockBytes(operand)), context.allocateTensor(operand).baseAddress),
      ),
    );
    function emitCopyLoop(
      copies: number[],
      emit: (destination: MemoryAddress, from: MemoryAddress) => void,
    ): void {
      if (copies.length === 0) return;
      const { baseAddress } = context.allocateTensor({
        ...createTensor({ rows: copies.length, columns: 1 }, 'int32'),
        values: copies,
      });
      assembler.emitLoop(
        baseAddress,
        baseAddress + (copies.length / 2) * ENTRY_BYTES,
        ENTRY_BYTES,
        (entry) => {
          const loadAddress = (block: IntExpression, offset: number) => ({
            index: assembler.cacheInt(int.add(block, int.load({ index: entry, offset }))),
            offset: 0,
          });
          emit(loadAddress(outBlock, 0), loadAddress(sourceBlock, ENTRY_BYTES / 2));
        },
      );
    }
    if (!isOverwrite)
      assembler.emitLoop(0, getBlockBytes(out), VECTOR_BYTES, (offset) =>
        simd.store({ index: int.add(outBlock, offset), offset: 0 }, 0),
      );
    emitCopyLoop(vectorOffsets, (destination, from) =>
      simd.store(
        destination,
        isOverwrite ? simd.load(from) : simd.emitOp('add', simd.load(destination), simd.load(from)),
      ),
    );
    emitCopyLoop(scalarOffsets, (destination, from) =>
      simd.storeFirstLane(
        destination,
        isOverwrite
          ? simd.loadSplat(from)
          : simd.emitOp('add', simd.loadSplat(destination), simd.loadSplat(from)),
      ),
    );
  });
  return context;
}
