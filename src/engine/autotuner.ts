const KERNELS_PER_WINDOW = 256;
const WINDOWS_PER_ROUND = 100;
/**
 * Windows per round that use the non-preferred mode. Only the last is timed: the others warm up threads and
 * caches.
 */
const EXPLORATION_WINDOW_COUNT = 3;

/**
 * Times serial against parallel execution of small kernels and selects the faster. The choice depends on
 * cache topology and system load, so it is repeated every round. Both modes give identical results.
 */
export class ParallelismAutotuner {
  private prefersParallel = true;
  private kernelCount = 0;
  private windowIndex = 0;
  private windowStartMs = performance.now();
  private preferredMeanMs = 0;

  shouldRunInParallel(): boolean {
    if (++this.kernelCount === KERNELS_PER_WINDOW) this.advanceWindow();
    const isExploring = this.windowIndex >= WINDOWS_PER_ROUND - EXPLORATION_WINDOW_COUNT;
    return this.prefersParallel !== isExploring;
  }

  private advanceWindow(): void {
    const nowMs = performance.now();
    const elapsedMs = nowMs - this.windowStartMs;
    this.windowStartMs = nowMs;
    this.kernelCount = 0;
    this.windowIndex++;
    // An exponential moving average, so that one outlier does not switch the mode.
    if (this.windowIndex <= WINDOWS_PER_ROUND - EXPLORATION_WINDOW_COUNT)
      this.preferredMeanMs += (elapsedMs - this.preferredMeanMs) / 16;
    if (this.windowIndex < WINDOWS_PER_ROUND) return;
    if (elapsedMs < this.preferredMeanMs) this.prefersParallel = !this.prefersParallel;
    this.windowIndex = 0;
  }
}
