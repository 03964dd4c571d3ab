// The kernels of `PiecewiseLinear` and its gradients. A vector spans columns of `source`, and is one task.

import type { PiecewiseLinear, PiecewiseLinearGradient } from '../../ir/graph';
import { getBatchMultiplier, type Tensor } from '../../ir/tensor';
import type { WasmLocal } from '../wasm/assembler';
import { int, type IntExpression } from '../wasm/integers';
import { VECTOR_BYTES } from '../wasm/simd';
import { createIndex, KernelContext, type CompileTarget } from './context';

/** The cost of one ramp, in multiply-accumulates. */
const MACS_PER_RAMP = 3;
/** Scratch memory holds the center and the inverse width of each bin. */
const BIN_BYTES = 2 * VECTOR_BYTES;

type Bin = readonly [center: WasmLocal, inverseWidth: WasmLocal];

/** Emits the accesses of one task to the operands of `operation`. Each has one row per component. */
class PiecewiseLinearEmitter {
  readonly context: KernelContext;
  readonly componentCount: number;
  private readonly binCount: number;
  private readonly column: IntExpression;

  constructor(
    private readonly operation: PiecewiseLinear,
    target: CompileTarget,
  ) {
    const { out, edges } = operation;
    this.componentCount = getBatchMultiplier(out.rows);
    this.binCount = Number(edges.rows) - 1;
    const rampCount = target.batchCapacity * out.columns * this.binCount;
    this.context = new KernelContext(target, rampCount * (MACS_PER_RAMP + this.componentCount));
    const { assembler, simd, taskIndex } = this.context;
    const { laneCount } = simd.format;
    this.context.taskCount = Math.ceil(out.columns / laneCount);
    this.column = assembler.cacheInt(int.mul(taskIndex, laneCount));
    this.emitBinLoop((bin) => {
      const [lower, upper] = [0, 1].map((offset) => simd.load(this.getAddress(edges, bin, offset)));
      const width = simd.emitOp('sub', upper, lower);
      const inverseWidth = simd.emitOp('and', simd.emitOp('div', 1, width), simd.emitOp('less', 0, width));
      simd.store(this.getBinAddress(bin, 0), simd.multiplyAdd(width, 0.5, lower));
      simd.store(this.getBinAddress(bin, 1), inverseWidth);
    });
  }

  emitBinLoop(emitBody: (bin: IntExpression) => void): void {
    this.context.assembler.emitLoop(0, this.binCount, 1, emitBody);
  }

  emitRowLoop(emitBody: (row: IntExpression) => void): void {
    this.context.assembler.emitLoop(0, this.context.batchRowCount, 1, emitBody);
  }

  getAddress(tensor: Tensor, row: IntExpression, rowOffset = 0) {
    return this.context.getAddress(tensor, createIndex(row, rowOffset), createIndex(this.column));
  }

  /** Returns the address of each component in the block `index` of `tensor`: a batch row, or a bin. */
  getComponentAddresses(tensor: Tensor, index: IntExpression) {
    return Array.from({ length: this.componentCount }, (_, component) =>
      this.getAddress(tensor, int.mul(index, this.componentCount), component),
    );
  }

  loadComponents(tensor: Tensor, index: IntExpression): WasmLocal[] {
    return this.getComponentAddresses(tensor, index).map((address) => this.context.simd.load(address));
  }

  loadSource(row: IntExpression): WasmLocal {
    return this.context.simd.load(this.getAddress(this.operation.source, row));
  }

  loadBin(bin: IntExpression): Bin {
    const { simd } = this.context;
    return [simd.load(this.getBinAddress(bin, 0)), simd.load(this.getBinAddress(bin, 1))];
  }

  /** The distance of `value` from the bin's center, in bin widths. */
  emitPosition(value: WasmLocal, [center, inverseWidth]: Bin): WasmLocal {
    const { simd } = this.context;
    return simd.emitOp('mul', simd.emitOp('sub', value, center), inverseWidth);
  }

  /** Stores in the block `index` of `out` the sum of ramp × factors, over the terms of `emitLoop`. */
  emitRampSums(
    out: Tensor,
    index: IntExpression,
    emitLoop: (addTerm: (value: WasmLocal, bin: Bin, factors: WasmLocal[]) => void) => void,
  ): void {
    const { assembler, simd } = this.context;
    const sums = Array.from({ length: this.componentCount }, () => simd.declareMutable(0));
    emitLoop((value, bin, factors) => {
      const ramp = simd.emitOp('min', simd.emitOp('max', this.emitPosition(value, bin), -0.5), 0.5);
      sums.forEach((sum, component) =>
        assembler.setLocal(sum, simd.multiplyAdd(ramp, factors[component], sum)),
      );
    });
    this.getComponentAddresses(out, index).forEach((address, component) =>
      simd.store(address, sums[component]),
    );
  }

  private getBinAddress(bin: IntExpression, vectorIndex: number) {
    return {
      index: int.add(this.context.scratchAddress, int.mul(bin, BIN_BYTES)),
      offset: vectorIndex * VECTOR_BYTES,
    };
  }
}

export function generatePiecewiseLinearKernel(
  operation: PiecewiseLinear,
  target: CompileTarget,
): KernelContext {
  const emitter = new PiecewiseLinearEmitter(operation, target);
  emitter.emitRowLoop((row) => {
    const value = emitter.loadSource(row);
    emitter.emitRampSums(operation.out, row, (addTerm) =>
      emitter.emitBinLoop((bin) =>
        addTerm(value, emitter.loadBin(bin), emitter.loadComponents(operation.weight, bin)),
      ),
    );
  });
  return emitter.context;
}

function emitWeightGradient(emitter: PiecewiseLinearEmitter, { out, gradient }: PiecewiseLinearGradient) {
  emitter.emitBinLoop((binIndex) => {
    const bin = emitter.loadBin(binIndex);
    emitter.emitRampSums(out, binIndex, (addTerm) =>
      emitter.emitRowLoop((row) =>
        addTerm(emitter.loadSource(row), bin, emitter.loadComponents(gradient, row)),
      ),
    );
  });
}

function emitSourceGradient(
  emitter: PiecewiseLinearEmitter,
  { out, gradient, forward }: PiecewiseLinearGradient,
): void {
  const { assembler, simd } = emitter.context;
  emitter.emitRowLoop((row) => {
    const value = emitter.loadSource(row);
    const gradients = emitter.loadComponents(gradient, row);
    const sum = simd.declareMutable(0);
    emitter.emitBinLoop((binIndex) => {
      const bin = emitter.loadBin(binIndex);
      const isInside = simd.emitOp('less', simd.emitOp('abs', emitter.emitPosition(value, bin)), 0.5);
      const rampGradient = emitter
        .loadComponents(forward.weight, binIndex)
        .reduce<WasmLocal | number>(
          (partialSum, weight, component) => simd.multiplyAdd(weight, gradients[component], partialSum),
          0,
        );
      assembler.setLocal(sum, simd.multiplyAdd(simd.emitOp('and', bin[1], isInside), rampGradient, sum));
    });
    simd.store(emitter.getAddress(out, row), sum);
  });
}

export function generatePiecewiseLinearGradientKernel(
  operation: PiecewiseLinearGradient,
  target: CompileTarget,
): KernelContext {
  const emitter = new PiecewiseLinearEmitter(operation.forward, target);
  (operation.withRespectTo === 'weight' ? emitWeightGradient : emitSourceGradient)(emitter, operation);
  return emitter.context;
}
