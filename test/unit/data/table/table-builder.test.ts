import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { parsePlainNumber } from '../../../../src/data/parsing/numbers';
import { LineCursor } from '../../../../src/data/table/line-cursor';
import { getCells } from '../../../../src/data/table/table';
import { TableBuilder } from '../../../../src/data/table/table-builder';
import { createArray } from '../../../support/core';

describe('TableBuilder', () => {
  it('preserves the text and value of both repeated and unique cells', async () => {
    const edgeCases = [
      '-0',
      '-0.0',
      '0.0',
      '007',
      '00.5',
      '.5',
      '5.',
      '-',
      '1.50',
      '1.2.3',
      '1e3',
      '',
      'x',
      '\u0131',
    ];
    const cellArbitrary = fc.oneof(
      fc.constantFrom(...edgeCases),
      fc.stringMatching(/^-?\d{1,9}(\.\d{1,9})?$/),
    );
    const cells = [
      ...(await fc.sample(cellArbitrary, { numRuns: 5000, seed: 1 })),
      ...createArray(40_000, (row) => (row / 7).toFixed(3)),
    ];
    for (const column of [cells, cells.toReversed()]) {
      const builder = new TableBuilder('t', ['a']);
      const cursor = new LineCursor(`${column.join('\n')}\n`, ',');
      column.forEach((text, row) => {
        assert.ok(cursor.advanceLine());
        if (row % 2) assert.ok(builder.addDelimitedLine(cursor, row));
        else builder.addRow([text], row);
      });
      const [builtColumn] = builder.build({}).columns;
      assert.deepEqual(getCells(builtColumn), column);
      assert.deepEqual(
        builtColumn.blocks.flatMap(({ codes, numbers }) => Array.from(codes, (code) => numbers[code])),
        column.map(parsePlainNumber),
      );
    }
  });
});
