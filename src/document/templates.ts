// Templates and toy datasets for new documents.

import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import type { DataSpec, GeneratorSpec, LayerSpec, NetworkDocument, TrainingSpec } from './schema';

const createGeneratedDataSpec = (generate: GeneratorSpec): DataSpec => ({
  generate,
  targets: [generate.name === 'curve' ? 'y' : 'class'],
});

/** Inline and generated datasets, which need no file. */
export const TOY_DATASETS = {
  'XOR truth table': {
    columns: ['a', 'b', 'xor'],
    rows: [
      [0, 0, 0],
      [0, 1, 1],
      [1, 0, 1],
      [1, 1, 0],
    ],
    targets: ['xor'],
  },
  'XOR quadrants': createGeneratedDataSpec({ name: 'xor' }),
  Circles: createGeneratedDataSpec({ name: 'circles' }),
  Moons: createGeneratedDataSpec({ name: 'moons' }),
  Spirals: createGeneratedDataSpec({ name: 'spirals', rows: 600, noise: 0.025 }),
  Blobs: createGeneratedDataSpec({ name: 'blobs' }),
  Curve: createGeneratedDataSpec({ name: 'curve' }),
} satisfies Record<string, DataSpec>;

const MAX_BLANK_TABLE_COLUMNS = 40;

/** Returns an inline table with one row of zeros, for the user to overwrite. */
export function createBlankTable(inputNames: readonly string[], outputCount: number): DataSpec {
  if (inputNames.length + outputCount > MAX_BLANK_TABLE_COLUMNS)
    throw new InputError(
      'limit-exceeded',
      `Manual entry supports up to ${MAX_BLANK_TABLE_COLUMNS} inputs and outputs, and this network has ${inputNames.length + outputCount}. Choose a data file instead.`,
    );
  const createTargetNames = (prefix: string): string[] => {
    const names = Array.from(
      { length: outputCount },
      (_, index) => prefix + (outputCount > 1 ? String(index + 1) : ''),
    );
    return names.some((name) => inputNames.includes(name)) ? createTargetNames(`${prefix}′`) : names;
  };
  const targets = createTargetNames('t');
  const columns = [...inputNames, ...targets];
  return { columns, rows: [columns.map(() => 0)], targets, task: 'regression' };
}

/** Adds a 20 % validation split, except to an inline table, which by default is not split. */
const addValidationSplit = (data: DataSpec): DataSpec => (data.rows ? data : { ...data, validation: 0.2 });

function createSequentialDocument(
  data: DataSpec,
  widths: readonly number[],
  output: LayerSpec = {},
): NetworkDocument {
  const activation: LayerSpec['activation'] = Math.max(0, ...widths) > 16 ? 'relu' : 'tanh';
  const hiddenLayers = widths.map((units, index) => ({ name: `hidden${index + 1}`, units, activation }));
  return {
    version: 1,
    data: addValidationSplit(data),
    layers: [...hiddenLayers, { name: 'output', ...output }],
  };
}

const createDemoDocument = (
  data: DataSpec,
  widths: number[],
  training: TrainingSpec = {},
): NetworkDocument => ({
  ...createSequentialDocument(data, widths),
  training: { algorithm: 'adam', learningRate: 0.02, schedule: 'cosine', epochs: 1000, ...training },
});

export const DOCUMENT_TEMPLATES: Record<
  string,
  { readonly detail: string; readonly document: NetworkDocument }
> = {
  XOR: {
    detail: '2-4-1 on four rows: the smallest problem that needs a hidden layer',
    document: createSequentialDocument(TOY_DATASETS['XOR truth table'], [4]),
  },
  Circles: {
    detail: '2-4-2-1 separates a ring from its center',
    document: createDemoDocument(TOY_DATASETS.Circles, [4, 2]),
  },
  Spirals: {
    detail: '2-8-8-1 separates two interleaved spirals',
    document: createDemoDocument(TOY_DATASETS.Spirals, [8, 8], { learningRate: 0.03, l2: 0.0001 }),
  },
  Curve: {
    detail: '1-8-1 fits a noisy wave',
    document: createDemoDocument(TOY_DATASETS.Curve, [8], { learningRate: 0.08 }),
  },
  Branches: {
    detail: 'Two branches and a skip connection, on two half moons',
    document: {
      ...createDemoDocument(TOY_DATASETS.Moons, []),
      layers: [
        { name: 'smooth', units: 3, activation: 'tanh' },
        { name: 'sharp', units: 3, activation: 'relu', from: ['input'] },
        { name: 'output', from: ['smooth', 'sharp', 'input'] },
      ],
    },
  },
};

/**
 * Parses a shape such as `2-8-8-1` into layer widths, inputs first. Returns undefined if `text` is invalid.
 */
export function tryParseShape(text: string): number[] | undefined {
  const widths = text
    .trim()
    .split(/\s*[-–—x×,]\s*|\s+/)
    .map((width) => (/^\d+$/.test(width) ? Number(width) : 0));
  return widths.length >= 2 && !widths.includes(0) ? widths : undefined;
}

export function parseShape(text: string): number[] {
  const widths = tryParseShape(text);
  if (widths) return widths;
  throw new InputError(
    'invalid-argument',
    `${quoteString(text)} is not a shape. Write the inputs, each hidden layer and the outputs, as in 2-8-8-1.`,
  );
}

/** Returns a placeholder dataset whose input and output counts match `widths`. */
function choosePlaceholderDataset(widths: readonly number[]): DataSpec {
  const [inputCount, outputCount] = [widths[0], widths[widths.length - 1]];
  if (inputCount === 1 && outputCount === 1) return TOY_DATASETS.Curve;
  if (inputCount !== 2 || outputCount !== 1)
    return createGeneratedDataSpec({
      name: 'blobs',
      inputs: inputCount,
      classes: Math.max(2, outputCount),
      ...(outputCount > 20 && { rows: 20 * outputCount }),
    });
  return widths.length <= 3 && Math.max(...widths) <= 4
    ? TOY_DATASETS['XOR truth table']
    : TOY_DATASETS.Moons;
}

/** @param templateOrShape A key of `DOCUMENT_TEMPLATES`, or a shape such as `2-8-8-1`. */
export function createDocument(templateOrShape: string): NetworkDocument {
  if (Object.hasOwn(DOCUMENT_TEMPLATES, templateOrShape)) return DOCUMENT_TEMPLATES[templateOrShape].document;
  const widths = parseShape(templateOrShape);
  return createSequentialDocument(
    choosePlaceholderDataset(widths),
    widths.slice(1, -1),
    widths.at(-1) === 2 ? { units: 2 } : {},
  );
}
