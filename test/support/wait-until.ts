import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls `getValue` until it returns a truthy value, and returns that value. Times out after 40 s. */
export async function waitUntil(getValue, description) {
  for (const deadline = Date.now() + 40_000; Date.now() < deadline; await sleep(40)) {
    const value = await getValue();
    if (value) return value;
  }
  assert.fail(`Timed out waiting for ${description}`);
}
