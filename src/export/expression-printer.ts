// Prints an expression as source code, for any language with infix arithmetic.

import { activations, type Activation, type ActivationName } from '../ir/activations';
import type { DifferentiableFunction, Expr, UnaryOp } from '../ir/expression';
import type { Tensor } from '../ir/tensor';

export interface ExpressionSyntax {
  readonly formatNumber: (value: number) => string;
  readonly formatTensor: (value: Tensor) => string;
  readonly formatCall: (name: UnaryOp | 'min' | 'max', args: string[], exprs: readonly Expr[]) => string;
  readonly formatConditional: (
    condition: string,
    whenTrue: string,
    whenFalse: string,
    hasConstantBranches: boolean,
  ) => string;
  /** Returns undefined to have the activation's formula inlined. */
  readonly formatActivation: (name: ActivationName, argument: string) => string | undefined;
}

const INFIX_OPERATORS = { add: ['+', 1], sub: ['-', 1], mul: ['*', 2], div: ['/', 2] } as const;

export const findActivationName = (fn: DifferentiableFunction) =>
  Object.entries<Activation>(activations).find(([, activation]) => activation.fn === fn)?.[0] as
    ActivationName | undefined;

/** @param parentPrecedence Of the enclosing operator: 0 for none, 1 for a sum, 2 for a product. */
export function printExpression(expr: Expr, syntax: ExpressionSyntax, parentPrecedence = 0): string {
  const parenthesize = (text: string, precedence: number) =>
    precedence < parentPrecedence ? `(${text})` : text;
  if (typeof expr === 'number') return syntax.formatNumber(expr);
  switch (expr.op) {
    case 'tensor':
      return syntax.formatTensor(expr);
    case 'add':
    case 'sub':
    case 'mul':
    case 'div': {
      const [[symbol, precedence], [left, right]] = [INFIX_OPERATORS[expr.op], expr.args];
      return parenthesize(
        `${printExpression(left, syntax, precedence)} ${symbol} ${printExpression(right, syntax, precedence + 1)}`,
        precedence,
      );
    }
    case 'ifLess': {
      const [a, b, whenTrue, whenFalse] = expr.args.map((operand) => printExpression(operand, syntax, 1));
      const hasConstantBranches = expr.args.slice(2).every((operand) => typeof operand === 'number');
      return parenthesize(
        syntax.formatConditional(`${a} < ${b}`, whenTrue, whenFalse, hasConstantBranches),
        0,
      );
    }
    case 'apply': {
      const name = findActivationName(expr.fn);
      return (
        (name && syntax.formatActivation(name, printExpression(expr.args[0], syntax))) ??
        printExpression(expr.fn.value(expr.args[0]), syntax, parentPrecedence)
      );
    }
    case 'dropout':
    case 'flush':
      throw new Error(`Cannot export the training-only operation ${expr.op}`);
    default:
      return syntax.formatCall(
        expr.op,
        expr.args.map((operand) => printExpression(operand, syntax)),
        expr.args,
      );
  }
}

export const formatNumberLiteral = (value: number): string =>
  Math.abs(value) < 1e9 ? String(value) : value.toExponential();

/** Formats `value` with the fewest digits that round-trip in float32, or in float64 if `isFloat64`. */
export function formatShortestDecimal(value: number, isFloat64: boolean): string {
  const float32Value = Math.fround(value);
  for (let digits = 6; digits < 10 && !isFloat64; digits++) {
    const rounded = Number(float32Value.toPrecision(digits));
    if (Math.fround(rounded) === float32Value) return formatNumberLiteral(rounded);
  }
  return formatNumberLiteral(value);
}

/** Joins `items` with commas, in indented lines of about 100 characters. */
export function formatWrappedList(items: readonly string[], indent: string): string {
  const lines: string[] = [];
  for (const item of items) {
    if (lines.length > 0 && lines[lines.length - 1].length + item.length < 100)
      lines[lines.length - 1] += ` ${item},`;
    else lines.push(`${indent}${item},`);
  }
  return lines.join('\n');
}
