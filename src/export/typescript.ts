import type { ColumnEncoder } from '../data/encoding/encoders/column-encoder';
import type { ColumnType } from '../document/schema';
import { toEscapedJson } from '../util/escape';
import { formatNumberLiteral, formatShortestDecimal, formatWrappedList } from './expression-printer';
import { generateLoops } from './loop-generator';
import { getElementsPerRow, type ExportProgram } from './program';
import { generateTypeScriptEncoder } from './typescript-cells';

/** A longer union of labels slows the compiler, and is of no use for completion. */
const MAX_LISTED_LABELS = 100;

const CELL_TYPES: Record<ColumnType, string> = {
  number: 'number | string',
  boolean: 'boolean | number | string',
  date: 'Date | string | number',
  category: '(string & {}) | number | boolean',
  text: 'string',
};

function generateField({ input, categories = [], numberUnit }: ColumnEncoder): string {
  const labels = categories.length > MAX_LISTED_LABELS ? [] : categories.map(toEscapedJson);
  const comment = numberUnit ? `  /** A number is in ${numberUnit}. */\n` : '';
  return `${comment}  ${toEscapedJson(input.column)}: ${[...labels, CELL_TYPES[input.type]].join(' | ')} | null;`;
}

function generatePredictFunction({ classes, targets, outputName, selectsLastOnTie }: ExportProgram): string {
  if (!classes)
    return `export const TARGETS = ${toEscapedJson(targets)} as const;

/** ${targets.length === 1 ? 'In the target’s own unit' : 'In the order of TARGETS, each in its own unit'}. */
export function predict(row: Row): ${targets.length === 1 ? 'number' : 'number[]'} {
  return compute(encode(row))${targets.length === 1 ? '[0]!' : ''};
}`;
  return `export const CLASSES = [\n${formatWrappedList(classes.map(toEscapedJson), '  ')}\n] as const;

/** The ${outputName} are in the order of CLASSES. */
export function predict(row: Row): { label: (typeof CLASSES)[number]; ${outputName}: number[] } {
  const ${outputName} = compute(encode(row));
  const best = ${outputName}.${selectsLastOnTie ? 'lastIndexOf' : 'indexOf'}(Math.max(...${outputName}));
  return { label: CLASSES[best]!, ${outputName} };
}`;
}

export function toTypeScript(program: ExportProgram): string {
  const { columns, constants, getTensorName, isFloat64 } = program;
  const { statements, functions, indexTables } = generateLoops(program, {
    counterType: 'let',
    floatType: 'let',
    formatNumber: formatNumberLiteral,
    formatCall: (name, args) => `Math.${name}(${args.join(', ')})`,
    getGlobalName: (name) => name,
    // For noUncheckedIndexedAccess, which `tsc --init` turns on.
    formatElement: (array, index) => `${array}[${index}]!`,
    formatIndex: (value) => value,
    declareTensor: (value) => [
      `const ${getTensorName(value)} = new Float64Array(${getElementsPerRow(value)});`,
    ],
  });
  const declareArray = (name: string, items: string[]) =>
    `const ${name}: readonly number[] = [\n${formatWrappedList(items, '  ')}\n];`;
  const declarations = [
    ...[...functions].map(([name, body]) => `const ${name} = (x: number): number => ${body};`),
    ...[...constants].map(([value, { values, isParameter }]) =>
      declareArray(
        getTensorName(value),
        Array.from(values, (element) => formatShortestDecimal(element, isFloat64 || !isParameter)),
      ),
    ),
    ...[...indexTables].map(([name, indices]) => declareArray(name, Array.from(indices, String))),
  ];

  return `${program.headerLines.map((line) => `// ${line}`).join('\n')}

export const FINGERPRINT = '${program.fingerprint}';

/** Raw values, as in the table. null is a missing cell, and is imputed as in training. */
export interface Row {
${columns.map(generateField).join('\n')}
}

${generatePredictFunction(program)}

${generateTypeScriptEncoder(program)}

export function compute(raw: ArrayLike<number>): number[] {
${statements.join('\n')}
  return Array.from(${getTensorName(program.output)});
}

${declarations.join('\n')}
`;
}
