// Kernels that process a tensor one row at a time.

import type { ConcatSlices, Gather, Reduce } from '../../ir/graph';
import type { Shape } from '../../ir/tensor';
import type { FusedKernel } from '../fusion';
import { hasPanelLayout } from '../memory-planner';
import { int, offsetAddress, type IntExpression } from '../wasm/integers';
import { createIndex, getRowCapacity, KernelContext, type CompileTarget } from './context';
import { emitEpilogue } from './epilogue';

/** The cost of loading and storing one element, in multiply-accumulates. */
const MACS_PER_ELEMENT = 8;
/** Vectors copied per loop iteration, so that the processor can overlap their cache misses. */
const COPY_UNROLL_FACTOR = 16;

function createKernelContext({ rows, columns }: Shape, target: CompileTarget): KernelContext {
  return new KernelContext(target, getRowCapacity(rows, target) * columns * MACS_PER_ELEMENT);
}

export function generateElementwiseKernel(kernel: FusedKernel, target: CompileTarget): KernelContext {
  const context = createKernelContext(kernel.shape, target);
  context.emitRowLoop(kernel.shape.rows, (row) => {
    context.assembler.emitLoop(0, kernel.shape.columns, context.simd.format.laneCount, (column) => {
      emitEpilogue(context, kernel, createIndex(row), createIndex(column));
    });
  });
  return context;
}

export function generateReduceKernel(
  kernel: FusedKernel,
  { source, reduction }: Reduce,
  target: CompileTarget,
): KernelContext {
  const context = createKernelContext(source, target);
  const { assembler, simd } = context;
  context.emitRowLoop(source.rows, (row) => {
    const result = simd.declareMutable(
      simd.loadSplat(context.getAddress(source, createIndex(row), createIndex(0))),
    );
    assembler.emitIf(Number(source.columns > 1), () => {
      assembler.emitLoop(1, source.columns, 1, (column) => {
        assembler.setLocal(
          result,
          simd.emitOp(
            reduction,
            result,
            simd.loadSplat(context.getAddress(source, createIndex(row), createIndex(column))),
          ),
        );
      });
    });
    emitEpilogue(context, kernel, createIndex(row), createIndex(0), result);
  });
  return context;
}

export function generateGatherKernel(
  { out, source, rowOrder }: Gather,
  target: CompileTarget,
): KernelContext {
  const context = createKernelContext(out, target);
  const { assembler, simd } = context;
  const { laneCount } = simd.format;
  const vectorCount = Math.ceil(out.columns / laneCount);
  const unrolledVectorCount = vectorCount - (vectorCount % COPY_UNROLL_FACTOR);
  context.emitRowLoop(out.rows, (row) => {
    const index = int.mul(int.add(context.batchStart, row), Int32Array.BYTES_PER_ELEMENT);
    const sourceRow = assembler.cacheInt(
      int.load({ index, offset: context.allocateTensor(rowOrder).baseAddress }),
    );
    const emitCopy = (column: IntExpression, count: number) =>
      simd.copy(
        context.getAddress(out, createIndex(row), createIndex(column)),
        context.getAddress(source, createIndex(sourceRow), createIndex(column)),
        count,
      );
    assembler.emitIf(Number(unrolledVectorCount > 0), () => {
      assembler.emitLoop(0, unrolledVectorCount * laneCount, COPY_UNROLL_FACTOR * laneCount, (column) =>
        emitCopy(column, COPY_UNROLL_FACTOR),
      );
    });
    emitCopy(unrolledVectorCount * laneCount, vectorCount - unrolledVectorCount);
  });
  return context;
}

export function generateConcatSlicesKernel(
  { out, slices }: ConcatSlices,
  target: CompileTarget,
): KernelContext {
  for (const { source } of slices) {
    if (source.rows !== out.rows)
      throw new Error(`Cannot concatenate a slice of ${source.rows} rows with one of ${out.rows} rows.`);
    if (hasPanelLayout(source)) throw new Error('Cannot slice the columns of a tensor in panel layout.');
  }
  const context = createKernelContext(out, target);
  const { assembler, simd } = context;
  const { laneCount, elementBytes } = simd.format;
  context.emitRowLoop(out.rows, (row) => {
    let outputColumn = 0;
    for (const { source, start, count } of slices) {
      const vectorizedColumnCount = count - (count % laneCount);
      assembler.emitIf(Number(vectorizedColumnCount > 0), () => {
        assembler.emitLoop(0, vectorizedColumnCount, laneCount, (column) => {
          simd.copy(
            context.getAddress(out, createIndex(row), createIndex(column, outputColumn)),
            context.getAddress(source, createIndex(row), createIndex(column, start)),
            1,
          );
        });
      });
      // Scalar tail: a vector store could overrun into the next row, which another thread may be writing.
      const targetAddress = context.getAddress(out, createIndex(row), createIndex(0, outputColumn));
      const sourceAddress = context.getAddress(source, createIndex(row), createIndex(0, start));
      for (let column = vectorizedColumnCount; column < count; column++) {
        simd.storeFirstLane(
          offsetAddress(targetAddress, column * elementBytes),
          simd.loadSplat(offsetAddress(sourceAddress, column * elementBytes)),
        );
      }
      outputColumn += count;
    }
  });
  return context;
}
