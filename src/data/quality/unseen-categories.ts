// Reports category values that the fitted encoding does not contain.

import type { InferenceVersion } from '../../document/column-format-schema';
import type { CategoryInput, InputEncoding } from '../../document/schema';
import type { DiagnosticCollector } from '../../util/diagnostics';
import { formatCount } from '../../util/format';
import { formatTruncatedList, pluralize, quoteString } from '../../util/text';
import { createLabelIndexer } from '../encoding/encode';
import { countValues, MAX_CATEGORIES } from '../encoding/fit';
import type { SubsetValues } from '../subset';

interface UnseenCategories {
  readonly input: CategoryInput;
  readonly rowCount: number;
  /** The most frequent unseen values, formatted for a message. */
  readonly formattedValues: string;
}

function findUnseenCategories(inputs: readonly InputEncoding[], subset: SubsetValues): UnseenCategories[] {
  return inputs.flatMap((input, index) => {
    if (input.type !== 'category') return [];
    const column = subset.inputs[index];
    const getLabelIndex = createLabelIndexer(input.values, column, input);
    const unseen = [...countValues(column, subset.rows)]
      .filter(([value]) => getLabelIndex(value) < 0)
      .sort(([a, countA], [b, countB]) => countB - countA || a - b);
    if (unseen.length === 0) return [];
    const mostFrequent = unseen.slice(0, 3).map(([value]) => quoteString(column.labels[value]));
    const rowCount = unseen.reduce((sum, [, occurrenceCount]) => sum + occurrenceCount, 0);
    return { input, rowCount, formattedValues: formatTruncatedList(mostFrequent, 3, unseen.length) };
  });
}

/** Warns about each column whose value is unseen in more than half of the rows of `subset`. */
export function reportUnseenCategories(
  inputs: readonly InputEncoding[],
  subset: SubsetValues,
  diagnostics: DiagnosticCollector,
): void {
  for (const { input, rowCount, formattedValues } of findUnseenCategories(inputs, subset)) {
    if (rowCount <= Math.max(1, subset.rows.length / 2)) continue;
    diagnostics.warn(
      'unseen-category',
      `${subset.table.name}: In ${formatCount(rowCount)} of ${pluralize(subset.rows.length, 'row')}, ${quoteString(input.column)} has a category that was not seen in training: ${formattedValues}. Predictions for these rows may be less accurate than the test scores indicate.`,
    );
  }
}

/** Warns about new categories in `train`, because continued training keeps the existing encoding. */
export function reportNewCategories(
  inputs: readonly InputEncoding[],
  inference: InferenceVersion,
  train: SubsetValues,
  diagnostics: DiagnosticCollector,
): void {
  for (const { input, rowCount, formattedValues } of findUnseenCategories(inputs, train)) {
    // Version 1 keeps only `MAX_CATEGORIES` values, so it omits the others anyway.
    if (inference === 1 && input.values.length >= MAX_CATEGORIES) continue;
    diagnostics.warn(
      'unseen-category',
      `${quoteString(input.column)} has new categories in ${pluralize(rowCount, 'training row')}: ${formattedValues}. The existing weights have no inputs for them. Use Train from Scratch (--fresh).`,
    );
  }
}
