import type { Expr } from '../../ir/expression';
import type { Tensor } from '../../ir/tensor';
import { hash32 } from '../../util/random';
import type { FusedKernel } from '../fusion';
import { approximations, emitUniformHash } from '../wasm/approximations';
import type { WasmLocal } from '../wasm/assembler';
import { int } from '../wasm/integers';
import type { VectorOperand } from '../wasm/simd';
import { createIndex, type IndexExpression, type KernelContext } from './context';

/** Emits `kernel.epilogue` for the vector at (`row`, `column`), then stores `kernel.storedTensors`. */
export function emitEpilogue(
  context: KernelContext,
  kernel: FusedKernel,
  row: IndexExpression,
  column: IndexExpression,
  mainResult?: WasmLocal,
): void {
  const { simd } = context;
  const values = new Map<Expr, VectorOperand>();
  // Common subexpressions are cached per operation, because an operation may reassign a tensor.
  const emitted = new Map<Expr, VectorOperand>();

  function emitLoad(tensor: Tensor): WasmLocal {
    const isScalar = tensor.rows === 1 && tensor.columns === 1;
    if (isScalar && !kernel.storedTensors.has(tensor))
      return simd.loadInvariant(context.allocateTensor(tensor).baseAddress);
    const sourceRow = tensor.rows === 1 ? createIndex(0) : row;
    return tensor.columns === 1
      ? simd.loadSplat(context.getAddress(tensor, sourceRow, createIndex(0)))
      : simd.load(context.getAddress(tensor, sourceRow, column));
  }

  function emitDropoutMask(key: Tensor, rate: number, stream: number): WasmLocal {
    const { columns } = kernel.shape;
    const seed = int.add(
      int.load({ index: 0, offset: context.allocateTensor(key).baseAddress }),
      hash32(stream + 1),
    );
    const elementIndex = int.add(
      int.mul(int.add(row.base, row.offset), columns),
      int.add(column.base, column.offset),
    );
    const lanes = simd.getConstant(Int32Array.of(0, 1, 2, 3));
    const uniformSample = emitUniformHash(
      simd,
      simd.emitOp('int32Add', simd.splatInt32(int.add(seed, elementIndex)), lanes),
    );
    return simd.emitOp('andNot', 1 / (1 - rate), simd.emitOp('less', uniformSample, rate));
  }

  function emitSum(a: Expr, b: Expr): WasmLocal {
    for (const [product, addend] of [
      [b, a],
      [a, b],
    ]) {
      if (typeof product === 'number' || product.op !== 'mul') continue;
      return simd.multiplyAdd(
        emitExpression(product.args[0]),
        emitExpression(product.args[1]),
        emitExpression(addend),
      );
    }
    return simd.emitOp('add', emitExpression(a), emitExpression(b));
  }

  function emitConditional([a, b, ifTrue, ifFalse]: readonly Expr[]): WasmLocal {
    const isLess = simd.emitOp('less', emitExpression(a), emitExpression(b));
    if (ifFalse === 0) return simd.emitOp('and', emitExpression(ifTrue), isLess);
    if (ifTrue === 0) return simd.emitOp('andNot', emitExpression(ifFalse), isLess);
    return simd.emitOp('select', emitExpression(ifTrue), emitExpression(ifFalse), isLess);
  }

  function emitUncached(expr: Exclude<Expr, number>): VectorOperand {
    switch (expr.op) {
      case 'tensor':
        return emitLoad(expr);
      case 'apply':
        return emitExpression(expr.fn.value(expr.args[0]));
      case 'dropout':
        return emitDropoutMask(expr.args[0], expr.rate, expr.stream);
      case 'add':
        return emitSum(...expr.args);
      case 'ifLess':
        return emitConditional(expr.args);
      case 'sub':
      case 'mul':
      case 'div':
      case 'min':
      case 'max':
      case 'abs':
      case 'sqrt':
      case 'floor':
        return simd.emitOp(expr.op, ...expr.args.map(emitExpression));
      default:
        return approximations[expr.op](simd, emitExpression(expr.args[0]));
    }
  }

  function emitExpression(expr: Expr): VectorOperand {
    if (typeof expr === 'number') return expr;
    const cache = expr.op === 'tensor' ? values : emitted;
    const value = cache.get(expr) ?? emitUncached(expr);
    cache.set(expr, value);
    return value;
  }

  if (kernel.mainOperation && mainResult) values.set(kernel.mainOperation.out, mainResult);
  for (const { out, value } of kernel.epilogue) {
    values.set(out, emitExpression(value));
    emitted.clear();
  }
  for (const tensor of kernel.storedTensors)
    simd.store(context.getAddress(tensor, row, column), emitExpression(tensor));
}
