import type { RunListEntry } from '../../src/protocol/domain';
import type { ScoredSplit } from '../../src/protocol/queries';
import { formatCount, formatMetric, formatGroupedNumber, METRIC_LABELS } from '../../src/util/format';
import { formatSettingValue, type SettingTexts } from '../../src/util/setting-text';
import { getRunColorStyle, type CheckedRun } from '../charts/runs-chart';
import { Checkbox, IconButton } from '../controls';
import { SPLIT_LABELS } from '../controls/selectors';
import { isEditable, isRunning, notifyHost, sendRestoreRun } from '../state/host';
import { RUN_COLORS } from '../state/theme';
import { createSettingColumns, ResultsTable, type Column, type ColumnGroup } from './results-table';

/** The scores by which to choose between runs come first. */
const SPLIT_ORDER: readonly ScoredSplit[] = ['validation', 'outOfFold', 'test', 'train'];
/** For the settings whose keys are ambiguous as column headings. */
const SETTING_HEADINGS: Partial<Record<string, string>> = {
  epochs: 'epoch limit',
  loss: 'loss function',
  kind: 'layer types',
  'layer keys': 'layer settings',
  'data.file': 'table',
  'data.test': 'test split',
  'data.validation': 'validation split',
};

function formatTimestamp(time: number): string {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString([], { hour: 'numeric', minute: '2-digit' })
    : date.toLocaleDateString([], { month: 'short', day: 'numeric' });
}

/** A run summary stores lists and objects as JSON, which is truncated if it is long. */
function formatStoredSetting(key: string, text: string): string {
  try {
    return formatSettingValue(key, /^[[{]|^(true|false)$/.test(text) ? JSON.parse(text) : text);
  } catch {
    return text;
  }
}

function getRunSettings({ shape, parameters, settings }: RunListEntry): SettingTexts {
  const entries = Object.entries(settings).map(([key, text = '']): [string, string] => [
    SETTING_HEADINGS[key] ?? key,
    formatStoredSetting(key, text),
  ]);
  return { shape, parameters: formatCount(parameters), ensemble: '1', ...Object.fromEntries(entries) };
}

function createScoreColumns(runs: readonly RunListEntry[], split: ScoredSplit): ColumnGroup<RunListEntry> {
  const names = (['accuracy', 'rmse', 'loss'] as const).filter((name) =>
    runs.some(({ scores }) => scores[split]?.[name] !== undefined),
  );
  return {
    title: SPLIT_LABELS[split],
    columns: names.map((name) => ({
      heading: name === 'loss' ? name : METRIC_LABELS[name],
      isNumeric: true,
      renderCell({ scores, heldOut }) {
        const value = scores[split]?.[name];
        if (value === undefined) return <span class="muted">–</span>;
        if (name === 'loss') return formatGroupedNumber(value);
        return (
          <>
            {formatMetric(name, value)}
            {!heldOut && split !== 'train' && <div class="failed small">not held out</div>}
          </>
        );
      },
    })),
  };
}

const EPOCHS_COLUMN: Column<RunListEntry> = {
  heading: 'epochs',
  isNumeric: true,
  renderCell: ({ epochs, bestEpoch, wasStopped, settings }) => (
    <span title={settings.ensemble ? undefined : `Best epoch: ${formatCount(bestEpoch)}`}>
      {wasStopped && <span class="muted">stopped at </span>}
      {formatCount(epochs)}
    </span>
  ),
};

const TIME_COLUMN: Column<RunListEntry> = {
  heading: 'time',
  renderCell: ({ time }) => (
    <span class="muted" title={new Date(time).toLocaleString()}>
      {formatTimestamp(time)}
    </span>
  ),
};

function RunActions({ run: { id, number, canRestore } }: { run: RunListEntry }) {
  const createRestoreProps = (checkpointKind: 'first' | 'last') => ({
    label: canRestore
      ? `Restore run ${number} with its ${checkpointKind} weights`
      : `The weights of run ${number} were too large to save`,
    disabled: !canRestore || !isEditable.value || isRunning.value,
    onClick: () => sendRestoreRun({ id, number }, checkpointKind),
  });
  return (
    <>
      <IconButton icon="history" {...createRestoreProps('last')} />
      <IconButton icon="debug-reverse-continue" {...createRestoreProps('first')} />
      <IconButton
        icon="trash"
        label={`Delete run ${number}`}
        onClick={() => notifyHost('deleteRun', { id, number })}
      />
    </>
  );
}

export function RunsTable({
  runs,
  checkedRuns,
  showsTestScores,
  currentWeightsHash,
  onCheckedChange,
}: {
  runs: readonly RunListEntry[];
  checkedRuns: readonly CheckedRun[];
  showsTestScores: boolean;
  currentWeightsHash?: string;
  onCheckedChange: (id: string, isChecked: boolean) => void;
}) {
  const splits = SPLIT_ORDER.filter((split) => split !== 'test' || showsTestScores);
  const currentRun = runs.find(({ fingerprint }) => fingerprint.weights === currentWeightsHash);
  const getColorIndex = (run: RunListEntry) => checkedRuns.find((entry) => entry.run === run)?.colorIndex;
  const renderCheckbox = (run: RunListEntry) => (
    <Checkbox
      label={`Compare run ${run.number}`}
      checked={getColorIndex(run) !== undefined}
      disabled={getColorIndex(run) === undefined && checkedRuns.length === RUN_COLORS.length}
      onChange={(isChecked) => onCheckedChange(run.id, isChecked)}
    >
      <span class="visually-hidden">Compare run </span>
      {run.number}
    </Checkbox>
  );
  return (
    <ResultsTable
      label="Runs"
      rows={runs}
      rowHeader={{ heading: 'run', renderCell: renderCheckbox }}
      groups={[
        ...splits.map((split) => createScoreColumns(runs, split)),
        { columns: [EPOCHS_COLUMN] },
        createSettingColumns(runs, getRunSettings),
        { columns: [TIME_COLUMN] },
      ]}
      renderActions={(run) => <RunActions run={run} />}
      getRowProps={(run) => {
        const colorIndex = getColorIndex(run);
        return {
          key: run.id,
          'aria-current': run === currentRun,
          title: run === currentRun ? 'The document has this run’s weights' : undefined,
          style: colorIndex === undefined ? {} : getRunColorStyle(colorIndex),
        };
      }}
    />
  );
}
