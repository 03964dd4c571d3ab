import type { FloatArray, WasmRuntime } from '../engine/runtime';
import { schedules } from '../ir/schedules';
import type { Weights } from '../model/weights';
import {
  createDivergenceError,
  TrainingLoop,
  type MemberValues,
  type StopReason,
  type TrainedNetwork,
} from './loop';
import type { ModelSession, RowRange } from './model-session';
import type { Optimizer } from './optimizer';
import { reduceLoss } from './scoring';
import type { TrainingSettings } from './settings';

/** About one millisecond of multiply-accumulates. */
const MACS_PER_SLICE = 1e7;

/** Trains a single network, or one member of an ensemble. */
export class NetworkLoop extends TrainingLoop {
  /** The runtime of the initial session, which owns the threads. */
  private readonly runtime: WasmRuntime;
  private bestCheckpoint?: { epoch: number; meanLoss: number; session: ModelSession; snapshot: FloatArray[] };
  /** The best epoch of the current attempt; initially the last epoch before that attempt. */
  private attemptBest = { epoch: 0, meanLoss: Infinity };
  private optimizer: Optimizer;
  private sliceMacCount = 0;
  private readonly slices = this.runAttempts();

  constructor(
    session: ModelSession,
    /** Attempt 0 is the first. Each restart uses new initial weights. */
    private readonly beginAttempt: (attemptIndex: number) => Optimizer,
    settings: TrainingSettings,
    private readonly rowRanges: { train: RowRange; validation: RowRange },
  ) {
    super(session, settings, rowRanges.validation.count);
    this.runtime = session.runtime;
    this.optimizer = beginAttempt(0);
  }

  get bestEpoch(): number {
    return this.bestCheckpoint?.epoch ?? this.epoch;
  }

  get sourceMembers(): readonly Weights[] {
    return [this.session.sourceWeights];
  }

  get memberValues(): MemberValues {
    return [this.session.trainableValues];
  }

  restoreValues([values]: MemberValues): void {
    this.session.restoreSnapshot(values);
  }

  createTrainedNetwork(): TrainedNetwork {
    return { members: [this.session.readWeights()], session: this.session };
  }

  dispose(): Promise<void> {
    return this.runtime.dispose();
  }

  protected runSlice(): void {
    this.slices.next();
    this.sliceCount++;
  }

  /**
   * Restores the epoch with the lowest validation loss or, without validation rows, the attempt with the lowest final
   * training loss.
   */
  protected restoreBestWeights(): void {
    this.optimizer.finalizeWeights?.();
    if (this.bestCheckpoint)
      (this.session = this.bestCheckpoint.session).restoreSnapshot(this.bestCheckpoint.snapshot);
    this.session.resetRowOrder();
  }

  private *runAttempts(): Generator<void, void> {
    const { settings, rowRanges } = this;
    for (let attemptIndex = 0; ; attemptIndex++) {
      const stopReason = yield* this.runAttempt();
      if (settings.restarts > 0 && rowRanges.validation.count === 0)
        this.updateBestCheckpoint(
          (yield* this.runInSlices(this.session.evaluateInChunks(rowRanges.train))).meanLoss,
          this.epoch,
        );
      if (attemptIndex === settings.restarts) {
        this.stopReason = stopReason;
        return;
      }
      if (this.epoch >= this.epochLimit) yield;
      this.attemptBest = { epoch: this.epoch, meanLoss: Infinity };
      this.optimizer = this.beginAttempt(attemptIndex + 1);
    }
  }

  private *runAttempt(): Generator<void, StopReason> {
    const { optimizer, settings, rowRanges } = this;
    const { getFactor } = schedules[settings.schedule];
    for (let attemptEpoch = 0; ;) {
      optimizer.beginEpoch(this.settings.learningRate * getFactor(attemptEpoch, settings.epochs));
      for (let isEpochComplete = false; !isEpochComplete;) {
        isEpochComplete = optimizer.step();
        this.sliceMacCount += optimizer.stepMacCount;
        this.initializeLossLimit(optimizer.getMeanLoss());
        if (this.sliceMacCount < MACS_PER_SLICE) continue;
        this.sliceMacCount = 0;
        this.checkLoss(optimizer.getMeanLoss());
        yield;
      }
      const trainLoss = reduceLoss(this.checkLoss(optimizer.getMeanLoss()), rowRanges.train.count, settings);
      const grownSession = optimizer.getGrownSession?.();
      if (grownSession) [this.session, this.nextCallbackEpoch] = [grownSession, 0];
      if (rowRanges.validation.count > 0) yield* this.validate();
      this.completeEpoch(trainLoss);
      if (optimizer.hasConverged?.()) {
        // If validation losses tie, prefer the converged epoch.
        if (this.bestCheckpoint && this.bestCheckpoint.meanLoss === this.validationResult?.meanLoss)
          this.saveBestCheckpoint(this.bestCheckpoint.meanLoss, this.epoch);
        return 'converged';
      }
      if (++attemptEpoch === settings.epochs) return 'epochs';
      if (
        this.validationResult &&
        settings.patience > 0 &&
        this.epoch - this.attemptBest.epoch >= settings.patience
      )
        return 'patience';
      if (this.epoch >= this.epochLimit) yield;
    }
  }

  private *runInSlices<T>(steps: Generator<number, T>): Generator<void, T> {
    for (;;) {
      const { done, value } = steps.next();
      if (done) return value;
      if ((this.sliceMacCount += value) < MACS_PER_SLICE) continue;
      this.sliceMacCount = 0;
      yield;
    }
  }

  private *validate(): Generator<void, void> {
    const { meanLoss } = (this.validationResult = yield* this.runInSlices(
      this.session.evaluateInChunks(this.rowRanges.validation),
    ));
    if (Number.isNaN(meanLoss)) throw createDivergenceError(this.epoch + 1, this.settings);
    if (meanLoss < this.attemptBest.meanLoss) this.attemptBest = { epoch: this.epoch + 1, meanLoss };
    this.updateBestCheckpoint(meanLoss, this.epoch + 1);
  }

  /** Saves the current weights if `meanLoss` is the lowest so far. */
  private updateBestCheckpoint(meanLoss: number, epoch: number): void {
    if (!this.bestCheckpoint || meanLoss < this.bestCheckpoint.meanLoss)
      this.saveBestCheckpoint(meanLoss, epoch);
  }

  private saveBestCheckpoint(meanLoss: number, epoch: number): void {
    const { bestCheckpoint, session } = this;
    this.bestCheckpoint = {
      epoch,
      meanLoss,
      session,
      snapshot: session.takeSnapshot(
        bestCheckpoint?.session === session ? bestCheckpoint.snapshot : undefined,
      ),
    };
  }
}
