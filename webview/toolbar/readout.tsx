// The state of the weights, and the progress or the score of the latest run.

import { formatChanges, formatCount, formatGroupedNumber, formatPrimaryMetric } from '../../src/util/format';
import { Icon } from '../controls';
import { controlState, editorContent, isRunning, view } from '../state/host';
import { trainingProgress } from '../state/query-results';
import { currentScore, formatCurrentScore } from '../state/scores';
import { showPage } from '../state/ui-state';

const STATUSES = {
  untrained: ['untrained', 'The weights are randomly initialized'],
  typed: ['manual', 'The weights were entered manually'],
  trained: ['trained', 'The weights come from training on this data with these settings'],
  invalid: ['invalid', 'The document has an error. This is its last valid version'],
  stale: ['stale', 'The weights were imported, and have not been trained on this table'],
};

const SCORE_HELP = {
  classification:
    'Accuracy is the fraction of correct predictions. The baseline always predicts the majority class',
  regression:
    'RMSE is the root mean squared error, in the target’s unit. R² is 1 for a perfect fit and 0 for the baseline (mean)',
};

function formatProgress(): string {
  const latestProgress = trainingProgress.value;
  if (controlState.value.activity === 'starting' || !latestProgress?.epoch)
    return controlState.value.progress ?? '';
  const validation =
    latestProgress.validation === undefined
      ? []
      : [
          `${latestProgress.validationLabel} ${formatGroupedNumber(latestProgress.validation)}`,
          formatPrimaryMetric(latestProgress.score ?? {}),
        ];
  return [
    `epoch ${formatCount(latestProgress.epoch)}`,
    `train ${formatGroupedNumber(latestProgress.train)}`,
    ...validation,
  ].join(' · ');
}

export function Readout() {
  const current = isRunning.value ? undefined : currentScore.value;
  const caveats = isRunning.value
    ? []
    : [...(current?.heldOut === false ? ['not held out'] : []), ...(view.value?.changes ?? [])];
  const [headline, ...details] = (isRunning.value ? formatProgress() : formatCurrentScore()).split(' · ');
  const unbeatenBaseline = current?.score.unbeatenBaseline;
  const warning = unbeatenBaseline && `no better than the baseline (${unbeatenBaseline})`;
  const text = caveats.length > 0 ? caveats.join('; ') : (warning ?? details.join(' · '));
  // There is one second line, so that the toolbar keeps its height.
  return (
    <span
      class="readout"
      title={current && SCORE_HELP[view.value?.classes ? 'classification' : 'regression']}
    >
      <span class="clipped">{headline} </span>
      {caveats.length > 0 ? (
        <button class="link caveats clipped" title={text} onClick={() => showPage('Evaluate')}>
          {text}
        </button>
      ) : warning ? (
        <span class="notice warning clipped" title={text}>
          <Icon name="warning" /> {text}
        </span>
      ) : (
        <span class="muted clipped">{text}</span>
      )}
    </span>
  );
}

export function StatusBadge() {
  const { activity, isFinalizing } = controlState.value;
  const [badge, tooltip] = isRunning.value
    ? [isFinalizing ? 'scoring' : activity === 'paused' ? 'paused' : 'training', '']
    : STATUSES[editorContent.value?.problem ? 'invalid' : (view.value?.status ?? 'untrained')];
  return (
    <span
      class={`badge ${badge}`}
      title={(badge === 'stale' && formatChanges(view.value?.changes ?? [])) || tooltip}
      role="status"
    >
      {badge}
    </span>
  );
}
