// Successive halving: all trials train briefly, and the best quarter is promoted to each following rung.

import { resolveArchitecture } from '../model/architecture';
import { isFeatureTransform } from '../model/layers';
import type { ModelWithDataset } from '../model/model';
import { getSpecsWithoutWeights } from '../model/strip-weights';
import { countParameters } from '../model/weights';
import { InputError } from '../util/errors';
import { computeMean, computeSampleStdDev } from '../util/statistics';
import { aggregateFoldScores } from './fold-statistics';
import { isScoredTrial, rankTrials, selectBestTrials, type Trial } from './leaderboard';
import type { SearchSpace, TrialCandidate } from './search-space';
import type { JobResult, JobSuccess, TrialExecutor, TrialJob } from './study';

const PROMOTION_FRACTION = 1 / 4;
const SHORT_RUN_FRACTION = 1 / 4;
/** Cost of the first rung as a fraction of the second rung's, per trial. */
const SCREENING_FRACTION = 0.4;

interface Rung {
  readonly foldCount: number;
  /** Fraction of the epochs of a full run. */
  readonly epochFraction: number;
}

/**
 * Very short runs favour fast initial convergence, so the first rung reduces the fold count where possible,
 * not the epoch count.
 */
function createRungs(foldCount: number): Rung[] {
  const screeningRung =
    foldCount > 1
      ? { foldCount: Math.round(SCREENING_FRACTION * foldCount), epochFraction: SHORT_RUN_FRACTION }
      : { foldCount, epochFraction: SCREENING_FRACTION * SHORT_RUN_FRACTION };
  return [screeningRung, { foldCount, epochFraction: SHORT_RUN_FRACTION }, { foldCount, epochFraction: 1 }];
}

const countPromotedTrials = (trialCount: number, rungIndex: number): number =>
  Math.ceil(trialCount * PROMOTION_FRACTION ** rungIndex);

export class SuccessiveHalving {
  /** Indexed by `trial.number - 1`. */
  readonly trials: Trial[] = [];
  /** One unit is a full-length run on one fold. */
  completedWork = 0;
  private readonly rungs: Rung[];
  private readonly resultCache = new Map<string, Promise<JobResult>>();

  constructor(
    private readonly model: ModelWithDataset,
    private readonly foldCount: number,
    private readonly space: SearchSpace,
    private readonly executor: TrialExecutor,
  ) {
    this.rungs = createRungs(foldCount);
  }

  /** Creates and evaluates `trialCount` new trials. */
  async runRound(trialCount: number): Promise<void> {
    const addTrial = (candidate: TrialCandidate) =>
      this.trials.push({
        number: this.trials.length + 1,
        ...candidate,
        ...this.measureCandidate(candidate),
      }) - 1;
    const referenceIndices =
      this.trials.length === 0 ? this.space.referenceCandidates.slice(0, trialCount).map(addTrial) : [];
    const sampledIndices = this.space.sampleCandidates(trialCount - referenceIndices.length).map(addTrial);
    await Promise.all([
      ...referenceIndices.map(async (index) => {
        await this.runTrial(index, { foldCount: this.foldCount, epochFraction: 1 });
        this.finishTrial(index, 'complete');
      }),
      this.runRungs(sampledIndices),
    ]);
  }

  /** Estimates how much rounds of `roundSizes` add to `completedWork`. */
  estimateWork(roundSizes: readonly number[]): number {
    const referenceCount = Math.min(roundSizes[0], this.space.referenceCandidates.length);
    const workPerRung = roundSizes.flatMap((size, roundIndex) =>
      this.rungs.map(
        ({ foldCount, epochFraction }, rungIndex) =>
          countPromotedTrials(size - (roundIndex ? 0 : referenceCount), rungIndex) *
          foldCount *
          epochFraction,
      ),
    );
    return workPerRung.reduce((sum, work) => sum + work, referenceCount * this.foldCount);
  }

