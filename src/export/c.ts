import type { Tensor } from '../ir/tensor';
import { declareStringTable, generateStringSearch, generateWordSearch, toCStringLiteral } from './c-strings';
import { formatShortestDecimal, formatWrappedList } from './expression-printer';
import { createUniqueNameGenerator, toIdentifier } from './identifiers';
import { generateLoops } from './loop-generator';
import { getElementsPerRow, getStepInputs, getWords, type ExportProgram } from './program';

/** C and C++ keywords, and macros that compilers predefine. None is a valid field name. */
const RESERVED_WORDS =
  `alignas alignof and asm auto bitand bitor bool break case catch char class compl complex concept const
  constexpr continue decltype default delete do double else enum errno explicit export extern false float for friend
  goto if inline int linux long mutable namespace new noexcept not nullptr operator or private protected public
  register requires restrict return short signed sizeof static struct switch template this throw true try typedef
  typeid typename typeof union unix unsigned using virtual void volatile while xor and_eq not_eq or_eq xor_eq const_cast
  dynamic_cast reinterpret_cast static_cast static_assert thread_local wchar_t i386 math_errhandling`.split(
    /\s+/,
  );
const C_FUNCTION_NAMES: Record<string, string> = { abs: 'fabs', min: 'fmin', max: 'fmax' };

/** Assigns each step's output an offset in one work array: the first gap between the live tensors. */
function planMemory({ steps, output }: ExportProgram): { offsets: Map<Tensor, number>; size: number } {
  const lastUseIndices = new Map(
    steps.flatMap((step, index) => getStepInputs(step).map((source) => [source, index] as const)),
  );
  const offsets = new Map<Tensor, number>();
  let size = 1;
  steps.forEach(({ out }, index) => {
    const liveTensors = [...offsets].filter(
      ([value]) => value === output || (lastUseIndices.get(value) ?? -1) >= index,
    );
    let offset = 0;
    for (const [value, liveOffset] of liveTensors.sort((a, b) => a[1] - b[1]))
      if (liveOffset < offset + getElementsPerRow(out))
        offset = Math.max(offset, liveOffset + getElementsPerRow(value));
    offsets.set(out, offset);
    size = Math.max(size, offset + getElementsPerRow(out));
  });
  return { offsets, size };
}

/** Generates the header's public types and functions. */
function generatePublicApi(
  { columns, classes, targets, outputName, selectsLastOnTie }: ExportProgram,
  prefix: string,
  floatType: string,
): string {
  const macroPrefix = prefix.toUpperCase();
  const getUniqueFieldName = createUniqueNameGenerator(RESERVED_WORDS);
  const getUniqueConstantName = createUniqueNameGenerator(
    ['H', 'INPUTS', 'OUTPUTS', 'FINGERPRINT'].map((name) => `${macroPrefix}_${name}`),
  );
  const generateEnum = (
    type: string,
    columnName: string,
    labels: readonly string[],
    unknownLabels: string[],
  ) => {
    const getEnumeratorName = (label: string) =>
      getUniqueConstantName(
        `${macroPrefix}_${toIdentifier(`${columnName} ${label}`, 'value').toUpperCase()}`,
      );
    const items = [
      ...unknownLabels.map(
        (label) => `  ${getEnumeratorName(label)}, /* missing, or not seen in training */`,
      ),
      ...labels.map((label) => `  ${getEnumeratorName(label)}, /* ${toCStringLiteral(label)} */`),
    ];
    return `typedef enum {\n${items.join('\n')}\n} ${type};\n\n`;
  };
  const generateLabelLookup = (
    type: string,
    name: string,
    labels: readonly string[],
  ) => `/* Takes a UTF-8 label. NULL and a label that training has not seen give the unknown value. */
static inline ${type} ${prefix}_${name}_from_label(const char *label) {
${declareStringTable(
  prefix,
  'labels',
  labels.map((label, index) => [label, index + 1]),
)}
  return (${type})(label ? ${prefix}_search(labels, ${labels.length}, label) : 0);
}\n\n`;
  const wordStatements: string[] = [];
  let wordOffset = columns.flatMap(({ rawValues }) => rawValues).length;
  const fields = columns.map((column) => {
    const { input, categories, numberUnit } = column;
    const name = getUniqueFieldName(toIdentifier(input.column, 'column'));
    const comment = `/* ${toCStringLiteral(input.column)}${numberUnit ? `, in ${numberUnit}` : ''} */`;
    const wordCount = getWords(column).length;
    if (wordCount > 0) {
      wordStatements.push(
        `  ${prefix}_find_words_${wordStatements.length}(row->${name}, raw + ${wordOffset});\n`,
      );
      wordOffset += wordCount;
      return { type: '', field: `  const char *${name}; ${comment}` };
    }
    if (!categories) return { type: '', field: `  ${floatType} ${name}; ${comment}`, value: `row->${name}` };
    const type = `${prefix}_${name}_category`;
    return {
      type: generateEnum(type, name, categories, ['unknown']) + generateLabelLookup(type, name, categories),
      field: `  ${type} ${name}; ${comment}`,
      value: `row->${name} ? (${floatType})(row->${name} - 1) : (${floatType})NAN`,
    };
  });
  const parameters = `const ${prefix}_row *row, ${floatType} ${outputName}[${macroPrefix}_OUTPUTS]`;
  const values = fields.flatMap(({ value }) => value ?? []);
  const computeStatements = `  ${floatType} raw[${macroPrefix}_INPUTS] = {\n${formatWrappedList(
    values.length > 0 ? values : ['0'],
    '    ',
  )}\n  };
${wordStatements.join('')}  ${prefix}_compute(raw, ${outputName});`;
  const rowDeclarations = `${fields.map(({ type }) => type).join('')}/* Raw values, as in the table. NAN is a missing number, and is imputed as in training. */
typedef struct {\n${fields.map(({ field }) => field).join('\n')}\n} ${prefix}_row;

/* Takes one number per column: its value, its category index, or NAN if missing or unseen.
   Text columns come last, with a 0 or 1 for each word. */
static inline void ${prefix}_compute(const ${floatType} raw[${macroPrefix}_INPUTS], ${floatType} result[${macroPrefix}_OUTPUTS]);`;
  if (!classes)
    return `${rowDeclarations}

/* Writes ${targets.map(toCStringLiteral).join(', ')} in the table's own unit. */
static inline void ${prefix}_predict(${parameters}) {\n${computeStatements}\n}`;
  return `${rowDeclarations}

${generateEnum(`${prefix}_class`, targets[0], classes.map(String), [])}static inline const char *${prefix}_label(${prefix}_class class_index) {
  static const char *const labels[] = {\n${formatWrappedList(
    classes.map((label) => toCStringLiteral(String(label))),
    '    ',
  )}\n  };
  return labels[class_index];
}

/* Returns the predicted class, and writes the ${outputName} of all classes. */
static inline ${prefix}_class ${prefix}_predict(${parameters}) {
${computeStatements}
  int best = 0;
  for (int i = 1; i < ${macroPrefix}_OUTPUTS; i++) if (${outputName}[i] ${selectsLastOnTie ? '>=' : '>'} ${outputName}[best]) best = i;
  return (${prefix}_class)best;
}`;
}

