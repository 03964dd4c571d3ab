import { useComputed } from '@preact/signals';
import type { NetworkView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { createLossRows } from '../charts/csv-rows';
import { LossChart } from '../charts/loss-chart';
import { SaveChartButtons } from '../charts/save-buttons';
import { Icon, Slider } from '../controls';
import { BaselineHint } from '../controls/diagnostics';
import { LogScaleCheckbox, SPLIT_LABELS } from '../controls/selectors';
import { canTrain, controlState, isEditable, sendEdit } from '../state/host';
import { useQuery } from '../state/polling';
import { trainingProgress } from '../state/query-results';
import { isLogScale, selectedEpoch } from '../state/ui-state';

const MAX_HINTS = { full: 2, compact: 1 };

function Hints({ view, maxCount }: { view: NetworkView; maxCount: number }) {
  const hints = useQuery('trainingHints', undefined)?.result ?? [];
  if (hints.length === 0) return <BaselineHint view={view} />;
  return hints.slice(0, maxCount).map(({ code, message, quickFix }) => (
    <p key={message} class="notice hint" data-code={code}>
      <Icon name="lightbulb" /> {message}{' '}
      {isEditable.value && (
        <button class="link" onClick={() => sendEdit(quickFix.command)}>
          {quickFix.title}
        </button>
      )}
    </p>
  ));
}

/** A keyboard-accessible slider for `selectedEpoch`. Its maximum selects the current weights. */
function Timeline() {
  const snapshots = useComputed(() => trainingProgress.value?.snapshotEpochs.join() ?? '')
    .value.split(',')
    .filter(Boolean)
    .map(Number);
  const snapshotIndex =
    selectedEpoch.value === undefined ? snapshots.length : snapshots.indexOf(selectedEpoch.value);
  return snapshots.length === 0 ? null : (
    <label class="timeline muted" title="Or drag along the curve">
      timeline
      <Slider
        label="timeline"
        min={0}
        max={snapshots.length}
        value={snapshotIndex}
        aria-valuetext={
          selectedEpoch.value === undefined ? 'current weights' : `epoch ${selectedEpoch.value}`
        }
        onInput={(index) => (selectedEpoch.value = snapshots.at(index))}
      />
    </label>
  );
}

function getEmptyStateText({ status }: NetworkView): string {
  if (!canTrain.value) return 'There is no loss curve, since the algorithm cannot train these layers.';
  return status === 'untrained'
    ? 'Press Train to plot the loss.'
    : 'Press Train to continue from these weights and plot the loss.';
}

export function LossPanel({ view, isCompact = false }: { view: NetworkView; isCompact?: boolean }) {
  const loss = useComputed(() => trainingProgress.value?.lossName).value;
  const hasValidation = useComputed(() => trainingProgress.value?.validation !== undefined).value;
  const hasBestEpoch = useComputed(() => trainingProgress.value?.bestEpoch !== undefined).value;
  const validationLabel = useComputed(() => trainingProgress.value?.validationLabel).value;
  const outcome = useComputed(() => controlState.value.outcome?.message).value;
  const metric = useQuery('metricCurve', undefined, loss !== undefined && !isCompact)?.result;
  const message = outcome && (
    <p class={controlState.peek().outcome?.severity === 'error' ? 'outcome failed' : 'outcome'}>{outcome}</p>
  );
  if (loss === undefined) return <div class="empty muted">{message ?? getEmptyStateText(view)}</div>;
  return (
    <div class="loss-panel">
      <div class="panel-bar">
        <span class="key training">training</span>
        {hasValidation && <span class="key validation">{validationLabel}</span>}
        {hasBestEpoch && <span class="key best">best epoch</span>}
        {metric && (
          <span class="key metric">
            {metric.name} on {formatCount(metric.rowCount)} {SPLIT_LABELS[metric.split]} rows
          </span>
        )}
        <span class="spacer" />
        {!isCompact && <Timeline />}
        <LogScaleCheckbox />
        <SaveChartButtons
          title="Loss"
          containerSelector=".loss-panel"
          contentSelector=".key, .chart"
          getRows={() => (trainingProgress.value ? createLossRows(trainingProgress.value, metric) : [])}
        />
      </div>
      <LossChart isLogarithmic={isLogScale.value} loss={loss} metric={metric} />
      <div class="run-notes">
        {message}
        <Hints view={view} maxCount={MAX_HINTS[isCompact ? 'compact' : 'full']} />
      </div>
    </div>
  );
}
