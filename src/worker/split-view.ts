// Describes, for the Data page, how the rows are split.

import { SPLIT_REASON_LABELS } from '../data/split/split-choice';
import { hasStoredWeights, type ModelWithDataset } from '../model/model';
import type { SplitView } from '../protocol/view-types';
import { quoteString } from '../util/text';

function describeSplit({ dataset: { splitChoice, validation, test }, document }: ModelWithDataset): string {
  if (splitChoice) {
    const { by, column, reason } = splitChoice;
    const effect =
      by === 'time'
        ? `The latest rows by ${quoteString(column)} are held out`
        : `Each value of ${quoteString(column)} stays on one side`;
    return `${effect}${reason ? `, because ${SPLIT_REASON_LABELS[reason]}` : ''}.`;
  }
  const { data } = document;
  if (validation.rows.length + test.rows.length === 0) return 'No rows are held out.';
  if (typeof data.test === 'string') return `The test rows are those of ${data.test}.`;
  const isDetectionSkipped = hasStoredWeights(document) && !(data.group === false && data.time === false);
  return isDetectionSkipped
    ? 'Rows are split at random. Subjects and time series are detected only when training starts from scratch.'
    : 'Rows are split at random.';
}

export function buildSplitView(model: ModelWithDataset): SplitView {
  const { group, time } = model.document.data;
  return { group, time, description: describeSplit(model) };
}
