import type { ModelSession } from '../training/model-session';
import { WeightTimeline, type WeightSnapshot } from '../training/timeline';
import type { TrainingRun } from '../training/train';
import { ModelView } from './model-view';
import { createOutOfFoldRows } from './out-of-fold-rows';
import type { TrackedRun } from './queries/context';

/** Weights of a run that a view displays in place of the document's. */
export interface RunWeights {
  readonly trackedRun: RunTracker['current'];
  readonly snapshot: WeightSnapshot;
}

/** Records the weight snapshots of a run. The timeline restarts when the run changes its layers. */
export class RunTracker {
  current: TrackedRun & { readonly session: ModelSession; isActive: boolean };

  /** Call before the run's first step. */
  constructor(
    private readonly run: TrainingRun,
    private readonly onLayersChanged?: () => void,
  ) {
    this.current = this.createTrackedRun();
    run.loop.onEpoch = (epoch) => {
      this.restartIfLayersChanged();
      return this.current.timeline.record(epoch);
    };
  }

  /** Call after the last step, before the run restores its best weights. */
  recordLastEpoch(): void {
    const { epoch } = this.run.loop;
    if (epoch > 0) this.current.timeline.addSnapshot(epoch);
  }

  /** Call after the run has restored its best weights. Those of an ensemble belong to no single epoch. */
  recordBestEpoch(): void {
    this.restartIfLayersChanged();
    if (this.run.settings.ensemble === 1) this.current.timeline.addSnapshot(this.run.loop.bestEpoch);
  }

  /** Call when the run has ended, with or without a result. */
  deactivate(): void {
    this.current.isActive = false;
  }

  private createTrackedRun(): RunTracker['current'] {
    const { run } = this;
    const { network, heldOutFolds } = run;
    return {
      run,
      session: run.session,
      timeline: new WeightTimeline(run.loop, run.loop.epoch),
      modelView: new ModelView(
        network,
        network.dataset,
        heldOutFolds && createOutOfFoldRows(network.dataset, heldOutFolds),
      ),
      isActive: true,
    };
  }

  private restartIfLayersChanged(): void {
    if (this.current.session === this.run.session) return;
    this.current = this.createTrackedRun();
    this.onLayersChanged?.();
  }
}
