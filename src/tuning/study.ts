// The data common to all folds and trials of a document. Plain data, so it can be sent to another thread or
// machine.

import type { SplitName, SplitRule } from '../data/split/split';
import type { SubsetValues } from '../data/subset';
import type { DataSpec } from '../document/data-schema';
import type { EncodingOptions } from '../document/encoding-schema';
import type { ClassTarget, NetworkDocument } from '../document/schema';
import type { InputTraits } from '../model/layers/layer-type';
import type { Weights } from '../model/weights';
import type { DiagnosticCode } from '../util/diagnostics';
import { METRIC_LABELS, type MetricName } from '../util/format';

export type StudyTable = Omit<SubsetValues, 'rows'>;

/** The fold is scored on its `test` rows. */
export type Fold = Record<SplitName, { readonly table: number; readonly rows: Int32Array }>;

export interface Study {
  /** The main table, followed by the table of `data.validation` if that is a file. */
  readonly tables: readonly StudyTable[];
  readonly folds: readonly Fold[];
  /** Divides a fold's training rows among the members of an ensemble. Its arrays index the main table. */
  readonly splitRule: SplitRule;
  /** The largest number of members that a job trains. */
  readonly memberCount: number;
  readonly encodingOptions: EncodingOptions;
  /** Common to all folds, so that they have the same output layer. Undefined for regression. */
  readonly classes?: ClassTarget;
  readonly positiveClass?: DataSpec['positiveClass'];
  /** The document's frozen weights and pruning masks, with the input features that they correspond to. */
  readonly inherited?: InputTraits & {
    readonly features: readonly string[];
    readonly weights: Weights;
  };
}

/** Layers without weights, and training settings. Both have the same defaults as in a document. */
export type TrialConfig = Pick<NetworkDocument, 'layers' | 'training'>;

export interface TrialJob {
  readonly config: TrialConfig;
  readonly fold: number;
  /** Whether the result includes `predictions`. */
  readonly includePredictions?: boolean;
}

export const SCORE_NAMES = ['loss', ...(Object.keys(METRIC_LABELS) as MetricName[])] as const;
export type FoldScores = Partial<Record<(typeof SCORE_NAMES)[number], number>>;

export const pickFoldScores = (metrics: FoldScores): FoldScores =>
  Object.fromEntries(
    SCORE_NAMES.flatMap((name) => (metrics[name] === undefined ? [] : [[name, metrics[name]]])),
  );

/** The labels of each target and the outputs in the targets' units, for a fold's test rows. */
export interface FoldPredictions {
  readonly labels: readonly Float64Array[];
  readonly outputs: Float64Array;
}

export interface JobSuccess {
  /** The ranking error. `getRankingErrorName` returns its name. */
  readonly error: number;
  readonly scores: FoldScores;
  /** Scores of always predicting the majority class or the mean. */
  readonly baseline: FoldScores;
  readonly predictions?: FoldPredictions;
}

interface JobFailure {
  /** The code and the message of the error that ended the job. */
  readonly code: DiagnosticCode;
  readonly failure: string;
}

export type JobResult = JobSuccess | JobFailure;

/** Executes a study's jobs, on local threads or on remote queue workers. */
export interface TrialExecutor {
  executeJob(job: TrialJob): Promise<JobResult>;
  /** Cancels the remaining jobs. Their promises never settle. */
  close(): Promise<void>;
}

export type TrialExecutorFactory = (study: Study) => Promise<TrialExecutor>;

/** Estimates the size of one job's encoded rows as float32, ignoring the expansion of categorical columns. */
export function estimateEncodedBytes({ tables: [{ inputs }], folds, memberCount }: Study): number {
  const maxRowCount = Math.max(
    ...folds.map((fold) => Object.values(fold).reduce((sum, subset) => sum + subset.rows.length, 0)),
  );
  // Each member of an ensemble has a further copy of the rows.
  return 4 * maxRowCount * inputs.length * (memberCount > 1 ? memberCount + 1 : 1);
}

/** The identifiers of the ranking errors, as in `--json`, and the score that is reported with each. */
export const SCORE_BY_RANKING_ERROR = {
  'Brier score': 'accuracy',
  RMSE: 'r2',
  MAE: 'r2',
  'relative RMSE': 'r2',
  'relative MAE': 'r2',
} as const;

export type RankingErrorName = keyof typeof SCORE_BY_RANKING_ERROR;
