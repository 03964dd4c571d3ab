import type { MemberValues, TrainingLoop } from './loop';

const BUDGET_BYTES = 64 * 2 ** 20;
const MAX_SNAPSHOTS = 256;
/** Each view of a document can display another epoch. */
const MAX_PINNED_SNAPSHOTS = 3;

export interface WeightSnapshot {
  /** 0 for the initial weights. */
  readonly epoch: number;
  readonly memberValues: MemberValues;
}

/** Weight snapshots of a run in fixed memory: at capacity, every other snapshot is dropped. */
export class WeightTimeline {
  snapshots: WeightSnapshot[] = [];
  private readonly capacity: number;
  private epochStride = 1;
  /** The most recently selected epochs, oldest first. Their snapshots are neither dropped nor replaced. */
  private pinnedEpochs: number[] = [];
  /** Buffers of dropped snapshots. Reallocating them would slow a wide network's run by several percent. */
  private freeBuffers: MemberValues[] = [];

  constructor(
    private readonly loop: Pick<TrainingLoop, 'memberValues'>,
    firstEpoch: number,
    budgetBytes = BUDGET_BYTES,
  ) {
    const snapshotBytes = loop.memberValues.flat().reduce((sum, { byteLength }) => sum + byteLength, 0);
    // Two slots are reserved for the last and the best epoch.
    this.capacity = Math.max(1, Math.min(MAX_SNAPSHOTS, Math.floor(budgetBytes / snapshotBytes) - 2));
    this.addSnapshot(firstEpoch);
  }

  /** Takes a snapshot if `epoch` is due, and returns the next epoch that is due. */
  record(epoch: number): number {
    const isDue = () => epoch % this.epochStride === 0;
    if (isDue() && this.snapshots.length >= this.capacity) {
      this.epochStride *= 2;
      const isRetained = (snapshot: WeightSnapshot) =>
        snapshot.epoch % this.epochStride === 0 || this.pinnedEpochs.includes(snapshot.epoch);
      this.freeBuffers = this.snapshots
        .filter((snapshot) => !isRetained(snapshot))
        .map(({ memberValues }) => memberValues);
      this.snapshots = this.snapshots.filter(isRetained);
    }
    if (isDue() && this.snapshots.length < this.capacity) this.snapshots.push(this.takeSnapshot(epoch));
    return epoch - (epoch % this.epochStride) + this.epochStride;
  }

  /** Stores the loop's current weights as the snapshot of `epoch`, regardless of `epochStride`. */
  addSnapshot(epoch: number): void {
    if (this.pinnedEpochs.includes(epoch)) return;
    this.snapshots = this.snapshots
      .filter((snapshot) => snapshot.epoch !== epoch)
      .concat(this.takeSnapshot(epoch))
      .sort((a, b) => a.epoch - b.epoch);
  }

  /** Returns the snapshot nearest to `epoch`, the earlier of two, and pins it. */
  selectNearest(epoch: number): WeightSnapshot {
    const snapshot = this.snapshots.reduce((best, next) =>
      Math.abs(next.epoch - epoch) < Math.abs(best.epoch - epoch) ? next : best,
    );
    const otherEpochs = this.pinnedEpochs.filter((pinnedEpoch) => pinnedEpoch !== snapshot.epoch);
    this.pinnedEpochs = [...otherEpochs, snapshot.epoch].slice(-MAX_PINNED_SNAPSHOTS);
    return snapshot;
  }

  /** Copies the loop's current weights, without adding them to `snapshots`. */
  takeSnapshot(epoch: number): WeightSnapshot {
    const { memberValues } = this.loop;
    const buffers = this.freeBuffers.pop();
    buffers?.forEach((member, memberIndex) =>
      member.forEach((buffer, index) => buffer.set(memberValues[memberIndex][index])),
    );
    return {
      epoch,
      memberValues: buffers ?? memberValues.map((member) => member.map((values) => values.slice())),
    };
  }
}
