// Redacts rows that no fold uses, such as the test rows, so that they are not sent to the queue.

import type { ColumnValues } from '../../data/parsing/parsed-column';
import type { Study, StudyTable } from '../study';

function redactColumn(isUsed: Uint8Array, { format, source, values, labels }: ColumnValues): ColumnValues {
  const redactedValues = values.map(({ length }) => new Float64Array(length).fill(NaN));
  let rowOffset = 0;
  const blocks = source.blocks.map(({ codes }, block) => {
    const [redactedCodes, sourceValues, targetValues] = [codes.slice(), values[block], redactedValues[block]];
    for (let row = 0; row < codes.length; row++) {
      if (isUsed[rowOffset + row]) targetValues[codes[row]] = sourceValues[codes[row]];
      else redactedCodes[row] = 0;
    }
    rowOffset += codes.length;
    return { codes: redactedCodes };
  });
  const redactedLabels = labels.map(() => '');
  if (format.type === 'category') {
    for (const block of redactedValues)
      for (const index of block) if (!Number.isNaN(index)) redactedLabels[index] = labels[index];
  }
  return { format, source: { blocks }, values: redactedValues, labels: redactedLabels };
}

function markUsedRows({ tables, folds }: Study, tableIndex: number): Uint8Array {
  const isUsed = new Uint8Array(tables[tableIndex].table.rowCount);
  for (const subset of folds.flatMap((fold) => Object.values(fold)))
    if (subset.table === tableIndex) for (const row of subset.rows) isUsed[row] = 1;
  return isUsed;
}

/** Row indices are preserved, so job results do not change. */
export function redactUnusedRows(study: Study): Study {
  const usedRowMasks = study.tables.map((_, index) => markUsedRows(study, index));
  const tables = study.tables.map(({ table, inputs, targets }, index): StudyTable => {
    const redactUnused = (column: ColumnValues) => redactColumn(usedRowMasks[index], column);
    return { table, inputs: inputs.map(redactUnused), targets: targets.map(redactUnused) };
  });
  const redactKeys = (keys: Float64Array) => keys.map((key, row) => (usedRowMasks[0][row] ? key : 0));
  const { groupKeys, strata, isChronological } = study.splitRule;
  const splitRule = {
    groupKeys: redactKeys(groupKeys),
    strata: strata && redactKeys(strata),
    isChronological,
  };
  return { ...study, tables, splitRule };
}
