// Trains and exports networks that read every column type, with input rows and the engine's predictions.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { formatDate } from '../../src/data/parsing/dates';
import { createCellParser } from '../../src/data/parsing/table-parser';
import { BOOLEAN_TOKEN_VALUES, DEFAULT_MISSING_TOKENS } from '../../src/export/cell-syntax';
import { EXPORT_FORMATS } from '../../src/export/formats';
import { Random } from '../../src/util/random';
import {
  createArray,
  createTempDirectory,
  loadInProcess,
  predictInProcess,
  trainInProcess,
} from '../support/core';
import { createTestDocument } from '../support/networks';

export const PRODUCT_COUNT = 5000;
const WORDS = 'good bad a na null très straße ΟΔΟΣ İzmir Плохо 好 😀 $ 42 kelvin ｗｉｄｅ 한국 goods'.split(
  ' ',
);
const SEPARATORS = [' ', ' ', ' ', ', ', '! ', '\n', '—', '"*/ ', '\u00a0'];

const random = new Random(1, 'column types');
const pickRandom = (choices) => choices[Math.floor(random.nextUniform() * choices.length)];
const generateText = () =>
  createArray(7, () => pickRandom(WORDS) + pickRandom(SEPARATORS))
    .join('')
    .trim();
const toMonthFirst = (days) => formatDate(days).replace(/(\d+)-(\d+)-(\d+)/, '$2/$3/$1');

function generateOrder(row) {
  const days = 19_000 + row * 0.875;
  const [review, ratio] = [generateText(), random.nextUniform()];
  const isMissing = row % 5 === 0;
  return {
    review,
    zip: `0${row % 50 === 0 ? 2000 + row : 1000 + (row % 61)}`,
    tier: pickRandom(['1', '2', '3', 'NA', 'two words']),
    time: formatDate(days),
    due: toMonthFirst(Math.floor(days) + 30),
    member: pickRandom(['Yes', 'No']),
    ratio: isMissing ? -999 : row % 97 === 1 ? 'inf' : ratio.toFixed(3),
    price: `${(2000 * random.nextUniform()).toFixed(2).replace('.', ',')} €`,
    depth: `${row % 40} mm`,
    discount: `${row % 30}%`,
    title: generateText(),
    count: Math.max(0, 9 * ratio - 5 + 2 * Number(isMissing) + Number(review.includes('good'))).toFixed(2),
  };
}

const orders = createArray(1000, generateOrder);
const products = createArray(5 * PRODUCT_COUNT, (row) => ({
  product: `P-${row % PRODUCT_COUNT}`,
  size: row % 7,
  label: ['low', 'medium', 'high'][(row % PRODUCT_COUNT) % 3],
}));
export const directory = createTempDirectory({
  'orders.csv': Papa.unparse(orders),
  'products.csv': Papa.unparse(products),
});

const TEXT_CELLS = [
  ...WORDS.flatMap((word) => [word, word.toUpperCase(), `x${word}`, `${word}é ${word}好`]),
  '\u212aelvin Ⱥbad',
  'good'.repeat(100),
  'good_bad×a\u0301\u0301'.normalize(),
];
/** A text cell, or a pair of a text cell and the value that ONNX and C take for it. */
const ORDER_CELLS = {
  review: TEXT_CELLS,
  title: TEXT_CELLS.toReversed(),
  zip: ['01001', '02050', '99999', '1001', [' 01002 ', '01002']],
  tier: ['1', 'NA', '4', ['2.0', '2'], ['two\u00a0 words', 'two words']],
  time: [
    '2022-03-04',
    '2022-03-04T23:59:59.5Z',
    '2022-03-04 01:30:00+05:30',
    '2022/3/4 1:05 PM',
    'Fri, 4 Mar 2022 24:00 GMT',
    'March 4th, 2022',
    '2022-03',
    '1965-12-31T12:00-0800',
    '2040-06-01',
  ],
  due: ['03/04/2023', '12/25/22', '1-2-2023 08:00', '01/01/2023 11:59:59 pm', '2023-04-03'],
  member: ['1', '0', '1.0', 'Yes', ...BOOLEAN_TOKEN_VALUES.map(([token]) => token.toUpperCase())],
  ratio: [
    'inf',
    '-Infinity',
    '∞',
    '-999',
    '-999.0',
    '1e-2',
    '+.5',
    '(0.25)',
    '<0.1',
    '≥0.9',
    '<LOD',
    'TRUE',
    '−3',
  ],
  price: ['1.234,50 €', '12,5', 'EUR 7', '1 000,25', '1.234', '5,00-'],
  discount: ['12 %', '7.5%', '-3%'],
  depth: [['12 mm', 12], ['7.5mm', 7.5], '3'],
};
const MISSING_CELLS = ['', ...DEFAULT_MISSING_TOKENS];

