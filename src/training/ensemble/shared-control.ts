const EPOCH_LIMIT = 0;
const REPORT_COUNT = 1;

/** The shared memory through which the calling thread limits the member threads, and waits for them. */
export class SharedControl {
  private readonly counters: Int32Array;
  private readonly learningRates: Float64Array;

  constructor(readonly buffer = new SharedArrayBuffer(16)) {
    this.counters = new Int32Array(buffer, 0, 2);
    this.learningRates = new Float64Array(buffer, 8, 1);
  }

  get epochLimit(): number {
    return Atomics.load(this.counters, EPOCH_LIMIT);
  }

  get learningRate(): number {
    return this.learningRates[0];
  }

  get reportCount(): number {
    return Atomics.load(this.counters, REPORT_COUNT);
  }

  /** Lets the members train at `learningRate` until they have completed `epochLimit` epochs. */
  allowEpochs(epochLimit: number, learningRate: number): void {
    this.learningRates[0] = learningRate;
    if (Atomics.exchange(this.counters, EPOCH_LIMIT, epochLimit) !== epochLimit)
      Atomics.notify(this.counters, EPOCH_LIMIT);
  }

  waitForEpochLimit(previousLimit: number): void {
    Atomics.wait(this.counters, EPOCH_LIMIT, previousLimit);
  }

  notifyReport(): void {
    Atomics.add(this.counters, REPORT_COUNT, 1);
    Atomics.notify(this.counters, REPORT_COUNT);
  }

  waitForReport(previousCount: number, timeoutMs: number): void {
    Atomics.wait(this.counters, REPORT_COUNT, previousCount, timeoutMs);
  }
}
