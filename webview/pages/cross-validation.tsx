// Cross-validation on the Evaluate page. It scores the layers and settings, not the current weights.

import type { NetworkView } from '../../src/protocol/view-types';
import type { CrossValidationResult } from '../../src/protocol/domain';
import {
  formatCount,
  formatMetric,
  formatGroupedNumber,
  METRIC_LABELS,
  type MetricName,
} from '../../src/util/format';
import { Button, Dropdown, Icon } from '../controls';
import { StudyDiagnostics } from '../controls/diagnostics';
import { createPersistedSignal, notifyHost, studies } from '../state/host';

const FOLD_COUNTS = [3, 5, 10];
const DISPLAYED_METRICS: MetricName[] = ['accuracy', 'f1', 'auc', 'rmse', 'mae', 'r2'];

const foldCount = createPersistedSignal('folds', 5);

function formatScores({ mean, deviation }: CrossValidationResult): string {
  const scores = DISPLAYED_METRICS.flatMap((name) => {
    const [value, standardDeviation = 0] = [mean[name], deviation[name]];
    if (value === undefined) return [];
    const deviationText =
      name === 'accuracy' ? formatMetric(name, standardDeviation) : formatGroupedNumber(standardDeviation, 2);
    return `${METRIC_LABELS[name]} ${formatMetric(name, value)} ± ${deviationText}`;
  });
  return scores.join(' · ');
}

export function CrossValidationBar({ view }: { view: NetworkView }) {
  const { running, crossValidation: { result, error, fingerprints, completedFoldCount = 0 } = {} } =
    studies.value;
  const isOutdated = JSON.stringify(fingerprints) !== JSON.stringify(view.fingerprints);
  return (
    <div class="panel-bar cross-validation">
      {running === 'crossValidation' ? (
        <Button onClick={() => notifyHost('stopStudy')}>Stop</Button>
      ) : (
        <Button disabled={running !== undefined} onClick={() => notifyHost('crossValidate', foldCount.value)}>
          Cross-Validate
        </Button>
      )}
      <Dropdown
        label="Folds"
        value={String(foldCount.value)}
        options={FOLD_COUNTS.map((option) => [String(option), `${option} folds`] as const)}
        disabled={running === 'crossValidation'}
        onChange={(value) => (foldCount.value = Number(value))}
      />
      {running === 'crossValidation' && (
        <progress aria-label="Folds scored" value={completedFoldCount} max={foldCount.value} />
      )}
      {error && (
        <span class="notice error" role="alert">
          <Icon name="error" /> {error.message}
        </span>
      )}
      {result && <span class={isOutdated ? 'muted' : 'scores'}>{formatScores(result)}</span>}
      <span class="muted" role="status">
        {result
          ? isOutdated
            ? 'From before the last change.'
            : `Scores over ${result.folds.length} folds, ${formatCount(result.rows)} rows, ± the standard deviation between folds.`
          : !running && !error && 'Scores these layers and settings on every row, each held out in turn.'}
      </span>
      <StudyDiagnostics diagnostics={result?.diagnostics} view={view} />
    </div>
  );
}
