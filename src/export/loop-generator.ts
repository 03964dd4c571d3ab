// Generates scalar loops that run a program on one row, for C and TypeScript.

import { activations, type Activation, type ActivationName } from '../ir/activations';
import { createTensor, SCALAR_SHAPE, type Tensor } from '../ir/tensor';
import { printExpression, type ExpressionSyntax } from './expression-printer';
import { getElementsPerRow, type ExportProgram, type ExportStep } from './program';
import { buildRamp, RAMP_OPERANDS } from './ramp';

export interface LoopDialect extends Pick<ExpressionSyntax, 'formatNumber' | 'formatCall'> {
  /** The keywords that declare a loop counter and a floating-point accumulator. */
  readonly counterType: string;
  readonly floatType: string;
  /** Returns the identifier of a top-level declaration. */
  readonly getGlobalName: (name: string) => string;
  readonly formatElement: (array: string, index: string) => string;
  /** Converts a floating-point whole number to an array index. */
  readonly formatIndex: (value: string) => string;
  readonly declareTensor: (value: Tensor) => string[];
}

export interface GeneratedLoops {
  readonly statements: string[];
  /** Declarations that `statements` need: each activation's formula in `x`, and the index tables. */
  readonly functions: Map<string, string>;
  readonly indexTables: Map<string, Int32Array>;
}

const indentLines = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

