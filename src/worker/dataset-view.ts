import { EXCLUSION_REASON_LABELS } from '../data/column-exclusion';
import { EXPLICIT_TYPE_EVIDENCE } from '../data/column-roles';
import type { Dataset } from '../data/dataset';
import { getClassTarget } from '../data/encoding/targets';
import { MAX_INFERRED_CLASSES } from '../data/infer-task';
import { formatDate } from '../data/parsing/dates';
import { getExplicitType, inferColumnType, parseColumn } from '../data/parsing/infer-format';
import { collectDistinctValues, countNonMissing, type ParsedColumn } from '../data/parsing/parsed-column';
import { mapSplits } from '../data/split/split';
import { getCells } from '../data/table/table';
import type { DataSpec, Encoding } from '../document/schema';
import { resolvePositiveClass } from '../evaluation/positive-class';
import { isImported, type ModelWithDataset } from '../model/model';
import type { ColumnView, DatasetView } from '../protocol/view-types';
import { InputError } from '../util/errors';
import { buildDistributionView } from './distribution-view';
import { describeInputEncoding, describeTargetEncoding } from './encoding-summary';
import { buildSplitView } from './split-view';

const MAX_COLUMNS = 100;
const PREVIEW_ROW_COUNT = 8;
const MAX_EDITABLE_CELLS = 200;

/** Falls back to `category`, because parsing an unused column may require a setting that is missing. */
function parseUnusedColumn({ parser }: Dataset, spec: DataSpec, name: string): ParsedColumn {
  try {
    return parseColumn(parser, spec, name);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return parser.parse({ column: name, type: 'category' });
  }
}

function describeEncoding({ inputs, targets }: Encoding, name: string): string | undefined {
  const input = inputs.find(({ column }) => column === name);
  const target = targets.find(({ column }) => column === name);
  return input ? describeInputEncoding(input) : target && describeTargetEncoding(target);
}

function buildColumnViews(dataset: Dataset, encoding: Encoding): ColumnView[] {
  const { roles, parser, spec } = dataset;
  const usedColumns = new Map(
    [...roles.inputs, ...roles.targets].map((column) => [column.format.column, column]),
  );
  const isTarget = (name: string) => spec.targets.includes(name);
  return parser.table.columns
    .filter(({ name }, index) => index < MAX_COLUMNS || isTarget(name))
    .map((source) => {
      const { name } = source;
      const column = usedColumns.get(name) ?? parseUnusedColumn(dataset, spec, name);
      const exclusionReason = roles.excludedColumns.get(name);
      const { type, missingCodes = [] } = column.format;
      const [explicitType, inferredType] = [getExplicitType(spec, name), inferColumnType(parser, spec, name)];
      return {
        name,
        type,
        typeEvidence:
          roles.typeEvidence.get(name) ??
          (explicitType ? EXPLICIT_TYPE_EVIDENCE : (column.rule?.evidence ?? '')),
        inferredType:
          explicitType || (usedColumns.has(name) && type !== inferredType) ? inferredType : undefined,
        encodingSummary: describeEncoding(encoding, name),
        missingCodes: missingCodes.map((code) => (type === 'date' ? formatDate(code) : String(code))),
        role: isTarget(name) ? 'target' : usedColumns.has(name) ? 'input' : 'ignored',
        exclusionReason:
          name === spec.group && !usedColumns.has(name)
            ? 'the rows are split by it'
            : exclusionReason && EXCLUSION_REASON_LABELS[exclusionReason],
        missingCount: parser.table.rowCount - countNonMissing(column),
        distribution: buildDistributionView(column),
        preview: getCells(source, 0, PREVIEW_ROW_COUNT).map((cell) => cell.slice(0, 80)),
      };
    });
}

const suitsBothTasks = (targets: readonly ParsedColumn[]): boolean =>
  targets.length === 1 &&
  targets[0].format.type === 'number' &&
  collectDistinctValues(targets[0], MAX_INFERRED_CLASSES).size <= MAX_INFERRED_CLASSES;

const columnViewCache = new WeakMap<Dataset, ColumnView[]>();

export function buildDatasetView(model: ModelWithDataset): DatasetView {
  const { dataset, document, encoding } = model;
  const { file, positiveClass } = document.data;
  const positiveIndex = resolvePositiveClass(encoding, positiveClass);
  const rowCounts = mapSplits((split) => dataset[split].rows.length);
  const { table } = dataset.parser;
  const columns = columnViewCache.get(dataset) ?? buildColumnViews(dataset, encoding);
  columnViewCache.set(dataset, columns);
  return {
    name: document.data.rows ? 'Inline table' : table.name,
    rowCount: table.rowCount,
    canSwitchTask: positiveClass === undefined && suitsBothTasks(dataset.roles.targets),
    canNameClasses: isImported(document.fitted) && getClassTarget(encoding) !== undefined,
    rowCounts,
    split: file === undefined ? undefined : buildSplitView(model),
    positiveClass:
      positiveIndex === undefined
        ? undefined
        : { index: positiveIndex, isExplicit: positiveClass !== undefined },
    columnCount: table.columns.length,
    columns,
    unexpectedExclusions: [...dataset.roles.excludedColumns]
      .filter(
        ([name, reason]) =>
          reason !== 'empty' &&
          name !== dataset.spec.group &&
          !(reason === 'identifier' && name === table.columns[0].name),
      )
      .map(([name, reason]) => ({ name, reason: EXCLUSION_REASON_LABELS[reason] })),
    inlineRows:
      table.rowCount * table.columns.length <= MAX_EDITABLE_CELLS && table.columns.length <= MAX_COLUMNS
        ? document.data.rows
        : undefined,
  };
}
