import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { awaitUnlessAborted } from '../../../src/tuning/abort';

describe('awaitUnlessAborted', () => {
  const pendingPromise = new Promise(() => undefined);

  it('resolves to undefined if a signal aborts or is already aborted', async () => {
    const controller = new AbortController();
    const result = awaitUnlessAborted(pendingPromise, undefined, controller.signal);
    controller.abort();
    assert.equal(await result, undefined);
    assert.equal(await awaitUnlessAborted(pendingPromise, controller.signal), undefined);
  });

  it('removes its listeners on fulfilment, rejection and abort', async () => {
    const { signal } = new AbortController();
    assert.equal(await awaitUnlessAborted(Promise.resolve(1), signal), 1);
    await assert.rejects(awaitUnlessAborted(Promise.reject(new RangeError()), signal), RangeError);
    await awaitUnlessAborted(pendingPromise, signal, AbortSignal.abort());
    assert.deepEqual(getEventListeners(signal, 'abort'), []);
  });
});
