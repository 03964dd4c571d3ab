import { useEffect } from 'preact/hooks';
import {
  buildTrialCells,
  getTrialSettings,
  selectBestTrials,
  type SearchResult,
  type Trial,
} from '../../src/protocol/domain';
import { pluralize } from '../../src/util/text';
import { sendApplyTrial } from '../state/host';
import { createSettingColumns, ResultsTable, type Column } from './results-table';

const MAX_ROW_COUNT = 100;

export type CanApply = (trial: Trial) => boolean;

function formatTrialStatus({ status, folds }: Trial, { foldCount }: SearchResult): string {
  if (folds && folds < foldCount) return `on ${pluralize(folds, 'fold')}`;
  return status === 'complete' ? '' : status === 'pruned' ? 'stopped early' : status;
}

export function Leaderboard({
  searchResult,
  selected,
  canApply,
  onSelect,
}: {
  searchResult: SearchResult;
  selected?: number;
  canApply: CanApply;
  onSelect: (trialNumber: number) => void;
}) {
  useEffect(() => {
    document.querySelector('.results-table [aria-current="true"]')?.scrollIntoView({ block: 'nearest' });
  }, [selected]);

  const { best, smallest } = selectBestTrials(searchResult.trials) ?? {};
  const getBadge = (trial: Trial) => (trial === best ? 'best' : trial === smallest ? 'smallest good' : '');
  const trials = searchResult.trials
    .filter(({ status, error }) => status !== 'running' || error !== undefined)
    .filter((trial, rank) => rank < MAX_ROW_COUNT || getBadge(trial) || trial.number === selected);
  if (trials.length === 0) return <div class="empty muted">The first trials are training…</div>;

  const getCells = (trial: Trial) => buildTrialCells(trial, searchResult.errorName);
  const createNumberColumn = (heading: string): Column<Trial> => ({
    heading,
    isNumeric: true,
    renderCell: (trial) => getCells(trial)[heading],
  });
  const [, errorHeading, scoreHeading] = Object.keys(getCells(trials[0]));
  const renderStatus = (trial: Trial) => (
    <span class={getBadge(trial) ? 'trial-badge' : 'muted'}>
      {getBadge(trial) || formatTrialStatus(trial, searchResult)}
    </span>
  );
  return (
    <ResultsTable
      label="Leaderboard"
      rows={trials}
      rowHeader={{
        heading: 'trial',
        renderCell: (trial) => (
          <button aria-label={`Select trial ${trial.number}`}>{getCells(trial).trial}</button>
        ),
      }}
      groups={[
        { columns: [{ heading: 'status', renderCell: renderStatus }] },
        { title: 'scores', columns: [errorHeading, scoreHeading].map(createNumberColumn) },
        { columns: [createNumberColumn('parameters')] },
        createSettingColumns(trials, getTrialSettings),
      ]}
      renderActions={(trial) => (
        <button
          class="link"
          aria-label={`Apply trial ${trial.number}`}
          disabled={!canApply(trial)}
          onClick={() => sendApplyTrial(trial.number)}
        >
          Apply
        </button>
      )}
      getRowProps={(trial) => ({
        key: trial.number,
        class: trial.folds === trials[0].folds ? '' : 'muted',
        'aria-current': trial.number === selected,
        title: trial.failure,
        onClick: () => onSelect(trial.number),
      })}
    />
  );
}
