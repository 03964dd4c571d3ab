// Request handlers for the prompts that link a network to a table.

import { loadMainTable, loadTableFile, PLACEHOLDER_TABLE_PATH } from '../../data/load-table';
import { TableParser } from '../../data/parsing/table-parser';
import { listSheets } from '../../data/readers';
import { parseDocument } from '../../document/parse';
import { compareColumns, listWeightColumns } from '../../editing/column-matching';
import type { ColumnMapping } from '../../editing/column-references';
import { getTableSource, openReplacementTable, type TableSource } from '../../editing/table-source';
import { isImported } from '../../model/model';
import { proposeClasses } from '../class-proposal';
import { listTargetCandidates } from '../target-candidates';
import type { WorkerSession } from '../worker-session';

interface TableRequest {
  readonly text: string;
  /** Default: the document's table. */
  readonly source?: TableSource;
}

export const tableHandlers = {
  listSheets: async ({ fileAccessor }: WorkerSession, { dataPath }: { dataPath: string }) =>
    listSheets(await fileAccessor.open(dataPath)),

  async listFileColumns(session: WorkerSession, { dataPath, sheet }: { dataPath: string; sheet?: string }) {
    const table = await loadTableFile(dataPath, { sheet }, [], session.createLoadContext());
    return listTargetCandidates(new TableParser(table, {}));
  },

  async listDocumentColumns(session: WorkerSession, { text }: { text: string }) {
    const { data } = parseDocument(text);
    return listTargetCandidates(
      new TableParser(await loadMainTable(data, session.createLoadContext()), data),
    );
  },

  /** Compares the document's columns with those of the table. `targets` replace missing ones. */
  async compareTable(session: WorkerSession, request: TableRequest & { targets?: readonly string[] }) {
    const [document, loadContext] = [parseDocument(request.text), session.createLoadContext()];
    const { data, fitted } = document;
    const { source, parser } = await openReplacementTable(
      document,
      request.source ?? getTableSource(data),
      loadContext,
    );
    const weightColumns = await listWeightColumns(document, loadContext);
    const comparison = compareColumns(document, weightColumns, parser, request.targets);
    const { sharedCount, missingInputs, suggestedMapping } = comparison;
    return {
      ...comparison,
      source,
      tableName: parser.table.name,
      targets: data.targets,
      /** What an import without named targets takes them to be: the last columns. */
      defaultTargets: isImported(fitted)
        ? comparison.unmatchedColumns.slice(
            -Math.min(
              data.targets.length,
              Math.max(1, comparison.unmatchedColumns.length - missingInputs.length),
            ),
          )
        : undefined,
      candidates: listTargetCandidates(parser),
      weightColumnCount: weightColumns?.length ?? 0,
      /** False if nothing suggests that the table is a version of the network's own. */
      isRelated:
        sharedCount > 0 ||
        source.file === data.file ||
        isImported(fitted) ||
        suggestedMapping.some(([name]) => missingInputs.includes(name)),
    };
  },

  /** Returns undefined if the network cannot be given classes. */
  async proposeClasses(
    session: WorkerSession,
    {
      text,
      source,
      target,
      columnMapping = [],
    }: TableRequest & { target?: string; columnMapping?: ColumnMapping },
  ) {
    const [document, loadContext] = [parseDocument(text), session.createLoadContext()];
    const { data } = document;
    const hasTable = source !== undefined || data.file !== PLACEHOLDER_TABLE_PATH;
    const table = hasTable
      ? await openReplacementTable(document, source ?? getTableSource(data), loadContext)
      : undefined;
    return proposeClasses(
      document,
      loadContext,
      table && { parser: table.parser, target: target ?? data.targets[0], columnMapping },
    );
  },
};
