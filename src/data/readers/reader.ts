import type { DataSpec } from '../../document/schema';
import type { ByteSource } from '../../fs/file-accessor';
import type { DiagnosticCollector } from '../../util/diagnostics';
import type { Table } from '../table/table';

export type ReadOptions = Pick<DataSpec, 'sheet' | 'header' | 'delimiter' | 'encoding' | 'inference'> & {
  /** Column names that the caller requires. They distinguish the header from a title or a data row. */
  readonly expectedColumns: readonly string[];
  readonly diagnostics: DiagnosticCollector;
};

export type TableReader = (source: ByteSource, options: ReadOptions) => Promise<Table>;
