import type { Signal } from '@preact/signals';

/** Playback is slightly faster than the arrival rate, to catch up after a late batch. */
const PLAYBACK_INTERVAL_FACTOR = 0.95;

/** A jitter buffer: writes queued values to the `output` signal, at most one per animation frame. */
export class FrameBuffer<T> {
  private queue: T[] = [];
  private intervalMs = 0;
  private dueTime = 0;
  private animationFrameId = 0;

  constructor(private readonly output: Signal<T | undefined>) {}

  /**
   * Appends `values` to the queue, and drops frames that are more than one batch behind.
   * If `intervalMs` is 0, clears the queue and outputs the last value immediately.
   */
  enqueueFrames(values: readonly T[], intervalMs: number): void {
    cancelAnimationFrame(this.animationFrameId);
    this.queue = intervalMs > 0 ? [...this.queue.slice(-values.length), ...values] : [];
    this.intervalMs = PLAYBACK_INTERVAL_FACTOR * intervalMs;
    if (intervalMs > 0) this.scheduleFrame();
    else this.output.value = values.at(-1);
  }

  private scheduleFrame(): void {
    this.animationFrameId = requestAnimationFrame((timestamp) => {
      if (timestamp >= this.dueTime) {
        this.output.value = this.queue.shift();
        this.dueTime = Math.max(this.dueTime, timestamp - this.intervalMs) + this.intervalMs;
      }
      if (this.queue.length > 0) this.scheduleFrame();
    });
  }
}
