import { useSignal } from '@preact/signals';
import type { SearchBudget } from '../../src/protocol/messages';
import type { NetworkView } from '../../src/protocol/view-types';
import { describeSearch, selectBestTrials, type SearchResult } from '../../src/protocol/domain';
import { pluralize } from '../../src/util/text';
import { TrialsChart } from '../charts/trials-chart';
import { Button, Dropdown, Icon } from '../controls';
import { StudyDiagnostics } from '../controls/diagnostics';
import {
  createPersistedSignal,
  isEditable,
  isRunning,
  notifyHost,
  sendApplyTrial,
  studies,
} from '../state/host';
import { Leaderboard, type CanApply } from './leaderboard';

const BUDGETS: SearchBudget[] = [
  ...[10, 30, 100, 300].map((trials) => ({ trials })),
  ...[10, 60, 300, 1800].map((seconds) => ({ seconds })),
];

const selectedBudget = createPersistedSignal<SearchBudget | undefined>('budget', undefined);

function describeBudget({ trials, seconds = Infinity }: SearchBudget): string {
  const time = seconds % 60 === 0 ? pluralize(seconds / 60, 'minute') : pluralize(seconds, 'second');
  return [trials && pluralize(trials, 'trial'), seconds < Infinity && time].filter(Boolean).join(' or ');
}

function SearchControls({ view }: { view: NetworkView }) {
  const { running } = studies.value;
  const budgets = new Map([...BUDGETS, view.budget].map((budget) => [describeBudget(budget), budget]));
  const budget = budgets.get(describeBudget(selectedBudget.value ?? view.budget)) ?? view.budget;
  return (
    <>
      {running === 'search' ? (
        <Button onClick={() => notifyHost('stopStudy')}>Stop</Button>
      ) : (
        <Button disabled={running !== undefined} onClick={() => notifyHost('runSearch', budget)}>
          Tune
        </Button>
      )}
      <Dropdown
        label="Budget"
        value={describeBudget(budget)}
        options={[...budgets.keys()].map((text) => [text, text] as const)}
        disabled={running === 'search'}
        onChange={(text) => (selectedBudget.value = budgets.get(text))}
      />
    </>
  );
}

function ApplyButtons({ searchResult, canApply }: { searchResult: SearchResult; canApply: CanApply }) {
  const { best, smallest } = selectBestTrials(searchResult.trials) ?? {};
  const buttons = [
    ['Apply Best', best],
    ['Apply Smallest Good', smallest === best ? undefined : smallest],
  ] as const;
  return buttons.map(
    ([label, trial]) =>
      trial && (
        <Button
          key={label}
          primary={trial === best}
          disabled={!canApply(trial)}
          onClick={() => sendApplyTrial(trial.number)}
        >
          {label}
        </Button>
      ),
  );
}

export function TunePage({ view }: { view: NetworkView }) {
  const selected = useSignal<number | undefined>(undefined);
  if (!view.fingerprints)
    return <div class="empty muted">Tuning needs the table. Choose it on the Data page.</div>;
  const { running, search: { result: searchResult, error, fingerprints } = {} } = studies.value;
  const selectTrial = (trialNumber: number) => (selected.value = trialNumber);
  const documentHasWeights =
    fingerprints?.design === view.fingerprints.design && ['trained', 'typed'].includes(view.status);
  const canApply: CanApply = ({ error, origin }) =>
    error !== undefined &&
    isEditable.value &&
    !isRunning.value &&
    !(origin === 'document' && documentHasWeights);
  const isOutdated = searchResult && fingerprints?.data !== view.fingerprints.data;
  return (
    <div class="results-page tune-page">
      <div class="panel-bar">
        <SearchControls view={view} />
        {running === 'search' && (
          <progress aria-label="Progress of the search" value={searchResult?.progress ?? 0} />
        )}
        <span class="spacer" />
        {searchResult && <ApplyButtons searchResult={searchResult} canApply={canApply} />}
      </div>
      <p class="muted search-summary" role="status">
        {running === 'search' ? 'Searching…' : searchResult && describeSearch(searchResult)}
      </p>
      {error && (
        <p class="notice hint error" role="alert">
          <Icon name="error" /> {error.message}
        </p>
      )}
      {isOutdated && (
        <p class="notice hint warning">
          <Icon name="warning" /> The data has changed since this search.
        </p>
      )}
      <StudyDiagnostics diagnostics={searchResult?.diagnostics} view={view} />
      {searchResult ? (
        <>
          <Leaderboard
            searchResult={searchResult}
            canApply={canApply}
            selected={selected.value}
            onSelect={selectTrial}
          />
          <TrialsChart searchResult={searchResult} selected={selected.value} onSelect={selectTrial} />
        </>
      ) : (
        <div class="empty muted">
          {running === 'search'
            ? 'The first trials are training…'
            : 'Tune tries other depths, widths, activations and training settings on every core, and ranks them without the test rows. The document is unchanged until you apply one.'}
        </div>
      )}
    </div>
  );
}
