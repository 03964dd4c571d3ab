import assert from 'node:assert/strict';
import { toDiagnostic } from '../../../src/document/locate-error';
import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { validateDocument } from '../../../src/training/validate';
import { provideCompletions } from '../../../src/worker/language-features/completion';
import { provideHover } from '../../../src/worker/language-features/hover';
import { provideQuickFixes } from '../../../src/worker/language-features/quick-fixes';
import { createTempDirectory, createTestContext, trainInProcess } from '../../support/core';
import { createMoonsSpec, createTestDocument, XOR } from '../../support/networks';

const LAYERS = [
  {
    name: 'h',
    units: 2,
    activation: 'tanh',
    weights: [
      [0.5, -2],
      [null, 1.25],
    ],
    bias: [0.1, -0.3],
  },
  { from: ['h', 'input'], weights: [[1, -1, 0.75, -7]] },
];
const TEXT = serializeDocument('', createTestDocument(XOR, LAYERS));

describe('provideHover', () => {
  const getHover = (substring, text = TEXT, directory?) =>
    provideHover(text, text.indexOf(substring) + 1, createTestContext(directory));

  it('names a weight or bias, and ranks it by magnitude', async () => {
    assert.deepEqual(await getHover('0.5'), {
      title: 'a → h #1',
      lines: ['Rank 2 of 2 by magnitude among the weights into h #1.', 'Rank 3 of 3 by magnitude in h.'],
    });
    assert.equal((await getHover('-7')).title, 'b → xor=1');
    assert.deepEqual((await getHover('null')).lines, ['This connection is pruned.']);
    assert.deepEqual(await getHover('-0.3'), {
      title: 'Bias of h #2',
      lines: ['Rank 1 of 2 by magnitude among the biases of h.'],
    });
  });

  it('shows a layer’s shape, statistics and heat map, also from a weights file', async () => {
    assert.deepEqual((await getHover('"units"')).lines.slice(0, 2), [
      '2 × 2 weights from input; 5 parameters',
      'Range -2 to 1.25, mean -0.0833, standard deviation 1.39',
    ]);
    const directory = createTempDirectory();
    const { document } = await trainInProcess(
      createTestDocument(createMoonsSpec(60), [{ units: 120 }, { name: 'wide', units: 120 }, {}], {
        epochs: 1,
      }),
      { directory },
    );
    const { lines, svg } = await getHover('"wide"', serializeDocument('', document), directory);
    assert.equal(lines[0], '120 × 120 weights from hidden1; 14,520 parameters');
    assert.ok(svg.match(/h1v1/g).length > 2000 && svg.length < 70_000);
  });

  it('shows an activation’s description and curve', async () => {
    const { lines, svg } = await getHover('"tanh"');
    assert.match(lines[0], /hyperbolic tangent/);
    assert.match(svg, /<polyline/);
  });
});

describe('provideCompletions', () => {
  const getCompletionNames = async (markedText) =>
    (await provideCompletions(markedText.replace('|', ''), markedText.indexOf('|'), createTestContext()))
      ?.names;

  it('offers columns and preceding layers in an invalid document', async () => {
    assert.deepEqual(await getCompletionNames(TEXT.replace('"targets": ["xor"]', '"targets": ["|"]')), [
      'a',
      'b',
      'xor',
    ]);
    assert.deepEqual(await getCompletionNames(TEXT.replace('"targets"', '"group": |, "targets"')), [
      'a',
      'b',
      'xor',
    ]);
    assert.deepEqual(await getCompletionNames(TEXT.replace('"targets"', '"types": { "|" }, "targets"')), [
      'a',
      'b',
      'xor',
    ]);
    assert.deepEqual(await getCompletionNames(TEXT.replace('"input"]', '|]')), ['input', 'h']);
    assert.equal(await getCompletionNames(TEXT.replace('"tanh"', '"|"')), undefined);
  });
});

describe('provideQuickFixes', () => {
  const invalidEdits = [
    ['an unknown column', '["xor"]', '["XOr"]', '"XOr"'],
    ['an unknown layer', '"input"]', '"inptu"]', '"inptu"'],
    ['an unknown key', '"activation"', '"activaton"', '"activaton": "tanh"'],
    ['an unknown activation', '"tanh"', '"tahn"', '"activation": "tahn"'],
    ['too few weights', '0.75, -7', '0.75', '"weights": ['],
    ['too many biases', '-0.3]', '-0.3, 1]', '"bias": [0.1, -0.3, 1]'],
    ['an output of the wrong size', '"from"', '"units": 5, "from"', '"units": 5'],
  ];
  const incompatibleLossText = serializeDocument(
    '',
    createTestDocument(XOR, [{ activation: 'tanh' }], { loss: 'crossEntropy' }),
  );
  const cases = [
    ...invalidEdits.map(([name, validText, invalidText, markedText]) => [
      name,
      TEXT.replace(validText, invalidText),
      markedText,
    ]),
    ['a loss that is incompatible with the output', incompatibleLossText, '"loss": "crossEntropy"'],
  ];

  for (const [name, text, markedText] of cases) {
    it(`locates and fixes ${name}`, async () => {
      const validateText = async (documentText) =>
        validateDocument(parseDocument(documentText), createTestContext());
      const {
        range: { line, column, length },
      } = toDiagnostic(await validateText(text).then(assert.fail, (error) => error), text);
      assert.equal(text.split('\n')[line - 1].slice(column - 1, column - 1 + length), markedText);
      const [{ edit }] = (await provideQuickFixes(text, createTestContext())).fixes;
      await validateText(text.slice(0, edit.offset) + edit.content + text.slice(edit.offset + edit.length));
    });
  }
});
