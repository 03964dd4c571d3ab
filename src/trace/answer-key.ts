// Renders a backpropagation step as an answer key in Markdown or LaTeX.

import type { Architecture } from '../model/architecture';
import { InputError } from '../util/errors';
import { escapeMarkdown } from '../util/escape';
import { pluralize } from '../util/text';
import type { FormulaFocus } from './focused-parameter';
import { buildMatrixFormulas, formatInitialMatrices } from './matrix-formulas';
import { formatFiniteTraceNumber } from './number-format';
import { buildScalarFormulas, TOTAL_LOSS_TEX } from './scalar-formulas';
import {
  formatPhaseTitle,
  listTracePhases,
  type TexFormula,
  type TraceContext,
  type TracePhase,
} from './trace-context';
import { getTraceInputs, type TracedColumn } from './trace-inputs';

const MAX_MATRIX_SIDE = 9;
/** A larger network is impractical to compute by hand. */
const MAX_ANSWER_KEY_PARAMETERS = 500;
const LATEX_ESCAPES: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '\n': ' ',
  '\r': ' ',
};

const escapeLatex = (text: string): string =>
  text.replace(/[\\~^<>\n\r{}$&#_%]/g, (character) => LATEX_ESCAPES[character] ?? `\\${character}`);
const formatAlignedFormula = ({ symbolic, numeric }: TexFormula): string =>
  `\\begin{aligned} & ${symbolic} \\\\ & \\quad = ${numeric} \\end{aligned}`;

export const ANSWER_KEY_FORMATS = {
  markdown: {
    wrapDocument: (body: string) => body,
    formatHeading: (text: string, level: number) => `${'#'.repeat(level)} ${escapeMarkdown(text)}`,
    formatText: escapeMarkdown,
    formatMath: (tex: string) => `$$\n${tex}\n$$`,
  },
  latex: {
    wrapDocument: (body: string) =>
      `\\documentclass{article}\n\\usepackage{amsmath}\n\\usepackage[margin=2cm]{geometry}\n\\begin{document}\n\n${body}\n\\end{document}\n`,
    formatHeading: (text: string, level: number) =>
      `\\${'sub'.repeat(level - 1)}section*{${escapeLatex(text)}}`,
    formatText: escapeLatex,
    formatMath: (tex: string) => `\\[ ${tex} \\]`,
  },
};

/** Returns one focus per neuron, or per distinct weight and bias in the derivative and update phases. */
function listFocuses(context: TraceContext, { kind, layerIndex }: TracePhase): FormulaFocus[] {
  const layer = context.architecture.layers[layerIndex];
  const units = Array.from({ length: kind === 'error' ? 1 : layer.units }, (_, unit) => unit);
  if (kind !== 'derivative' && kind !== 'update') return units.map((unit) => ({ unit }));
  if (layer.explainRow)
    return units.flatMap((unit) => [
      ...context.listLearnedTerms(layerIndex, unit).map((term) => ({ unit, term })),
      ...(layer.hasBias ? [{ unit }] : []),
    ]);
  const focusByParameter = new Map<string, FormulaFocus>();
  for (const unit of units.toReversed()) {
    if (layer.hasBias) focusByParameter.set(String(layer.getWeightRow?.(unit) ?? unit), { unit });
    for (let column = layer.fanIn - 1; column >= 0; column--)
      if (!Number.isNaN(context.getWeight(layerIndex, unit, column)))
        focusByParameter.set(JSON.stringify(layer.getConnectionWeight(unit, column)), { unit, column });
  }
  return [...focusByParameter.values()].reverse();
}

export const supportsAnswerKey = ({ parameterCount, macCount }: Architecture): boolean =>
  Math.max(parameterCount, macCount / 10) <= MAX_ANSWER_KEY_PARAMETERS;

function describeProblem(context: TraceContext, tableRowIndex: number): string {
  const { tracer, update } = context;
  const { inputs, targets, isScaled } = getTraceInputs(context, tableRowIndex);
  const formatColumns = (columns: TracedColumn[]) =>
    columns.map(({ column, cell }) => `${column} = ${cell || 'missing'}`).join(', ');
  const omittedColumnCount = tracer.train.inputs.length - inputs.length;
  return [
    `The row has ${formatColumns(inputs)}${omittedColumnCount > 0 ? ` and ${pluralize(omittedColumnCount, 'more column')}` : ''}, and the target ${formatColumns(targets)}.`,
    ...(isScaled ? ['These values are scaled before they reach the network, as shown below.'] : []),
    `The loss is ${tracer.loss}. The update is plain gradient descent, without momentum or penalties,`,
    `for ${update.scope === 'all' ? 'all training rows' : 'this row'} and at the learning rate ${formatFiniteTraceNumber(update.rate)}.`,
  ].join(' ');
}

export function renderAnswerKey(
  context: TraceContext,
  tableRowIndex: number,
  title: string,
  format: keyof typeof ANSWER_KEY_FORMATS,
): string {
  const { architecture, trace, notation, update } = context;
  const { formatHeading, formatText, formatMath } = ANSWER_KEY_FORMATS[format];
  if (!supportsAnswerKey(architecture))
    throw new InputError(
      'limit-exceeded',
      `An answer key supports at most ${pluralize(MAX_ANSWER_KEY_PARAMETERS, 'parameter')}. Use --json for a larger network.`,
    );
  const isUsed = ({ symbolic }: TexFormula) => update.scope === 'all' || !symbolic.includes(TOTAL_LOSS_TEX);
  const sections = listTracePhases(architecture, trace).flatMap((phase) => {
    const matrixFormulas =
      notation.form === 'matrix' ? buildMatrixFormulas(context, phase, MAX_MATRIX_SIDE) : undefined;
    const formulas =
      matrixFormulas ??
      listFocuses(context, phase).flatMap((focus) => buildScalarFormulas(context, phase, focus));
    return [
      formatHeading(formatPhaseTitle(architecture, phase), 2),
      ...formulas.filter(isUsed).map(formatAlignedFormula).map(formatMath),
    ];
  });
  const problemStatement = [
    formatText(describeProblem(context, tableRowIndex)),
    ...formatInitialMatrices(context, MAX_MATRIX_SIDE).map(formatMath),
  ];
  return `${[formatHeading(title, 1), formatHeading('Given', 2), ...problemStatement, ...sections].join('\n\n')}\n`;
}
