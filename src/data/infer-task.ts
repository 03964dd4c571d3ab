import type { DataSpec } from '../document/schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import type { Task } from './encoding/targets';
import { isClassName, isQuantityName } from './parsing/column-names';
import { collectDistinctValues, getColumnValues, type ParsedColumn } from './parsing/parsed-column';
import { measureTargetOrder } from './target-order';

export const MAX_INFERRED_CLASSES = 20;
/** Applies to a target that is named as a class. */
const MAX_NAMED_CLASSES = 200;
/** Thresholds on `measureTargetOrder`. Between them, the histogram of the target decides. */
const TARGET_ORDER = { maxForLabels: 0.5, minForQuantity: 0.75 };
/** With fewer levels, labels are too often ordered by chance. */
const MIN_ORDERED_LEVELS = 5;

/** Returns whether `counts` falls on both sides of one peak to a thin tail, within sampling noise. */
function isUnimodal(counts: readonly number[]): boolean {
  const peak = counts.indexOf(Math.max(...counts));
  const hasTail = Math.min(counts[0], counts[counts.length - 1]) < counts[peak] / 5;
  return (
    hasTail &&
    counts.every((count, index) => {
      const innerCount = counts[index + Math.sign(peak - index)];
      return count - innerCount <= 2 * Math.sqrt(count + innerCount);
    })
  );
}

/**
 * Returns the task for a target of integers, and the evidence for it.
 * @param levels The distinct values of `target`, ascending.
 */
function inferIntegerTask(
  target: ParsedColumn,
  levels: readonly number[],
  inputs: readonly ParsedColumn[],
): [Task, evidence: string] {
  const name = target.format.column;
  const labels: [Task, string] = ['classification', `has ${levels.length} distinct integer values`];
  if (target.inference === 1 || levels.length === 2) return labels;
  if (isClassName(name) && levels.length <= MAX_INFERRED_CLASSES) return labels;
  if (isQuantityName(name)) return ['regression', 'is named as a quantity'];
  if (levels.length === 3) return labels;

  const order = measureTargetOrder(target, levels, inputs);
  if (order < TARGET_ORDER.maxForLabels) return labels;
  if (order >= TARGET_ORDER.minForQuantity && levels.length >= MIN_ORDERED_LEVELS)
    return ['regression', 'rises or falls steadily with the inputs'];
  const counts = new Map(levels.map((level) => [level, 0]));
  for (const value of getColumnValues(target))
    if (Number.isFinite(value)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return isUnimodal([...counts.values()])
    ? ['regression', 'is distributed like a count or a measurement']
    : labels;
}

export function inferTask(
  targets: readonly ParsedColumn[],
  inputs: readonly ParsedColumn[],
  spec: DataSpec,
  diagnostics: DiagnosticCollector,
): Task {
  const categoryIndex = targets.findIndex(({ format }) => format.type === 'category');
  if (targets.length > 1 && spec.task === 'classification')
    throw new InputError(
      'conflicting-keys',
      `Classification requires exactly 1 target, but ${targets.length} are listed.`,
      ['data', 'targets'],
    );
  if (categoryIndex >= 0 && (targets.length > 1 || spec.task === 'regression')) {
    const { format, labels } = targets[categoryIndex];
    const requirement =
      targets.length > 1 ? 'Multiple targets must all be numeric' : 'Regression requires a numeric target';
    throw new InputError(
      'invalid-target',
      `${requirement}, but ${quoteString(format.column)} contains ${formatTruncatedList(labels.slice(0, 3).map(quoteString), 3, labels.length)}.`,
      ['data', 'targets', categoryIndex],
    );
  }
  if (spec.task ?? targets.length > 1) return spec.task ?? 'regression';

  const [{ format }] = targets;
  if (spec.generate && format.column === 'class') return 'classification';
  if (format.type !== 'number') return format.type === 'date' ? 'regression' : 'classification';
  const maxLevelCount =
    targets[0].inference > 1 && isClassName(format.column) ? MAX_NAMED_CLASSES : MAX_INFERRED_CLASSES;
  const levels = [...collectDistinctValues(targets[0], maxLevelCount + 2)]
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  if (levels.length < 2 || levels.length > maxLevelCount || !levels.every(Number.isInteger))
    return 'regression';
  const [task, evidence] = inferIntegerTask(targets[0], levels, inputs);
  const alternative =
    task === 'regression'
      ? 'classes, set "data.task" to "classification"'
      : 'a number, set "data.task" to "regression"';
  diagnostics.info(
    'task-inferred',
    `${quoteString(format.column)} ${evidence}, so the task is inferred as ${task}. To predict ${alternative}.`,
  );
  return task;
}