  private async runRungs(trialIndices: number[]): Promise<void> {
    for (const [rungIndex, rung] of this.rungs.entries()) {
      const activeTrials = trialIndices
        .map((index) => this.trials[index])
        .filter(({ status }) => status === 'running');
      // Also promote the smallest network within tolerance, or only large networks would reach the last rung.
      const promotedTrials = new Set([
        ...rankTrials(activeTrials).slice(0, countPromotedTrials(trialIndices.length, rungIndex)),
        selectBestTrials(activeTrials)?.smallest,
      ]);
      const epochs = this.space.epochs && Math.ceil(rung.epochFraction * this.space.epochs);
      await Promise.all(
        activeTrials.map(async (trial) => {
          if (promotedTrials.has(trial)) await this.runTrial(trial.number - 1, rung, epochs);
          else this.finishTrial(trial.number - 1, 'pruned');
        }),
      );
    }
    for (const index of trialIndices) this.finishTrial(index, 'complete');
  }

  private measureCandidate({
    layers,
    training: { ensemble = 1 } = {},
  }: TrialCandidate): Pick<Trial, 'status' | 'hidden' | 'parameters' | 'failure'> {
    const { architecture: documentArchitecture, weights, problemSize } = this.model;
    try {
      const architecture = layers
        ? resolveArchitecture(layers, problemSize.inputCount, problemSize.outputs, problemSize)
        : documentArchitecture;
      const hidden = architecture.layers
        .slice(0, -1)
        .filter((layer) => !isFeatureTransform(layer))
        .map(({ units }) => units);
      return {
        status: 'running',
        hidden,
        parameters:
          ensemble * (layers ? architecture.parameterCount : countParameters(documentArchitecture, weights)),
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { status: 'failed', hidden: [], parameters: 0, failure: error.message };
    }
  }

  /** Reuses the result of an identical job from an earlier rung or another trial. */
  private runCachedJob(job: TrialJob, epochFraction: number): Promise<JobResult> {
    const key = JSON.stringify(job);
    const result = this.resultCache.get(key) ?? this.executor.executeJob(job);
    this.resultCache.set(key, result);
    return result.finally(() => (this.completedWork += epochFraction));
  }

  /**
   * Trains a trial from scratch on a rung's folds. Among its runs with the same fold count, the epoch count
   * with the lowest error is retained.
   */
  private async runTrial(index: number, { foldCount, epochFraction }: Rung, epochs?: number): Promise<void> {
    const trial = this.trials[index];
    const training = epochs === undefined ? trial.training : { ...trial.training, epochs };
    // To bound the cost, each fold trains one member of an ensemble.
    const config = {
      layers: trial.layers ?? getSpecsWithoutWeights(this.model),
      training: { ...training, ensemble: 1 },
    };
    const results = await Promise.all(
      Array.from({ length: foldCount }, (_, fold) => this.runCachedJob({ config, fold }, epochFraction)),
    );
    const failedResult = results.find((result) => 'failure' in result);
    if (failedResult) {
      // Clear the scores of shorter runs: the configuration is too unstable to train on all rows.
      const clearedScores = {
        folds: undefined,
        error: undefined,
        standardError: undefined,
        scores: undefined,
      };
      const status = failedResult.code === 'diverged' ? 'diverged' : 'failed';
      this.updateTrial(index, { ...clearedScores, training, status, failure: failedResult.failure });
      return;
    }
    const scoredResults = results as JobSuccess[];
    const errors = scoredResults.map(({ error }) => error);
    if (isScoredTrial(trial) && trial.folds === foldCount && trial.error <= computeMean(errors)) return;
    this.updateTrial(index, {
      training,
      folds: foldCount,
      error: computeMean(errors),
      standardError: computeSampleStdDev(errors) / Math.sqrt(foldCount),
      scores: aggregateFoldScores(
        scoredResults.map(({ scores }) => scores),
        computeMean,
      ),
    });
  }

  private finishTrial(index: number, status: Trial['status']): void {
    if (this.trials[index].status === 'running') this.updateTrial(index, { status });
  }

  private updateTrial(index: number, changes: Partial<Trial>): void {
    this.trials[index] = { ...this.trials[index], ...changes };
  }
}
