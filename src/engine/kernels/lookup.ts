// The Lookup and Scatter kernels. Their cost depends on the batch, and not on the size of the table.

import type { Lookup, Scatter } from '../../ir/graph';
import type { Tensor } from '../../ir/tensor';
import { int, offsetAddress, type MemoryAddress } from '../wasm/integers';
import { createIndex, KernelContext, type CompileTarget } from './context';

const MACS_PER_COPY = 8;

/** Calls `emitElement` with the address of each element of `entries`, and of that element in `table`. */
function emitEntryLoop(
  context: KernelContext,
  { table, indices, entries }: Record<'table' | 'indices' | 'entries', Tensor>,
  emitElement: (entryAddress: MemoryAddress, tableAddress: MemoryAddress) => void,
): void {
  const { assembler, simd } = context;
  const { elementBytes } = simd.format;
  const { stride, rowCount: width } = context.allocateTensor(table);
  const cacheAddress = ({ index, offset }: MemoryAddress) => ({ index: assembler.cacheInt(index), offset });
  context.emitRowLoop(indices.rows, (row) => {
    assembler.emitLoop(0, indices.columns, 1, (column) => {
      const index = assembler.cacheInt(
        int.loadFloat(context.getAddress(indices, createIndex(row), createIndex(column)), elementBytes),
      );
      // Clamped, so that no index can address memory outside the table.
      const tableColumn = assembler.cacheInt(int.min(index, table.columns - 1));
      const [entryAddress, tableAddress] = [
        context.getAddress(entries, createIndex(row), createIndex(int.mul(column, width))),
        context.getAddress(table, createIndex(0), createIndex(tableColumn)),
      ].map(cacheAddress);
      for (let element = 0; element < width; element++)
        emitElement(
          offsetAddress(entryAddress, element * elementBytes),
          offsetAddress(tableAddress, element * stride),
        );
    });
  });
}

export function generateLookupKernel({ out, table, indices }: Lookup, target: CompileTarget): KernelContext {
  const context = new KernelContext(target, target.batchCapacity * out.columns * MACS_PER_COPY);
  const { simd } = context;
  emitEntryLoop(context, { table, indices, entries: out }, (entryAddress, tableAddress) =>
    simd.storeFirstLane(entryAddress, simd.loadSplat(tableAddress)),
  );
  return context;
}

export function generateScatterKernel(
  { out, source, indices, mode }: Scatter,
  target: CompileTarget,
): KernelContext {
  // A cost of 0 keeps the kernel on one thread, so that the terms of a repeated index are added in row order.
  const context = new KernelContext(target, 0);
  const { simd } = context;
  emitEntryLoop(context, { table: out, indices, entries: source }, (entryAddress, tableAddress) => {
    const value = simd.loadSplat(entryAddress);
    simd.storeFirstLane(
      tableAddress,
      mode === 'add' ? simd.emitOp('add', simd.loadSplat(tableAddress), value) : value,
    );
  });
  return context;
}
