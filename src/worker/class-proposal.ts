// Proposes the classes of an imported model, in the order of its outputs.

import { getClassTarget } from '../data/encoding/targets';
import type { LoadContext } from '../data/load-table';
import { getColumnValues, type ParsedColumn } from '../data/parsing/parsed-column';
import type { TableParser } from '../data/parsing/table-parser';
import type { NetworkDocument } from '../document/schema';
import { assignClasses, countAssignableClasses } from '../editing/assign-classes';
import { renameEncodedColumns, type ColumnMapping } from '../editing/column-references';
import { predictTable } from '../evaluation/predict';
import { loadModel } from '../model/load-model';
import { computeSum } from '../util/statistics';

export interface ClassProposal {
  readonly classCount: number;
  /** The model's classes, or the labels of the table. Empty if neither has any. */
  readonly classes: readonly string[];
  /** The labels that the classes must include. */
  readonly tableLabels: readonly string[];
  /** Whether the model's classes already include `tableLabels`. */
  readonly coversTable: boolean;
  /** Whether the outputs can stay as they are: they are numbers, and the target is numeric. */
  readonly mayBeRegression: boolean;
  /** The fraction of the table's rows that the model classifies correctly with `classes`. */
  readonly accuracy?: number;
}

interface LabeledTable {
  readonly parser: TableParser;
  readonly target: string;
  readonly columnMapping: ColumnMapping;
}

/** Returns the number of rows by output index and label. Undefined if the table lacks an input. */
async function countPredictions(
  document: NetworkDocument,
  classCount: number,
  { parser, columnMapping }: LabeledTable,
  target: ParsedColumn,
  loadContext: LoadContext,
): Promise<number[][] | undefined> {
  const indices = Array.from({ length: classCount }, (_, index) => String(index));
  const model = await loadModel(await assignClasses(document, indices, loadContext), loadContext, {
    table: 'skip',
  });
  const encoding = renameEncodedColumns(model.encoding, columnMapping);
  if (!encoding.inputs.every(({ column }) => parser.hasColumn(column))) return undefined;
  const { predictions } = (await predictTable({ ...model, encoding }, loadContext, parser.table)).toJSON();
  const counts = indices.map(() => target.labels.map(() => 0));
  getColumnValues(target).forEach((labelIndex, row) => {
    if (!Number.isNaN(labelIndex)) counts[Number(predictions[row])][labelIndex]++;
  });
  return counts;
}

/** Returns a label index for each output. Greedily pairs the output and the label that share the most rows. */
function pairOutputsWithLabels(counts: readonly (readonly number[])[]): number[] {
  const cells = counts.flatMap((row, output) => row.map((count, label) => ({ count, output, label })));
  const labels = counts.map(() => -1);
  const usedLabels = new Set<number>();
  for (const { output, label } of cells.sort((a, b) => b.count - a.count))
    if (labels[output] < 0 && !usedLabels.has(label)) usedLabels.add((labels[output] = label));
  return labels;
}

/**
 * Keeps `sortedOrder`, which is that of most label encoders, unless another halves the errors. A smaller gain
 * may be chance, and would flatter the scores.
 */
function chooseLabelOrder(counts: readonly (readonly number[])[], sortedOrder: readonly number[]) {
  const [sorted, paired] = [sortedOrder, pairOutputsWithLabels(counts)].map((order) => ({
    order,
    accuracy: computeSum(order.map((label, output) => counts[output][label])) / computeSum(counts.flat()),
  }));
  return 1 - paired.accuracy < (1 - sorted.accuracy) / 2 ? paired : sorted;
}

/** Returns undefined if the model cannot be given classes, or has fewer than the target has labels. */
export async function proposeClasses(
  document: NetworkDocument,
  loadContext: LoadContext,
  table?: LabeledTable,
): Promise<ClassProposal | undefined> {
  const classCount = countAssignableClasses(document);
  if (!classCount) return undefined;
  const classes = (document.fitted && getClassTarget(document.fitted)?.classes) ?? [];
  const proposal = {
    classCount,
    classes,
    tableLabels: [],
    coversTable: true,
    mayBeRegression: classes.length === 0,
  };
  if (!table) return proposal;

  const { parser } = table;
  const target = parser.parse({ column: table.target, type: 'category' });
  const { labels } = target;
  if (labels.length > classCount) return undefined;
  const isNumeric = labels.every((label) => !Number.isNaN(Number(label)));
  const coversTable = labels.every((label) => classes.includes(label));
  const sortedOrder = [...labels.keys()].sort((a, b) =>
    isNumeric ? Number(labels[a]) - Number(labels[b]) : labels[a] < labels[b] ? -1 : 1,
  );
  const counts =
    labels.length === classCount
      ? await countPredictions(document, classCount, table, target, loadContext)
      : undefined;
  const { order, accuracy } = counts
    ? chooseLabelOrder(counts, sortedOrder)
    : { order: sortedOrder, accuracy: undefined };
  return {
    classCount,
    classes: coversTable && !counts ? classes : order.map((index) => labels[index]),
    tableLabels: labels,
    coversTable,
    mayBeRegression: proposal.mayBeRegression && isNumeric && document.data.targets.length === 1,
    accuracy,
  };
}
