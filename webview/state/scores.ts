// The primary score of the document's weights, for the toolbar and the Predictions page.

import { computed } from '@preact/signals';
import type { ScoresView } from '../../src/protocol/queries';
import { formatSplitName } from '../controls/selectors';
import { isRunning, view } from './host';
import { createQuerySignal } from './polling';
import { draggedParameter, selectedEpoch } from './ui-state';

interface CurrentScore {
  readonly score: ScoresView['score'];
  /** Whether `score` is known to be held out, or is of the training rows. */
  readonly heldOut: boolean;
}

const isStale = computed(() => view.value?.status === 'stale');

const measuredScores = createQuerySignal('scores', () =>
  isStale.value && !isRunning.value && selectedEpoch.value === undefined && !draggedParameter.value
    ? { params: { isOptional: true } }
    : undefined,
);

/** The stored score, or a new one if the network is stale. Undefined if that is pending or too costly. */
export const currentScore = computed((): CurrentScore | undefined => {
  const { lastRun, revision } = view.value ?? {};
  if (!isStale.value)
    return lastRun && { score: lastRun.score, heldOut: lastRun.heldOut || lastRun.score.split === 'train' };
  const response = measuredScores.value;
  const measured = response?.query.revision === revision ? response?.result?.scores : undefined;
  if (!measured) return undefined;
  const { score, notHeldOutReason } = measured;
  return { score, heldOut: !notHeldOutReason || score.split === 'train' };
});

/** Returns text such as "test RMSE 2.84 · R² 0.87", or '' if there is no score. */
export function formatCurrentScore(): string {
  const score = currentScore.value?.score;
  return score ? `${formatSplitName(score.split)} ${score.text}` : '';
}
