// Ranks the trials of a search. Also imported by the webview.

import type { TrialCandidate } from './search-space';
import type { FoldScores } from './study';

/** Bounds of the one-standard-error tolerance, as fractions of the lowest error. */
const RELATIVE_TOLERANCE = { min: 0.02, max: 0.1 };

/** `mlp tune --json` prints these keys and values, so they must not be renamed. */
export interface Trial extends TrialCandidate {
  /** 1-based, in sampling order. */
  readonly number: number;
  /** `pruned`: not promoted to the next rung. `stopped`: still running when the search ended. */
  readonly status: 'running' | 'complete' | 'pruned' | 'stopped' | 'diverged' | 'failed';
  /** Unit count of each hidden layer. */
  readonly hidden: readonly number[];
  /** Of all members together. */
  readonly parameters: number;
  /** Number of folds behind the scores. Lower than the search's for a trial pruned after the first rung. */
  readonly folds?: number;
  /** Mean over `folds` for the best run, whose epoch count is in `training`. Undefined until a run ends. */
  readonly error?: number;
  readonly standardError?: number;
  readonly scores?: FoldScores;
  readonly failure?: string;
}

export type ScoredTrial = Trial & Required<Pick<Trial, 'folds' | 'error' | 'standardError' | 'scores'>>;

export const isScoredTrial = (trial: Trial): trial is ScoredTrial => trial.error !== undefined;

/**
 * Sorts by descending fold count, since errors on different folds are not comparable, then by ascending error
 * and parameter count.
 */
export function rankTrials<T extends Trial>(trials: readonly T[]): T[] {
  return trials.toSorted(
    (a, b) =>
      (b.folds ?? 0) - (a.folds ?? 0) ||
      (a.error ?? 0) - (b.error ?? 0) ||
      a.parameters - b.parameters ||
      a.number - b.number,
  );
}

/** Returns the highest error that counts as equivalent to this trial's (one-standard-error rule). */
export function computeErrorThreshold({ error, standardError }: ScoredTrial): number {
  return (
    error + Math.min(RELATIVE_TOLERANCE.max * error, Math.max(RELATIVE_TOLERANCE.min * error, standardError))
  );
}

export const SELECTION_CRITERIA = ['best', 'smallest', 'lowest'] as const;

/**
 * The minimum of many noisy errors is optimistically biased, so a document that has weights, or else a
 * reference trial, remains `best` while it is within tolerance. Returns undefined if no trial has a score.
 */
export function selectBestTrials(
  trials: readonly Trial[],
): Record<(typeof SELECTION_CRITERIA)[number], ScoredTrial> | undefined {
  const scored = rankTrials(trials.filter(isScoredTrial));
  const lowest = scored.at(0);
  if (!lowest) return undefined;
  const withinTolerance = scored.filter(
    ({ folds, error }) => folds === lowest.folds && error <= computeErrorThreshold(lowest),
  );
  return {
    best:
      withinTolerance.find(({ hasWeights }) => hasWeights) ??
      withinTolerance.find(({ origin }) => origin !== 'drawn') ??
      lowest,
    smallest: withinTolerance.reduce((smallest, trial) =>
      trial.parameters < smallest.parameters ? trial : smallest,
    ),
    lowest,
  };
}
