/** Runs `steps`, a generator that yields for cooperative scheduling, to its end and returns its result. */
export function runToCompletion<T>(steps: Generator<unknown, T>): T {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}
