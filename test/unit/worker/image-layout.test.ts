import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createArray, createTempDirectory, ROOT, toCsvText } from '../../support/core';
import { createTestEditor } from '../../support/editor-session';
import { createTestDocument } from '../../support/networks';

const DIGITS = readFileSync(join(ROOT, 'examples/digits.csv'), 'utf8')
  .split('\n')
  .slice(1, 61)
  .map((line) => line.split(',').slice(0, 64).map(Number));
const createNames = (count, prefix = 'x') => createArray(count, (index) => `${prefix}${index + 1}`);
/** A deterministic value in [0, 1). */
const getNoise = (row, column) => Math.abs(43758.5453 * Math.sin(12.9898 * row + 78.233 * column)) % 1;
const createRows = (columnCount, getValue = getNoise) =>
  createArray(60, (row) => createArray(columnCount, (column) => getValue(row, column)));

async function predictRow(names, rows, { data = {}, layers = [{}], rawInputs = { cells: [] } } = {}) {
  const table = toCsvText([[...names, 'y'], ...rows.map((row, index) => [...row, 'ab'[index % 2]])]);
  const editor = createTestEditor(createTempDirectory({ 'table.csv': table }));
  await editor.showDocument(createTestDocument({ file: 'table.csv', targets: ['y'], ...data }, layers));
  return editor.sendQuery('rowPrediction', rawInputs);
}
async function getImageSize(...args: Parameters<typeof predictRow>) {
  const { inputImage } = await predictRow(...args);
  return inputImage && [inputImage.width, inputImage.height];
}

describe('image detection', () => {
  it('finds an image by the correlation of neighbours, and starts from a blank one', async () => {
    const { inputImage, outputImage, cells } = await predictRow(createNames(64), DIGITS);
    const { width, height, background, foreground, isBinary } = inputImage;
    assert.deepEqual([width, height, background, foreground, isBinary], [8, 8, 0, 16, false]);
    assert.deepEqual([new Set(cells), outputImage], [new Set(['0']), undefined]);
  });

  it('finds no image in independent columns, a questionnaire, a series or named columns', async () => {
    const answerItem = (row, column) => 1 + Math.floor(2.5 * (getNoise(row, 99) + getNoise(row, column)));
    const sampleSeries = (row, column) => Math.sin(column / 8 + 7 * getNoise(row, 0));
    for (const getValue of [getNoise, answerItem, sampleSeries])
      assert.equal(await getImageSize(createNames(36), createRows(36, getValue)), undefined);
    const distinctNames = createArray(64, (index) => `${'abcdefgh'[index >> 3]}_${'abcdefgh'[index % 8]}`);
    assert.equal(await getImageSize(distinctNames, DIGITS), undefined);
  });

  it('takes the shape from names with two numbers, or from a convolution', async () => {
    const names = createArray(35, (index) => `pixel_${Math.floor(index / 5)}_${index % 5}`);
    assert.deepEqual(await getImageSize(names, createRows(35)), [5, 7]);
    const getSizeUnder = (settings) =>
      getImageSize(createNames(100), createRows(100), {
        layers: [{ kind: 'convolution', filters: 1, ...settings }, {}],
      });
    assert.deepEqual(await getSizeUnder({ inputShape: [5, 20, 1] }), [20, 5]);
    assert.equal(await getSizeUnder({ window: [3] }), undefined);
  });

  it('keeps the positions of pixels beside another input and an ignored pixel', async () => {
    const rows = DIGITS.map((pixels, row) => [row % 7, ...pixels]);
    const { inputImage } = await predictRow(['angle', ...createNames(64)], rows, {
      data: { ignore: ['x2'] },
    });
    assert.deepEqual(inputImage.indices.slice(0, 4), [1, -1, 2, 3]);
  });

  it('draws dark on light in an inverted image, and flags no drawn pixel as out of range', async () => {
    const rows = DIGITS.map((pixels) => pixels.map((value) => 16 - value));
    const { inputImage, flags } = await predictRow(createNames(64), rows, {
      rawInputs: { cells: [['x1', '0']] },
    });
    assert.deepEqual([inputImage.background, inputImage.foreground, flags], [16, 0, []]);
  });
});
