// Formats cross-validation and search results as text.

import { formatTextTable, pluralize } from '../util/text';
import type { CrossValidationResult } from './cross-validate';
import { selectBestTrials } from './leaderboard';
import type { SearchResult } from './search';
import { buildCrossValidationCells, buildTrialCells, describeSearch } from './table-cells';

const MAX_DISPLAYED_TRIALS = 10;

export function formatCrossValidation(result: Omit<CrossValidationResult, 'diagnostics'>): string {
  const rows = buildCrossValidationCells(result);
  const heading = `${pluralize(result.folds.length, 'fold')} scored ${pluralize(result.rows, 'row')}, each trained from scratch with its own encoding${result.members > 1 ? `, as an ensemble of ${result.members}` : ''}.`;
  return `${heading}\n\n${formatTextTable(rows)}\n`;
}

export function formatSearchResult(result: SearchResult): string {
  const { trials, errorName } = result;
  const { best, smallest } = selectBestTrials(trials) ?? {};
  const displayedTrials = trials.filter(
    (trial, rank) =>
      trial.folds === best?.folds && (rank < MAX_DISPLAYED_TRIALS || trial === best || trial === smallest),
  );
  const cells = displayedTrials.map((trial) => buildTrialCells(trial, errorName));
  const leaderboard = formatTextTable([
    [...Object.keys(cells[0]), ''],
    ...cells.map((row, index) => [
      ...Object.values(row),
      displayedTrials[index] === best ? 'best' : displayedTrials[index] === smallest ? 'smallest good' : '',
    ]),
  ]);
  return `${describeSearch(result)}\n\n${leaderboard}\n\n`;
}