export function toC(program: ExportProgram, prefix: string): string {
  const { constants, getTensorName, isFloat64, rawInput, output } = program;
  const [floatType, suffix, bytes] = isFloat64 ? ['double', '', 8] : ['float', 'f', 4];
  const macroPrefix = prefix.toUpperCase();
  const formatFloatLiteral = (value: number) => {
    if (!Number.isFinite(isFloat64 ? value : Math.fround(value)))
      return `(${floatType})${value < 0 ? '-' : ''}INFINITY`;
    const text = formatShortestDecimal(value, isFloat64);
    return `${text}${/[.e]/.test(text) ? '' : '.0'}${suffix}`;
  };
  const memoryPlan = planMemory(program);
  const { statements, functions, indexTables } = generateLoops(program, {
    counterType: 'long',
    floatType,
    formatNumber: formatFloatLiteral,
    formatCall: (name, args) => `${C_FUNCTION_NAMES[name] ?? name}${suffix}(${args.join(', ')})`,
    getGlobalName: (name) => `${prefix}_${name}`,
    formatElement: (array, index) => `${array}[${index}]`,
    formatIndex: (value) => `(long)${value}`,
    declareTensor: (value) => [
      `${floatType} *const ${getTensorName(value)} = work + ${memoryPlan.offsets.get(value) ?? 0};`,
    ],
  });
  const arrays = [
    ...[...constants].map(([value, { values }]) => ({
      type: floatType,
      bytes,
      name: `${prefix}_${getTensorName(value)}`,
      items: Array.from(values, formatFloatLiteral),
    })),
    ...[...indexTables].map(([name, indices]) => {
      const bits = indices.every((index) => index < 2 ** 15) ? 16 : 32;
      return { type: `int${bits}_t`, bytes: bits / 8, name, items: Array.from(indices, String) };
    }),
  ];
  const wordSearch = generateWordSearch(program, prefix, floatType);
  const readsStrings = program.alphabet !== undefined || program.columns.some(({ categories }) => categories);
  const flashBytes = arrays.reduce(
    (sum, array) => sum + array.bytes * array.items.length,
    wordSearch.flashBytes,
  );
  const declarations = [
    ...arrays.map(
      ({ type, name, items }) =>
        `static const ${type} ${name}[${items.length}] = {\n${formatWrappedList(items, '  ')}\n};`,
    ),
    ...[...functions].map(
      ([name, body]) => `static inline ${floatType} ${name}(${floatType} x) { return ${body}; }`,
    ),
  ];

  return `/*
${program.headerLines.map((line) => ` * ${line}`).join('\n')}
 * Flash: ${flashBytes} bytes of constants, and the code. RAM: ${bytes * (memoryPlan.size + rawInput.columns)} bytes of arrays on the stack, and no heap.
 * Link with -lm. Missing values need NaN to work, so do not use -ffast-math.
 */
#ifndef ${macroPrefix}_H
#define ${macroPrefix}_H

#include <math.h>
#include <stdint.h>
${readsStrings ? '#include <string.h>\n' : ''}
#define ${macroPrefix}_FINGERPRINT "${program.fingerprint}"
#define ${macroPrefix}_INPUTS ${rawInput.columns}
#define ${macroPrefix}_OUTPUTS ${output.columns}

${readsStrings ? `${generateStringSearch(prefix)}\n\n` : ''}${wordSearch.code}${generatePublicApi(program, prefix, floatType)}

${declarations.join('\n')}

static inline void ${prefix}_compute(const ${floatType} raw[${macroPrefix}_INPUTS], ${floatType} result[${macroPrefix}_OUTPUTS]) {
  ${floatType} work[${memoryPlan.size}];
${statements.join('\n')}
  for (long i = 0; i < ${macroPrefix}_OUTPUTS; i++) result[i] = ${getTensorName(output)}[i];
}

#endif
`;
}
