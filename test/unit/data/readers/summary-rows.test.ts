import assert from 'node:assert/strict';
import { toCsvText } from '../../../support/core';
import { getMessagesByCode, readColumns } from '../../../support/table';

describe('summary rows', () => {
  const BODY = 'name,x,kind\nAnn,1,1.5\nBob,2,2.5\nCy,3,3.5\n';
  const readInputValues = async (text, spec = {}) =>
    (await readColumns(text, { inputs: ['x'], ...spec })).columns[0][2];

  it('are dropped and reported with their line number', async () => {
    for (const labels of [
      ['Average'],
      ['MEAN:'],
      ['Std. dev.'],
      ['Min', 'Max'],
      ['Total', 'Median', 'SD', 'n'],
    ])
      assert.deepEqual(
        await readInputValues(BODY + toCsvText(labels.map((label) => [label, 9, 9]))),
        [1, 2, 3],
        labels[0],
      );
    const { diagnostics } = await readColumns(`${BODY}Average,2,2.5\n`);
    assert.match(getMessagesByCode(diagnostics, 'rows-dropped'), /summary.*\(line 5\)/);
  });

  it('are dropped together with a footnote', async () => {
    const { columns } = await readColumns('x,z,kind\n1,1,a\n2,2,b\nTotal,3,x\nSource: the office\n');
    assert.deepEqual(columns[0][2], [1, 2]);
  });

  it('are distinguished from data rows with a label such as "Average" or "Max"', async () => {
    assert.deepEqual(await readInputValues(`${BODY}Max,4,1\n`), [1, 2, 3, 4]);
    assert.deepEqual(await readInputValues(`${BODY}Average,4,word\n`), [1, 2, 3, 4]);
    assert.deepEqual(
      await readInputValues(`${BODY}Average,4,1\nGood,5,1\nAverage,6,1\n`),
      [1, 2, 3, 4, 5, 6],
    );
    assert.deepEqual(await readInputValues(`${BODY}Average,4,1\nAverage,5,1\nTotal,15,9\n`), [1, 2, 3, 4, 5]);
    assert.deepEqual(await readInputValues(`${BODY}Average,4,1\n`, { targets: ['name'] }), [1, 2, 3, 4]);
  });
});
