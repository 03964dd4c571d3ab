import { SCORE_NAMES, type FoldScores } from './study';

/** Applies `statistic` to each score, over the folds in which that score is defined. */
export function aggregateFoldScores(
  folds: readonly FoldScores[],
  statistic: (values: number[]) => number,
): FoldScores {
  return Object.fromEntries(
    SCORE_NAMES.flatMap((name) => {
      const values = folds.flatMap((scores) => scores[name] ?? []);
      return values.length > 0 ? [[name, statistic(values)]] : [];
    }),
  );
}
