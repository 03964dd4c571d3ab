import type { TrainingLoop } from '../training/loop';

export interface ThrottleSettings {
  /** Minimum duration of the run, so that it can be watched. 0 disables throttling. */
  readonly seconds: number;
  readonly paused: boolean;
}

/** Computes the epoch limit of each time slice, to slow down, pause or single-step a run. */
export class TrainingThrottle {
  settings: ThrottleSettings = { seconds: 0, paused: false };
  /** Whether a run is currently limited by computation, not by the throttle. */
  isUnthrottled = false;
  private epochLimit = 0;
  private previousTime?: number;
  private pendingStepCount = 0;
  private stepTargetEpoch = 0;

  /** Call when a run is requested, so that steps requested while it loads apply to it. */
  reset(): void {
    this.epochLimit = this.pendingStepCount = this.stepTargetEpoch = 0;
    this.previousTime = undefined;
  }

  /** Allows a paused run one more epoch. */
  stepEpoch(): void {
    this.pendingStepCount++;
  }

  getEpochLimit(
    { epoch, maxEpochCount }: Pick<TrainingLoop, 'epoch' | 'maxEpochCount'>,
    now = performance.now(),
  ): number {
    const { seconds, paused } = this.settings;
    const elapsedSeconds = (now - (this.previousTime ?? now)) / 1000;
    this.previousTime = now;
    if (paused) {
      this.epochLimit = this.stepTargetEpoch = Math.max(this.stepTargetEpoch, epoch) + this.pendingStepCount;
      this.pendingStepCount = 0;
    } else if (seconds === 0) this.epochLimit = Infinity;
    else {
      const credit = (maxEpochCount * elapsedSeconds) / seconds;
      // Cap the unused credit, so that a run that lags the throttle cannot later exceed a slower setting.
      this.epochLimit = Math.min(this.epochLimit, epoch + 1 + credit) + credit;
    }
    return Math.floor(this.epochLimit);
  }
}