/** Returns `rows` with cells as text, and `parsedRows` with numbers for the columns that hold no labels or text. */
function generateRows(inputs, cellsByColumn) {
  const rowCount = Math.max(...inputs.map(({ column }) => cellsByColumn[column].length));
  function generateCell(input, row) {
    const isString = input.type === 'category' || input.type === 'text';
    if (row === rowCount) return isString ? ['', null] : ['unknown', null];
    const cells = cellsByColumn[input.column];
    const cell = row < rowCount ? cells[row % cells.length] : MISSING_CELLS[row - rowCount - 1];
    if (Array.isArray(cell)) return cell;
    const value = isString ? cell : createCellParser(input)(cell, Number(cell || NaN));
    return [cell, Number.isNaN(value) ? null : value];
  }
  const [rows, parsedRows] = [0, 1].map((index) =>
    createArray(rowCount + 1 + MISSING_CELLS.length, (row) =>
      Object.fromEntries(inputs.map((input) => [input.column, generateCell(input, row)[index]])),
    ),
  );
  return { rows, parsedRows };
}

/** Returns what an export computes for the rows of the case `name`. */
export async function predictCaseRows(document, name) {
  const { classes, outputs, predictions } = await predictInProcess(document, directory, `${name}.rows.csv`);
  return classes ? outputs : predictions.map((value) => [value]);
}

async function createCase(name, data, cellsByColumn, { layers, training } = {}) {
  const untrained = createTestDocument(data, layers, { epochs: 3, ensemble: 1, ...training });
  const { document } = await trainInProcess(untrained, { directory });
  const model = await loadInProcess(document, directory);
  for (const [to, { extension }] of Object.entries(EXPORT_FORMATS))
    await model.export({ to, out: join(directory, `${name}.${extension}`) });
  const { rows, parsedRows } = generateRows(document.fitted.inputs, cellsByColumn);
  const table = rows.map((row, index) => ({ index, ...row }));
  writeFileSync(join(directory, `${name}.rows.csv`), Papa.unparse(table));
  return { name, document, rows, parsedRows, outputs: await predictCaseRows(document, name) };
}

export async function createColumnTypeCases() {
  const createOrderData = (inputs) => ({
    file: 'orders.csv',
    inputs,
    targets: ['count'],
    types: Object.fromEntries(inputs.flatMap((column) => (column === 'tier' ? [[column, 'category']] : []))),
  });
  const productData = { file: 'products.csv', inputs: ['product', 'size'], targets: ['label'] };
  return [
    await createCase('orders', createOrderData(Object.keys(orders[0]).slice(0, -1)), ORDER_CELLS, {
      training: { epochs: 20, ensemble: 2 },
    }),
    await createCase('text_only', createOrderData(['review']), ORDER_CELLS),
    await createCase('index_only', createOrderData(['zip']), ORDER_CELLS),
    await createCase('date_only', createOrderData(['due']), ORDER_CELLS),
    await createCase(
      'custom_missing',
      { ...createOrderData(['ratio', 'review']), missing: ['0', '-999', 'bad'] },
      { ...ORDER_CELLS, ratio: ['0', '0.0', '-999', '0.5', 'bad'] },
    ),
    await createCase(
      'products',
      productData,
      {
        product: ['P-0', 'P-999', 'P-4999', 'P-5000'],
        size: ['1', '6', '3'],
      },
      { layers: [{ name: 'embedding', kind: 'embedding' }, { units: 16 }, {}] },
    ),
  ];
}
