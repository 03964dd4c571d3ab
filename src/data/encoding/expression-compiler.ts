// Compiles an expression to nested closures that compute in float64.

import type { Expr } from '../../ir/expression';
import { createTensor, SCALAR_SHAPE, type Tensor } from '../../ir/tensor';

export const createVariable = (): Tensor => createTensor(SCALAR_SHAPE, 'temporary');

/** Element i of `variables` is the value of the i-th tensor that was passed to `compileExpression`. */
export type CompiledExpression = (variables: Float64Array) => number;

/** Each operation has its own function literal, so that V8 can inline a whole expression. */
export function compileExpression(expr: Expr, tensors: readonly Tensor[]): CompiledExpression {
  if (typeof expr === 'number') return () => expr;
  if (expr.op === 'tensor') {
    const index = tensors.indexOf(expr);
    if (index < 0) throw new Error('The expression reads a tensor that is not in `tensors`');
    return (variables) => variables[index];
  }
  if (expr.op === 'apply') return compileExpression(expr.fn.value(expr.args[0]), tensors);
  const [a, b, ifTrue, ifFalse] = expr.args.map((argument) => compileExpression(argument, tensors));
  switch (expr.op) {
    case 'add':
      return (variables) => a(variables) + b(variables);
    case 'sub':
      return (variables) => a(variables) - b(variables);
    case 'mul':
      if (expr.args[0] !== expr.args[1]) return (variables) => a(variables) * b(variables);
      return (variables) => {
        const value = a(variables);
        return value * value;
      };
    case 'div':
      return (variables) => a(variables) / b(variables);
    case 'min':
      return (variables) => Math.min(a(variables), b(variables));
    case 'max':
      return (variables) => Math.max(a(variables), b(variables));
    case 'ifLess':
      return (variables) => (a(variables) < b(variables) ? ifTrue(variables) : ifFalse(variables));
    case 'dropout':
    case 'flush':
      throw new Error(`Cannot compile the training-only operation ${expr.op}`);
    default: {
      const compute = Math[expr.op].bind(Math);
      return (variables) => compute(a(variables));
    }
  }
}
