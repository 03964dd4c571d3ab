// Selects the rows of a table that have every target.

import type { DataSpec } from '../document/schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, pluralize, quoteString } from '../util/text';
import { getColumnValues, type ParsedColumn, type StoredFormat } from './parsing/parsed-column';
import { TableParser } from './parsing/table-parser';
import { reportCellDiagnostics } from './quality/cell-diagnostics';
import { computeSeededRowHashes } from './split/row-hashes';
import type { HashedSubset } from './subset';
import { filterRows, getAllRowIndices } from './table/row-indices';
import { decodeDictionary, type Table } from './table/table';

/** Parses one column per entry of `formats`, and reports its cell diagnostics. */
export function parseColumnsWithFormats(
  parser: TableParser,
  formats: readonly StoredFormat[],
  diagnostics: DiagnosticCollector,
): ParsedColumn[] {
  return formats.map((format) => {
    const column = parser.parse(format);
    reportCellDiagnostics(column, format, parser.table, diagnostics);
    return column;
  });
}

/** Lists the distinct cells of `targets` that are missing or infinite. */
function formatUnusableCells(targets: readonly ParsedColumn[]): string {
  const cells = targets.flatMap(({ source, values }) =>
    source.blocks.flatMap((block, blockIndex) =>
      decodeDictionary(block).filter((_, code) => !Number.isFinite(values[blockIndex][code])),
    ),
  );
  return formatTruncatedList(
    [...new Set(cells)].map((cell) => (cell ? quoteString(cell) : 'empty')),
    5,
  );
}

/** Returns the rows in which every target is finite. */
export function createLabeledSubset(
  table: Table,
  inputs: readonly ParsedColumn[],
  targets: readonly ParsedColumn[],
  spec: DataSpec,
  diagnostics: DiagnosticCollector,
): HashedSubset {
  const values = targets.map((target) => getColumnValues(target));
  const rows = values.reduce(
    (labeledRows, column) => filterRows(labeledRows, (row) => Number.isFinite(column[row])),
    getAllRowIndices(table),
  );
  if (rows.length === 0)
    throw new InputError(
      'empty-table',
      `${table.name} has no row with a value for ${spec.targets.map(quoteString).join(' and ')}.`,
    );
  if (rows.length < table.rowCount)
    diagnostics.info(
      'rows-dropped',
      `${table.name}: Dropped ${pluralize(table.rowCount - rows.length, 'row')} without a target (${formatUnusableCells(targets)}).`,
    );
  return {
    table,
    inputs,
    targets,
    rows,
    rowHashes: computeSeededRowHashes([...inputs, ...targets], table, spec),
  };
}

/** Parses another table with `formats` and returns its labeled rows. */
export function parseLabeledSubset(
  parser: TableParser,
  formats: Record<'inputs' | 'targets', readonly StoredFormat[]>,
  spec: DataSpec,
  diagnostics: DiagnosticCollector,
): HashedSubset {
  const inputs = parseColumnsWithFormats(parser, formats.inputs, diagnostics);
  return createLabeledSubset(
    parser.table,
    inputs,
    parseColumnsWithFormats(parser, formats.targets, diagnostics),
    spec,
    diagnostics,
  );
}
