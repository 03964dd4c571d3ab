import assert from 'node:assert/strict';
import Papa from 'papaparse';
import {
  assertClose,
  computePredictions,
  createTempDirectory,
  predictInProcess,
  toCsvText,
  trainInProcess,
} from '../../support/core';
import { createTableDocument, HEADER, ROWS } from '../../support/table';

describe('predictions', () => {
  const labelledRows = ROWS.map(([x, z, colour, kind]) => [x, z, colour, kind === 'rare' ? '007' : '10']);
  const directory = createTempDirectory({
    't.csv': toCsvText([HEADER, ...labelledRows]),
    'new.csv': 'note;colour;z;x\n=1+1;r;0,5;-1\nb;violet;;2,9\n-2;g;0;99\n',
    'plain.csv': 'x,z,colour\n-1,0.5,r\n',
    'missing-column.csv': 'x,colour\n1,r\n',
  });
  let document;
  before(
    async () =>
      ({ document } = await trainInProcess({ ...createTableDocument(), training: undefined }, { directory })),
  );

  it('copy each row’s cells, and append the original label text, probabilities and flags', async () => {
    const result = await computePredictions(document, directory, 'new.csv');
    const [header, ...rows] = Papa.parse([...result.toCsvChunks()].join('').trim()).data;
    assert.deepEqual(header, [
      'note',
      'colour',
      'z',
      'x',
      'predicted_kind',
      'probability_007',
      'probability_10',
      'flags',
    ]);
    assert.deepEqual(
      rows.map((row) => [row[0], row[3], row[4], row[7]]),
      [
        ["'=1+1", '-1', '10', ''],
        ['b', '2,9', '007', 'z: imputed; colour: unseen'],
        ['-2', '99', '007', 'x: out of range'],
      ],
    );
    assertClose(
      rows.map((row) => Number(row[5].replace(',', '.')) + Number(row[6].replace(',', '.'))),
      [1, 1, 1],
      1e-5,
    );
  });

  it('match columns by name, and reject a table that lacks one', async () => {
    assert.deepEqual(
      (await predictInProcess(document, directory, 'new.csv')).outputs[0],
      (await predictInProcess(document, directory, 'plain.csv')).outputs[0],
    );
    await assert.rejects(predictInProcess(document, directory, 'missing-column.csv'), {
      code: 'unknown-column',
      message: /missing-column\.csv.*"z"/,
    });
  });

  it('reject an untrained document', () =>
    assert.rejects(predictInProcess(createTableDocument(), directory), { code: 'untrained' }));
});