export function generateLoops(program: ExportProgram, dialect: LoopDialect): GeneratedLoops {
  const [functions, indexTables] = [new Map<string, string>(), new Map<string, Int32Array>()];
  const getVariableName = (value: Tensor) =>
    program.constants.has(value)
      ? dialect.getGlobalName(program.getTensorName(value))
      : program.getTensorName(value);
  const formatElement = (value: Tensor, index: string) =>
    dialect.formatElement(getVariableName(value), index);
  const zero = dialect.formatNumber(0);

  function generateLoop(counter: string, count: number, body: string[]): string[] {
    const header = `for (${dialect.counterType} ${counter} = 0; ${counter} < ${count}; ${counter}++)`;
    return body.length === 1 ? [`${header} ${body[0]}`] : [`${header} {`, ...indentLines(body), '}'];
  }

  function createSyntax(formatTensor: ExpressionSyntax['formatTensor']): ExpressionSyntax {
    return {
      ...dialect,
      formatTensor,
      formatActivation,
      formatConditional: (condition, whenTrue, whenFalse) => `${condition} ? ${whenTrue} : ${whenFalse}`,
    };
  }

  function formatActivation(name: ActivationName, argument: string): string | undefined {
    const { fn }: Activation = activations[name];
    if (!fn || name === 'linear') return undefined;
    const functionName = dialect.getGlobalName(`apply_${name}`);
    functions.set(
      functionName,
      printExpression(
        fn.value(createTensor(SCALAR_SHAPE, 'temporary')),
        createSyntax(() => 'x'),
      ),
    );
    return `${functionName}(${argument})`;
  }

  /** Loops over the rows of `out`. `formatCell` addresses a column of a tensor in the current row. */
  function generateRowLoop(
    out: Tensor,
    generateBody: (formatCell: (value: Tensor, column: string) => string) => string[],
  ): string[] {
    const rowCount = getElementsPerRow(out) / out.columns;
    const lines = generateBody((value, column) => {
      const rowOffset = getElementsPerRow(value) > value.columns ? `r * ${value.columns} + ` : '';
      return formatElement(value, rowOffset + (value.columns === 1 ? '0' : column));
    });
    return rowCount === 1 ? lines : generateLoop('r', rowCount, lines);
  }

  const generateSum = (initialValue: string, count: number, term: string, destination: string): string[] => [
    `${dialect.floatType} sum = ${initialValue};`,
    ...generateLoop('k', count, [term]),
    `${destination} = sum;`,
  ];

  function generateStatements(step: ExportStep): string[] {
    const { out } = step;
    const generateColumnLoop = (body: string[]) => generateLoop('i', out.columns, body);
    switch (step.kind) {
      case 'elementwise':
        return generateRowLoop(out, (formatCell) =>
          generateColumnLoop([
            `${formatCell(out, 'i')} = ${printExpression(
              step.value,
              createSyntax((value) => formatCell(value, 'i')),
            )};`,
          ]),
        );
      case 'linear': {
        const { source, weights, bias } = step;
        const weight = formatElement(weights, `i * ${source.columns} + k`);
        return generateRowLoop(out, (formatCell) =>
          generateColumnLoop(
            generateSum(
              bias ? formatCell(bias, 'i') : zero,
              source.columns,
              `sum += ${weight} * ${formatCell(source, 'k')};`,
              formatCell(out, 'i'),
            ),
          ),
        );
      }
      case 'sum':
        return generateRowLoop(out, (formatCell) =>
          generateColumnLoop(
            generateSum(
              zero,
              step.source.columns,
              `sum += ${formatCell(step.source, 'k')};`,
              formatCell(out, 'i'),
            ),
          ),
        );
      case 'softmax': {
        const [sourceElement, outputElement] = [formatElement(step.source, 'i'), formatElement(out, 'i')];
        const body = [
          `${dialect.floatType} maximum = ${formatElement(step.source, '0')}, sum = ${zero};`,
          ...generateColumnLoop([`maximum = ${dialect.formatCall('max', ['maximum', sourceElement], [])};`]),
          ...generateColumnLoop([
            `sum += ${outputElement} = ${dialect.formatCall('exp', [`${sourceElement} - maximum`], [])};`,
          ]),
          ...generateColumnLoop([`${outputElement} /= sum;`]),
        ];
        return ['{', ...indentLines(body), '}'];
      }
      case 'concatSlices': {
        let outputOffset = 0;
        return step.slices.flatMap(({ source, start, count }) => {
          const formatOffsetIndex = (offset: number) => (offset > 0 ? `${offset} + i` : 'i');
          outputOffset += count;
          return generateLoop('i', count, [
            `${getVariableName(out)}[${formatOffsetIndex(outputOffset - count)}] = ${formatElement(source, formatOffsetIndex(start))};`,
          ]);
        });
      }
      case 'lookup': {
        const { table, indices, width } = step;
        // `compute` is public, so an index may be out of range.
        const lastRow = dialect.formatNumber(table.columns - 1);
        const nonNegative = dialect.formatCall('max', [formatElement(indices, 'i'), zero], []);
        const row = dialect.formatIndex(dialect.formatCall('min', [nonNegative, lastRow], []));
        return generateLoop('i', indices.columns, [
          `${dialect.counterType} offset = ${row} * ${width};`,
          ...generateLoop('k', width, [
            `${getVariableName(out)}[i * ${width} + k] = ${formatElement(table, 'offset + k')};`,
          ]),
        ]);
      }
      case 'piecewiseLinear': {
        const { source, edges, weight, binCount, width } = step;
        const operands = [formatElement(source, 'i'), 'lower', 'upper'];
        const ramp = printExpression(
          buildRamp(),
          createSyntax((operand) => operands[RAMP_OPERANDS.indexOf(operand)]),
        );
        const [lower, upper] = ['k', 'k + 1'].map((edge) =>
          formatElement(edges, `i * ${binCount + 1} + ${edge}`),
        );
        const outputIndex = `j * ${out.columns} + i`;
        const outputElement = `${getVariableName(out)}[${outputIndex}]`;
        const weightElement = formatElement(weight, `(i * ${binCount} + k) * ${width} + j`);
        return generateColumnLoop([
          ...generateLoop('j', width, [`${outputElement} = ${zero};`]),
          ...generateLoop('k', binCount, [
            `${dialect.floatType} lower = ${lower}, upper = ${upper};`,
            `${dialect.floatType} ramp = ${ramp};`,
            ...generateLoop('j', width, [
              `${outputElement} = ${formatElement(out, outputIndex)} + ramp * ${weightElement};`,
            ]),
          ]),
        ]);
      }
      case 'gatherSum': {
        const { source, indices, termCount } = step;
        const tableName = dialect.getGlobalName(`${getVariableName(out)}_places`);
        indexTables.set(tableName, indices);
        const sourceIndex = dialect.formatElement(tableName, `i * ${termCount} + k`);
        const term = `if (${sourceIndex} < ${getElementsPerRow(source)}) sum += ${formatElement(source, sourceIndex)};`;
        return generateLoop(
          'i',
          getElementsPerRow(out),
          generateSum(zero, termCount, term, `${getVariableName(out)}[i]`),
        );
      }
    }
  }

  const statements = program.steps.flatMap((step) => [
    ...dialect.declareTensor(step.out),
    ...generateStatements(step),
  ]);
  return { statements: indentLines(statements), functions, indexTables };
}
