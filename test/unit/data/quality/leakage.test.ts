import assert from 'node:assert/strict';
import { validateDocument } from '../../../../src/training/validate';
import { Random } from '../../../../src/util/random';
import { createArray, createTestContext } from '../../../support/core';
import { HEADER, ROWS, validateTable } from '../../../support/table';

const getFixesByCode = (diagnostics, code) =>
  diagnostics.filter((diagnostic) => diagnostic.code === code).map(({ fix }) => fix);

describe('group leakage detection under inference version 1', () => {
  async function collectDiagnostics(name, getLabel, { effect = 5, ...data } = {}) {
    const random = new Random(1, 'lots');
    const offsets = createArray(24, () => effect * random.nextNormal());
    const rows = createArray(288, (row) => {
      const x = random.nextNormal();
      return [getLabel(row % 24), x, x + offsets[row % 24] + random.nextNormal()];
    });
    return (await validateTable([name, 'x', 'kind'], rows, { inference: 1, ...data })).diagnostics;
  }
  const getSerialId = (group) => `L${group}`;
  const getWordLabel = (group) => String.fromCharCode(65 + group).repeat(3);

  it('suggests data.group for serial IDs, or for a column with a group name', async () => {
    for (const [column, getLabel] of [
      ['Melt', getSerialId],
      ['Patient', getWordLabel],
      ['Batch no.', String],
    ])
      assert.deepEqual(getFixesByCode(await collectDiagnostics(column, getLabel), 'group-leakage'), [
        { key: 'group', column },
      ]);
  });

  it('ignores other categories, groups without an effect, and a table that is split by group', async () => {
    assert.deepEqual(await collectDiagnostics('Make', getWordLabel), []);
    assert.deepEqual(await collectDiagnostics('Batch', getSerialId, { effect: 0 }), []);
    const diagnostics = await collectDiagnostics('Batch', getSerialId, {
      group: 'Batch',
      inputs: ['Batch', 'x'],
    });
    assert.deepEqual(getFixesByCode(diagnostics, 'group-leakage'), []);
  });
});

describe('target leakage detection', () => {
  it('reports only the inputs that almost determine the target', async () => {
    const random = new Random(1, 'leakage');
    const rows = ROWS.map(([x, z, colour, kind]) => [
      x,
      z,
      colour,
      kind,
      kind === 'rare' ? 'R' : 'C',
      3 * z + random.nextNormal() / 100,
    ]);
    const header = [...HEADER, 'code', 'triple'];
    for (const [target, leakingColumns] of [
      ['kind', ['code']],
      ['z', ['triple']],
      ['x', []],
    ]) {
      const { diagnostics } = await validateTable(header, rows, { targets: [target] });
      assert.deepEqual(
        getFixesByCode(diagnostics, 'target-leakage'),
        leakingColumns.map((column) => ({ key: 'ignore', column })),
      );
    }
  });

  it('skips a generated table', async () => {
    const context = createTestContext();
    await validateDocument(
      { version: 1, data: { generate: { name: 'blobs', inputs: 3, classes: 2 }, targets: ['class'] } },
      context,
    );
    assert.deepEqual(context.diagnostics.all, []);
  });
});
