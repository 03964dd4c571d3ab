import type { ParsedColumn } from '../../data/parsing/parsed-column';

/** Returns the parsed value in one table row, without expanding the column. */
export function getCellValue({ source, values }: ParsedColumn, row: number): number {
  let blockEnd = 0;
  const blockIndex = source.blocks.findIndex(({ codes }) => (blockEnd += codes.length) > row);
  return values[blockIndex][source.blocks[blockIndex].codes.at(row - blockEnd) ?? 0];
}
