import assert from 'node:assert/strict';
import {
  computePredictions,
  createArray,
  createTempDirectory,
  predictInProcess,
  roundTripDocument,
  toCsvText,
  trainInProcess,
} from '../../../support/core';

const predictCsv = async (document, directory, path?) =>
  [...(await computePredictions(roundTripDocument(document), directory, path)).toCsvChunks()].join('');

describe('CSV output of predictions', () => {
  const createLinearDocument = (precision = 'f32') => ({
    version: 1,
    data: { columns: ['x', 'y'], rows: [[1, 0.5]], targets: ['y'] },
    layers: [{ weights: [[1 / 3]], bias: [0] }],
    training: { precision },
  });
  const predictFileContents = (contents, document = createLinearDocument(), name = 'new.csv') =>
    predictCsv(document, createTempDirectory({ [name]: contents }), name);

  it('copies every cell of a table with several blocks', async () => {
    const lines = createArray(33_000, (row) => `n${row % 70},${(row / 7).toFixed(2)}`);
    const outputLines = (await predictFileContents(`n,x\n${lines.join('\n')}\n`))
      .trimEnd()
      .split('\n')
      .slice(1);
    assert.deepEqual(
      outputLines.map((line) => line.split(',', 2).join()),
      lines,
    );
  });

  for (const [description, contents, expected] of [
    [
      'commas and decimal points',
      'n,x\n"a,b",-0.5\n',
      'n,x,predicted_y,flags\n"a,b",-0.5,-0.1666667,x: out of range\n',
    ],
    [
      'semicolons and decimal commas',
      'n;x\n"a;b";-0,5\n',
      'n;x;predicted_y;flags\n"a;b";-0,5;-0,1666667;x: out of range\n',
    ],
    ['semicolons and integers', 'n;x\na;1\n', 'n;x;predicted_y;flags\na;1;0,3333333;\n'],
    ['semicolons and decimal points', 'n;x\n2.5;1\n', 'n;x;predicted_y;flags\n2.5;1;0.3333333;\n'],
    ['tabs and decimal commas', 'n\tx\n2,5\t1\n', 'n\tx\tpredicted_y\tflags\n2,5\t1\t0,3333333\t\n'],
    ['quoted decimal commas', 'n,x\n"2,5",1\n', 'n,x,predicted_y,flags\n"2,5",1,"0,3333333",\n'],
    ['a sep= line', 'sep=|\nn|x\na|1\n', 'sep=|\nn|x|predicted_y|flags\na|1|0.3333333|\n'],
  ])
    it(`preserves the dialect of a table with ${description}`, async () =>
      assert.equal(await predictFileContents(contents), expected));

  it('starts with a BOM only if Excel needs one to decode it', async () => {
    const text = 'name,x\nKöln Süd,1\n';
    for (const [contents, bom] of [
      [text, ''],
      [`\uFEFF${text}`, '\uFEFF'],
      [Buffer.from(text, 'latin1'), '\uFEFF'],
      [Buffer.from(`\uFEFF${text}`, 'utf16le'), '\uFEFF'],
    ])
      assert.equal(
        await predictFileContents(contents),
        `${bom}name,x,predicted_y,flags\nKöln Süd,1,0.3333333,\n`,
      );
    assert.match(await predictFileContents('größe;x\n1;1\n'), /^\uFEFFgröße;/);
    assert.match(await predictFileContents('\uFEFFname,x\nBonn,1\n'), /^name,/);
    assert.match(
      await predictFileContents([{ größe: 1, x: 1 }], createLinearDocument(), 'new.json'),
      /^größe,/,
    );
  });

  it('rounds to the precision of the network, relative to the target center', async () => {
    assert.match(
      await predictFileContents('n,x\na,1\n', createLinearDocument('f64')),
      /,0\.333333333333333,/,
    );

    const rows = createArray(40, (row) => [row, 1e9 + 10.5 * row, `2024-01-${10 + (row >> 1)}`]);
    const directory = createTempDirectory({ 't.csv': toCsvText([['x', 'large', 'day'], ...rows]) });
    const data = { file: 't.csv', targets: ['large', 'day'] };
    const { document } = await trainInProcess({ version: 1, data, training: { epochs: 5 } }, { directory });
    const exact = (await predictInProcess(document, directory)).predictions;
    const lines = (await predictCsv(document, directory)).trim().split('\n').slice(1);
    assert.equal(lines.length, 40);
    lines.forEach((line, row) => {
      const [large, day] = line.split(',').slice(3);
      assert.equal(Number(large), Number(exact[row][0].toFixed(4)));
      assert.ok(Math.abs(Date.parse(day) - Date.parse(exact[row][1])) <= 500, day);
      assert.equal(Date.parse(day) % 100, 0);
    });
  });
});
