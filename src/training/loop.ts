import type { FloatArray } from '../engine/runtime';
import type { Weights } from '../model/weights';
import { RunError } from '../util/errors';
import { LossHistory } from './loss-history';
import type { EvaluationResult, ModelSession } from './model-session';
import { reduceLoss, type LabeledEvaluation } from './scoring';
import type { TrainingSettings } from './settings';

/** A finite loss counts as diverged at this multiple of max(1, the first loss). */
const DIVERGENCE_FACTOR = 1e12;

export type StopReason = 'epochs' | 'patience' | 'converged' | 'stopped';

/** For each member, its trainable parameters in engine layout. A single network has one member. */
export type MemberValues = readonly (readonly FloatArray[])[];

export interface TrainedNetwork {
  readonly members: readonly Weights[];
  /** Has all rows of the run, and predicts as `members` do together. */
  readonly session: ModelSession;
  /** Defined for an ensemble whose members have never trained on their folds. */
  readonly outOfFold?: LabeledEvaluation;
}

export function createDivergenceError(epoch: number, { learningRate }: TrainingSettings): RunError {
  const suggestedRate = Number((learningRate / 10).toPrecision(2));
  return new RunError(
    'diverged',
    `Training diverged in epoch ${epoch}: the loss grew without bound. Lower "training.learningRate" (try ${suggestedRate}), scale the inputs with "data.scale", or set "training.clipNorm".`,
  );
}

/** Runs the epochs of one training run in time slices, between which the caller can report, pause or stop. */
export abstract class TrainingLoop {
  readonly history = new LossHistory();
  /** The number of completed epochs. */
  epoch = 0;
  trainLoss = NaN;
  /** The last epoch's results on the validation rows or, for an ensemble, on the members' folds. */
  validationResult?: EvaluationResult;
  stopReason?: StopReason;
  /** The number of completed slices, each of which may have changed the weights. */
  sliceCount = 0;
  /** Returns the next epoch after which to call it. Also called after each epoch that changes the layers. */
  onEpoch?: (epoch: number) => number;
  protected nextCallbackEpoch = 0;
  protected epochLimit = Infinity;
  private lossLimit = Infinity;

  constructor(
    /** Has the weights of the first member. Replaced whenever the algorithm changes the layers. */
    public session: ModelSession,
    /** A new learning rate takes effect with the next epoch. */
    public settings: TrainingSettings,
    private readonly validationRowCount: number,
  ) {}

  abstract get bestEpoch(): number;

  /** For each member, its `ModelSession.sourceWeights`, of which frozen layers and buffers are always current. */
  abstract get sourceMembers(): readonly Weights[];

  /** The current weights. Training may overwrite the arrays, so copy them to keep them. */
  abstract get memberValues(): MemberValues;

  get maxEpochCount(): number {
    return this.settings.epochs * (this.settings.restarts + 1);
  }

  get validationLoss(): number {
    return reduceLoss(this.validationResult?.meanLoss ?? NaN, this.validationRowCount, this.settings);
  }

  /** Trains for about `durationMs`, or until `epochLimit` epochs are complete. */
  advanceFor(durationMs: number, epochLimit = Infinity): void {
    const deadline = performance.now() + durationMs;
    this.epochLimit = epochLimit;
    while (!this.stopReason && this.epoch < this.epochLimit && performance.now() < deadline)
      this.runSlice(deadline);
  }

  /** Makes a call of `advanceFor` that is in progress return after the current epoch. For use from `onEpoch`. */
  interrupt(): void {
    this.epochLimit = this.epoch;
  }

  /** Ends the run, and makes the best weights the current ones. */
  finish(): StopReason {
    this.restoreBestWeights();
    return (this.stopReason ??= 'stopped');
  }

  /** Returns `meanLoss`, or throws `createDivergenceError` if it is NaN or reaches `lossLimit`. */
  checkLoss(meanLoss: number, epoch = this.epoch + 1): number {
    if (meanLoss < this.lossLimit) return meanLoss;
    throw createDivergenceError(epoch, this.settings);
  }

  /** Replaces the current weights. Call after `finish`. */
  abstract restoreValues(memberValues: MemberValues): void;

  /**
   * Returns the model that the current weights make. Call after `finish`.
   * @param calibrate Whether to calibrate an ensemble's probabilities. Default: true.
   */
  abstract createTrainedNetwork(calibrate?: boolean): TrainedNetwork;

  /** Ends the run's threads. The other methods, except `advanceFor`, remain usable. */
  abstract dispose(): Promise<void>;

  /** @param deadline A time of `performance.now()`, by which the slice should end. */
  protected abstract runSlice(deadline: number): void;

  protected abstract restoreBestWeights(): void;

  /** Sets the divergence limit from the first non-zero `meanLoss`. */
  protected initializeLossLimit(meanLoss: number): void {
    if (this.lossLimit === Infinity && meanLoss !== 0)
      this.lossLimit = DIVERGENCE_FACTOR * Math.max(1, meanLoss);
  }

  protected completeEpoch(trainLoss: number): void {
    this.epoch++;
    this.trainLoss = trainLoss;
    this.history.record(this.epoch, trainLoss, this.validationResult ? this.validationLoss : NaN);
    if (this.epoch >= this.nextCallbackEpoch) this.nextCallbackEpoch = this.onEpoch?.(this.epoch) ?? Infinity;
  }
}
