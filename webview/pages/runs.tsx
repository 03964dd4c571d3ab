import { computed } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import type { NetworkView } from '../../src/protocol/view-types';
import { pluralize } from '../../src/util/text';
import { RunsChart, type CheckedRun } from '../charts/runs-chart';
import { Checkbox, Icon } from '../controls';
import {
  canTrain,
  createPersistedSignal,
  isEditable,
  refreshRunList,
  runList,
  runsRevision,
  sendEdit,
} from '../state/host';
import { RUN_COLORS } from '../state/theme';
import { RunsTable } from './runs-table';

const DEFAULT_CHECKED_RUN_COUNT = 2;
const DEFAULT_VALIDATION_FRACTION = 0.15;

/** Checkbox states set by the user, by run id. By default the newest runs are checked. */
const checkedOverrides = createPersistedSignal<Record<string, boolean | undefined>>('tickedRuns', {});
const showsTestScores = createPersistedSignal('showsTestScores', false);

/**
 * A run's colour index derives from its number. If an older checked run has it, the next free one is used.
 */
const checkedRuns = computed(() => {
  const { length } = RUN_COLORS;
  const runs = (runList.value?.runs ?? []).filter(
    ({ id }, index) => checkedOverrides.value[id] ?? index < DEFAULT_CHECKED_RUN_COUNT,
  );
  return runs.slice(0, length).reduceRight((olderRuns: CheckedRun[], run) => {
    let colorIndex = (run.number - 1) % length;
    while (olderRuns.some((entry) => entry.colorIndex === colorIndex)) colorIndex = (colorIndex + 1) % length;
    return [{ run, colorIndex }, ...olderRuns];
  }, []);
});

/** Warnings about comparing runs by their scores. */
function ComparisonWarnings({ view }: { view: NetworkView }) {
  const rowHashes = new Set(checkedRuns.value.map(({ run }) => run.fingerprint.rows));
  const addValidationSplit = () =>
    sendEdit({ kind: 'setSetting', path: ['data', 'validation'], value: DEFAULT_VALIDATION_FRACTION });
  return (
    <>
      {rowHashes.size > 1 && (
        <p class="notice hint warning">
          <Icon name="warning" /> The selected runs used different rows, so their scores are not comparable.
        </p>
      )}
      {showsTestScores.value && (
        <p class="notice hint warning">
          <Icon name="warning" /> Test rows are for the final score. Selecting a run by its test score biases
          that score.
        </p>
      )}
      {view.outOfFoldRowCount === 0 &&
        view.data?.rowCounts.validation === 0 &&
        view.data.rowCounts.test > 0 && (
          <p class="notice hint">
            <Icon name="lightbulb" /> Training scores do not measure generalization. To choose between runs,{' '}
            <button class="link" disabled={!isEditable.value} onClick={addValidationSplit}>
              hold out validation rows
            </button>{' '}
            and train from scratch.
          </p>
        )}
    </>
  );
}

export function RunsPage({ view }: { view: NetworkView }) {
  useEffect(() => {
    // Another window may have added runs while this one had no focus.
    const requestRuns = () => void refreshRunList();
    requestRuns();
    window.addEventListener('focus', requestRuns);
    return () => window.removeEventListener('focus', requestRuns);
  }, [runsRevision.value]);

  if (!runList.value) return null;
  const { runs, error } = runList.value;
  const saveError = error?.message;
  if (runs.length === 0)
    return (
      <div class={saveError ? 'empty failed' : 'empty muted'}>
        {saveError ??
          (canTrain.value
            ? 'No runs yet. Train, change a setting and train from scratch: each run is saved here, to compare and to restore.'
            : 'There are no runs, since the algorithm cannot train these layers.')}
      </div>
    );
  return (
    <div class="results-page">
      <div class="panel-bar">
        <h2>{pluralize(runs.length, 'run')}</h2>
        <span class="spacer" />
        {runs.some(({ scores }) => scores.test) && (
          <Checkbox
            label="show test scores"
            checked={showsTestScores.value}
            onChange={(isChecked) => (showsTestScores.value = isChecked)}
          >
            show test scores
          </Checkbox>
        )}
      </div>
      {saveError && (
        <p class="notice hint error" role="alert">
          <Icon name="error" /> {saveError}
        </p>
      )}
      <RunsTable
        runs={runs}
        checkedRuns={checkedRuns.value}
        showsTestScores={showsTestScores.value}
        currentWeightsHash={view.weightsFingerprint}
        onCheckedChange={(id, isChecked) =>
          (checkedOverrides.value = { ...checkedOverrides.value, [id]: isChecked })
        }
      />
      <ComparisonWarnings view={view} />
      <RunsChart checkedRuns={checkedRuns.value} />
    </div>
  );
}
