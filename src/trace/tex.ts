// Formats numbers, matrices and symbolic expressions as TeX.

import { activations, type ActivationName } from '../ir/activations';
import type { Expr } from '../ir/expression';
import { Graph } from '../ir/graph';
import { createTensor, SCALAR_SHAPE, type Tensor } from '../ir/tensor';
import { formatFiniteTraceNumber } from './number-format';

const MAX_TERMS = 8;

export const formatNumberTex = (value: number, decimals?: number): string =>
  Number.isFinite(value)
    ? formatFiniteTraceNumber(value, decimals).replace(/e(.*)/, String.raw` \times 10^{$1}`)
    : String.raw`\text{–}`;

/** Parenthesizes a value that is negative or in exponential notation. */
export const formatFactorTex = (value: number): string =>
  /^[\d.]+$/.test(formatNumberTex(value)) ? formatNumberTex(value) : `(${formatNumberTex(value)})`;

export const formatProductTex = (...factors: number[]): string =>
  factors.map(formatFactorTex).join(String.raw` \cdot `);

/** Elides the middle of a sum with more than `MAX_TERMS` terms. */
export const formatSumTex = (terms: readonly string[]): string =>
  (terms.length > MAX_TERMS
    ? [...terms.slice(0, MAX_TERMS - 2), String.raw`\cdots`, ...terms.slice(-1)]
    : terms
  ).join(' + ') || '0';

/** Elides the rows and columns after the first `maxSide`. */
export function formatMatrixTex(
  rows: number,
  columns: number,
  getValue: (row: number, column: number) => number,
  maxSide: number,
): string {
  const listVisibleIndices = (length: number) =>
    Array.from({ length: Math.min(length, maxSide + 1) }, (_, index) =>
      index < maxSide ? index : undefined,
    );
  const formatCell = (row?: number, column?: number) =>
    row === undefined
      ? String.raw`\vdots`
      : column === undefined
        ? String.raw`\cdots`
        : formatNumberTex(getValue(row, column) || 0);
  return String.raw`\begin{bmatrix} ${listVisibleIndices(rows)
    .map((row) =>
      listVisibleIndices(columns)
        .map((column) => formatCell(row, column))
        .join(' & '),
    )
    .join(String.raw` \\ `)} \end{bmatrix}`;
}

const [SUM_PRECEDENCE, PRODUCT_PRECEDENCE, ATOM_PRECEDENCE] = [0, 1, 2];
const TEX_FUNCTIONS = {
  log: String.raw`\ln`,
  tanh: String.raw`\tanh`,
  sin: String.raw`\sin`,
  cos: String.raw`\cos`,
  min: String.raw`\min`,
  max: String.raw`\max`,
};

