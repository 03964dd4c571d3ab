import type { Tensor } from './tensor';

/** A scalar function and its derivative. `y` is `value(x)`, which often makes the derivative cheaper. */
export interface DifferentiableFunction {
  readonly value: (x: Expr) => Expr;
  readonly derivative: (x: Expr, y: Expr) => Expr;
}

export type UnaryOp = 'abs' | 'sqrt' | 'floor' | 'exp' | 'expm1' | 'log' | 'log1p' | 'tanh' | 'sin' | 'cos';
export type BinaryOp = 'add' | 'sub' | 'mul' | 'div' | 'min' | 'max';

/** A formula for one element of a tensor. Tensors with one row or one column are broadcast. */
export type Expr =
  | number
  | Tensor
  | { readonly op: UnaryOp | 'flush'; readonly args: readonly [Expr] }
  | { readonly op: BinaryOp; readonly args: readonly [Expr, Expr] }
  | { readonly op: 'ifLess'; readonly args: readonly [Expr, Expr, Expr, Expr] }
  | { readonly op: 'apply'; readonly args: readonly [Expr]; readonly fn: DifferentiableFunction }
  | {
      readonly op: 'dropout';
      readonly args: readonly [Tensor];
      readonly rate: number;
      readonly stream: number;
    };

const createUnaryOp =
  (op: UnaryOp | 'flush') =>
  (x: Expr): Expr => ({ op, args: [x] });

const createBinaryOp =
  (op: BinaryOp) =>
  (a: Expr, b: Expr): Expr => ({ op, args: [a, b] });

export const abs = createUnaryOp('abs');
export const sqrt = createUnaryOp('sqrt');
export const floor = createUnaryOp('floor');
export const exp = createUnaryOp('exp');
export const expm1 = createUnaryOp('expm1');
export const log = createUnaryOp('log');
export const log1p = createUnaryOp('log1p');
export const tanh = createUnaryOp('tanh');
export const sin = createUnaryOp('sin');
export const cos = createUnaryOp('cos');
/** Rounds a tiny value to zero, so that a moving average does not decay into slow denormals. */
export const flushToZero = createUnaryOp('flush');

export const sub = createBinaryOp('sub');
export const div = createBinaryOp('div');
/** `min` and `max` propagate a NaN in their first argument. */
export const min = createBinaryOp('min');
export const max = createBinaryOp('max');

export function add(...terms: Expr[]): Expr {
  const nonZeroTerms = terms.filter((term) => term !== 0);
  return nonZeroTerms.length === 0 ? 0 : nonZeroTerms.reduce(createBinaryOp('add'));
}

export function mul(...factors: Expr[]): Expr {
  if (factors.includes(0)) return 0;
  const nonUnitFactors = factors.filter((factor) => factor !== 1);
  return nonUnitFactors.length === 0 ? 1 : nonUnitFactors.reduce(createBinaryOp('mul'));
}

export function ifLess(a: Expr, b: Expr, ifTrue: Expr, ifFalse: Expr): Expr {
  return { op: 'ifLess', args: [a, b, ifTrue, ifFalse] };
}

export const neg = (x: Expr): Expr => mul(-1, x);
export const square = (x: Expr): Expr => mul(x, x);
export const sign = (x: Expr): Expr => ifLess(0, x, 1, ifLess(x, 0, -1, 0));
export const clamp = (x: Expr, low: Expr, high: Expr): Expr => min(max(x, low), high);

export function applyFunction(fn: DifferentiableFunction, x: Expr): Expr {
  return { op: 'apply', args: [x], fn };
}

/** 0 with probability `rate`, else 1 / (1 − `rate`), from a hash of `key`, `stream` and the element index. */
export function buildDropoutMask(rate: number, key: Tensor, stream: number): Expr {
  return { op: 'dropout', args: [key], rate, stream };
}

export function collectTensors(expr: Expr): Tensor[] {
  if (typeof expr === 'number') return [];
  return expr.op === 'tensor' ? [expr] : [...new Set(expr.args.flatMap(collectTensors))];
}

/** The expected fraction of non-zero results, assuming that each comparison is true half of the time. */
export function estimateDensity(expr: Expr): number {
  if (typeof expr === 'number') return expr === 0 ? 0 : 1;
  switch (expr.op) {
    case 'tensor':
      return expr.density;
    case 'apply':
      return estimateDensity(expr.fn.value(expr.args[0]));
    case 'dropout':
      return 1 - expr.rate;
    case 'mul':
      return estimateDensity(expr.args[0]) * estimateDensity(expr.args[1]);
    case 'max':
      return expr.args[1] === 0 ? 0.5 : 1;
    case 'ifLess':
      return (estimateDensity(expr.args[2]) + estimateDensity(expr.args[3])) / 2;
    default:
      return 1;
  }
}
