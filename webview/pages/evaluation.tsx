import { useSignal } from '@preact/signals';
import type { ScoredSplit, ScoresView } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { pluralize } from '../../src/util/text';
import { Banner } from '../banners/banner';
import { Button } from '../controls';
import { BaselineHint, DiagnosticList, StudyDiagnostics } from '../controls/diagnostics';
import { IndexSelector, SPLIT_LABELS, SplitSelector } from '../controls/selectors';
import { evaluation, isRunning, sendAction } from '../state/host';
import { useQuery } from '../state/polling';
import { selectedSplit } from '../state/ui-state';
import { CrossValidationBar } from './cross-validation';
import { EvaluationFigures } from './evaluation-figures';
import { HeadlineScores, SplitScoreTable, type ScoreColumn } from './score-tables';
import { StalenessNotice } from './staleness-notice';

const COLUMN_ORDER: readonly ScoredSplit[] = ['train', 'outOfFold', 'validation', 'test'];

const SPLIT_NOTES: Partial<Record<ScoredSplit, string>> = {
  train: 'Scores on training rows are optimistic.',
  outOfFold: 'Each is predicted by the one member that held it out.',
};

function TableButtons({ view }: { view: NetworkView }) {
  return (
    <div class="actions">
      {evaluation.value.table && <Button onClick={() => sendAction('evaluate')}>Own Table</Button>}
      <Button disabled={view.status === 'untrained'} onClick={() => sendAction('evaluateTable')}>
        Another Table…
      </Button>
    </div>
  );
}

function EvaluationReport({
  view,
  scores,
  table,
}: {
  view: NetworkView;
  scores: ScoresView;
  table: typeof evaluation.value.table;
}) {
  const { metrics, totalRowCounts, targets, notHeldOutReason, diagnostics } = scores;
  const selectedTarget = useSignal(0);
  const targetIndex = Math.min(selectedTarget.value, targets.length - 1);
  const target = targets[targetIndex];
  const requestedSplit = table ? 'test' : selectedSplit.value;
  const split = requestedSplit && metrics[requestedSplit] ? requestedSplit : scores.score.split;
  const splitMetrics = metrics[split];
  if (!splitMetrics) return null;

  const tableName = table && [table.file.split(/[\\/]/).at(-1), table.sheet].filter(Boolean).join(', ');
  const isTestWithheld = split !== 'test' && scores.score.split !== 'test';
  const columns = COLUMN_ORDER.filter((name) => metrics[name]).map((name): ScoreColumn => {
    const label = (name === 'test' ? tableName : undefined) ?? SPLIT_LABELS[name];
    return {
      split: name,
      label: notHeldOutReason && name !== 'train' ? `${label} (not held out)` : label,
      metrics: name === 'test' && isTestWithheld ? undefined : metrics[name],
    };
  });
  const totalRowCount = totalRowCounts[split] ?? 0;
  const rowsText =
    tableName && split === 'test'
      ? `${pluralize(totalRowCount, 'row')} of ${tableName}`
      : pluralize(totalRowCount, `${SPLIT_LABELS[split]} row`);
  const hasHeldOutRows = columns.some((column) => column.split !== 'train');
  return (
    <>
      <div class="evaluation-bar">
        <h1>{target.column}</h1>
        <span class="muted">
          on {splitMetrics.rows < totalRowCount && `${formatCount(splitMetrics.rows)} of `}
          {rowsText}. {view.status === 'untrained' && !isRunning.value ? 'Untrained.' : SPLIT_NOTES[split]}
        </span>
        <span class="spacer" />
        {targets.length > 1 && (
          <IndexSelector label="Target" names={targets.map(({ column }) => column)} index={selectedTarget} />
        )}
        {!table && (
          <SplitSelector view={view} displayedSplit={split} hasRows={(name) => metrics[name] !== undefined} />
        )}
        <TableButtons view={view} />
      </div>
      <StalenessNotice view={view} notHeldOutReason={hasHeldOutRows ? notHeldOutReason : undefined} />
      <HeadlineScores metrics={splitMetrics} target={target.column} />
      {!table && split === view.lastRun?.score.split && <BaselineHint view={view} />}
      <StudyDiagnostics diagnostics={diagnostics} view={view} />
      <SplitScoreTable columns={columns} displayedSplit={split} target={target.column} />
      {!table && <CrossValidationBar view={view} />}
      <EvaluationFigures
        key={`${split} ${target.column} ${tableName}`}
        params={{ split, table, targetIndex }}
        metrics={splitMetrics}
        target={target}
      />
      {view.diagnostics.length > 0 && (
        <details class="data-notices">
          <summary>{pluralize(view.diagnostics.length, 'notice')} about the data</summary>
          <DiagnosticList diagnostics={view.diagnostics} />
        </details>
      )}
    </>
  );
}

export function EvaluationPage({ view }: { view: NetworkView }) {
  const response = useQuery('scores', evaluation.value);
  if (!response) return <div class="empty muted">Scoring…</div>;
  const { scores, problem } = response.result ?? {};
  return (
    <div class="evaluation-page">
      {scores && <EvaluationReport view={view} scores={scores} table={response.query.params.table} />}
      {problem && (
        <>
          <Banner severity="warning" message={`The network cannot be scored: ${problem}`}>
            {!view.data && <Button onClick={() => sendAction('chooseData')}>Choose Table…</Button>}
            <TableButtons view={view} />
          </Banner>
          <StalenessNotice view={view} />
        </>
      )}
    </div>
  );
}