/** @param names The symbol or number to print for each tensor. */
export function formatExpressionTex(root: Expr, names: ReadonlyMap<Tensor, string | number>): string {
  const formatOperand = (expr: Expr, minPrecedence: number): string => {
    const [tex, precedence] = printExpression(expr);
    return precedence < minPrecedence ? String.raw`\left(${tex}\right)` : tex;
  };
  const formatUngrouped = (expr: Expr) => printExpression(expr)[0];

  function printExpression(expr: Expr): [tex: string, precedence: number] {
    if (typeof expr === 'number')
      return [
        formatNumberTex(expr),
        formatFactorTex(expr) === formatNumberTex(expr) ? ATOM_PRECEDENCE : SUM_PRECEDENCE,
      ];
    if (expr.op === 'tensor') {
      const name = names.get(expr) ?? '?';
      return typeof name === 'number' ? printExpression(name) : [name, ATOM_PRECEDENCE];
    }
    const [a, b = 0, c = 0, d = 0] = expr.args as readonly Expr[];
    switch (expr.op) {
      case 'add':
        return [
          `${formatUngrouped(a)} + ${typeof b === 'number' || formatUngrouped(b).startsWith('-') ? formatOperand(b, PRODUCT_PRECEDENCE) : formatUngrouped(b)}`,
          SUM_PRECEDENCE,
        ];
      case 'sub':
        return [`${formatUngrouped(a)} - ${formatOperand(b, PRODUCT_PRECEDENCE)}`, SUM_PRECEDENCE];
      case 'mul':
        if (a === b) return [`{${formatOperand(a, ATOM_PRECEDENCE)}}^2`, PRODUCT_PRECEDENCE];
        return a === -1
          ? [`-${formatOperand(b, PRODUCT_PRECEDENCE)}`, SUM_PRECEDENCE]
          : [
              String.raw`${typeof a === 'number' ? formatUngrouped(a) : formatOperand(a, PRODUCT_PRECEDENCE)} \cdot ${formatOperand(b, PRODUCT_PRECEDENCE)}`,
              typeof a === 'number' && a < 0 ? SUM_PRECEDENCE : PRODUCT_PRECEDENCE,
            ];
      case 'div':
        return [String.raw`\frac{${formatUngrouped(a)}}{${formatUngrouped(b)}}`, PRODUCT_PRECEDENCE];
      case 'exp':
        return [`e^{${formatUngrouped(a)}}`, PRODUCT_PRECEDENCE];
      case 'expm1':
        return [`e^{${formatUngrouped(a)}} - 1`, SUM_PRECEDENCE];
      case 'log1p':
        return [String.raw`\ln\left(1 + ${formatUngrouped(a)}\right)`, PRODUCT_PRECEDENCE];
      case 'abs':
        return [String.raw`\left|${formatUngrouped(a)}\right|`, ATOM_PRECEDENCE];
      case 'floor':
        return [String.raw`\lfloor ${formatUngrouped(a)} \rfloor`, ATOM_PRECEDENCE];
      case 'sqrt':
        return [String.raw`\sqrt{${formatUngrouped(a)}}`, ATOM_PRECEDENCE];
      case 'ifLess':
        return [
          String.raw`\begin{cases} ${formatUngrouped(c)} & \text{if } ${formatUngrouped(a)} < ${formatUngrouped(b)} \\ ${formatUngrouped(d)} & \text{else} \end{cases}`,
          SUM_PRECEDENCE,
        ];
      case 'apply':
        return printExpression(expr.fn.value(a));
      case 'flush':
      case 'dropout':
        return printExpression(a);
      default:
        return [
          String.raw`${TEX_FUNCTIONS[expr.op]}\left(${expr.args.map(formatUngrouped).join(', ')}\right)`,
          PRODUCT_PRECEDENCE,
        ];
    }
  }
  return formatUngrouped(root);
}

export const createPlaceholderTensor = (columns = 1): Tensor =>
  createTensor({ ...SCALAR_SHAPE, columns }, 'temporary');

/**
 * The engine uses overflow-safe forms or polynomial approximations of these, which readers would not
 * recognize.
 */
const TEXTBOOK_FORMS: Partial<Record<ActivationName, (x: string, factor: string) => ActivationTex>> = {
  exactGelu: (x, factor) => ({
    value: String.raw`${factor} \cdot \Phi(${x})`,
    derivative: String.raw`\Phi(${x}) + \frac{${x}}{\sqrt{2\pi}} \, e^{-{${factor}}^2 / 2}`,
  }),
  softplus: (x, factor) => ({
    value: String.raw`\ln\left(1 + e^{${x}}\right)`,
    derivative: String.raw`\frac{1}{1 + e^{-${factor}}}`,
  }),
};

interface ActivationTex {
  readonly value: string;
  readonly derivative?: string;
}

/**
 * Formats an activation and its derivative at net input `x` and output `y`. Returns undefined if the
 * activation is not elementwise.
 */
export function formatActivationTex(
  name: ActivationName,
  x: string | number,
  y: string | number,
): ActivationTex | undefined {
  const formatTextbookForm = TEXTBOOK_FORMS[name];
  if (formatTextbookForm)
    return typeof x === 'number'
      ? formatTextbookForm(formatNumberTex(x), formatFactorTex(x))
      : formatTextbookForm(x, x);
  const [graph, net] = [new Graph(1), createPlaceholderTensor()];
  const output = activations[name].lower(graph, net);
  const [operation] = graph.operations;
  if (graph.operations.length > 1 || operation.kind !== 'elementwise') return undefined;
  const names = new Map([
    [net, x],
    [output, y],
  ]);
  const { value } = operation;
  return {
    value: formatExpressionTex(value, names),
    derivative:
      typeof value !== 'number' && value.op === 'apply'
        ? formatExpressionTex(value.fn.derivative(net, output), names)
        : undefined,
  };
}
