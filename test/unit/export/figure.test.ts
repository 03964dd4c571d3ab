import assert from 'node:assert/strict';
import { renderNetworkSvg } from '../../../src/export/figure';
import { loadModel } from '../../../src/model/load-model';
import { createArray, createTestContext, roundTripDocument } from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';

const [BLUE, ORANGE] = ['#0969da', '#d1660a'];

const renderFigure = async (layers, data = XOR) =>
  renderNetworkSvg(
    await loadModel(roundTripDocument(createTestDocument(data, layers)), createTestContext(), {
      table: 'skip',
      weights: 'required',
    }),
  );
const extractTexts = (svg) =>
  Array.from(svg.matchAll(/<text[^<>]*>([^<>]*)<\/text>/g), ([, text]) =>
    text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)),
  );
const extractLines = (svg) =>
  Array.from(
    svg.matchAll(/<path stroke="(#\w+)" stroke-width="([\d.]+)"[^>]* d="M[\d.]+ ([\d.]+)/g),
    ([, color, width, y]) => ({ color, width: Number(width), y: Number(y) }),
  ).sort((a, b) => a.y - b.y);

describe('renderNetworkSvg', () => {
  it('maps a weight’s sign to color and its magnitude to width, and renders labels and a legend', async () => {
    const svg = await renderFigure([{ weights: [[2.5, -1]], bias: [1] }]);
    const [fromA, fromB] = extractLines(svg);
    assert.deepEqual([fromA.color, fromB.color], [BLUE, ORANGE]);
    assert.ok(fromA.width > 2 * fromB.width);
    for (const text of ['a', 'b', 'xor=1', '1 · sigmoid', 'weight', '−2.5', '+2.5', 'bias'])
      assert.ok(extractTexts(svg).includes(text), text);
  });

  it('omits a pruned connection', async () => {
    assert.deepEqual(
      extractLines(await renderFigure([{ weights: [[null, -1]] }])).map(({ color }) => color),
      [ORANGE],
    );
  });

  it('renders a wide layer as a heat map with one cell per weight', async () => {
    const svg = await renderFigure([
      { weights: createArray(80, () => [3, -3]) },
      { weights: [createArray(80, () => 0.5)] },
    ]);
    const countCells = (color) =>
      Array.from(svg.matchAll(new RegExp(`<path fill="${color}"[^>]*`, 'g')))
        .join()
        .split('h1v1').length - 1;
    assert.deepEqual([countCells(BLUE), countCells(ORANGE), extractLines(svg).length], [160, 80, 0]);
    assert.ok(extractTexts(svg).includes('80 × 2 · ±3'));
  });

  it('escapes markup in a name, and replaces characters that are invalid in XML', async () => {
    const name = 'a"; drop*/<b>&';
    const svg = await renderFigure([{ name: '</text>', weights: [[1, 1]] }], {
      ...XOR,
      columns: [name, 'b\u0001c', 'xor'],
    });
    for (const text of [name, '</text>', 'b\uFFFDc']) assert.ok(extractTexts(svg).includes(text), text);
    assert.doesNotMatch(svg, /<b>|&(?!#\d+;)/);
  });

  it('is deterministic, and changes with any weight', async () => {
    const [first, repeated, changed] = await Promise.all(
      [1, 1, 1.0001].map((weight) => renderFigure([{ weights: [[weight, 2]] }])),
    );
    assert.equal(first, repeated);
    assert.notEqual(first, changed);
  });
});
