import type { TrainingSpec } from '../document/schema';

/** Training settings with all defaults applied. */
export type TrainingSettings = Required<Omit<TrainingSpec, 'classWeights' | 'embeddingPrior'>> &
  Pick<TrainingSpec, 'classWeights' | 'embeddingPrior'>;

export const DEFAULT_SEED = 1;

export type ScoringSettings = Pick<
  TrainingSettings,
  'loss' | 'labelSmoothing' | 'precision' | 'classWeights'
>;
