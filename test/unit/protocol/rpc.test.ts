import assert from 'node:assert/strict';
import { createRpcChannel } from '../../../src/protocol/rpc';
import { InputError } from '../../../src/util/errors';

describe('createRpcChannel', () => {
  let ports;
  afterEach(() => ports.port1.close());

  function connect(methods, onError?) {
    ports = new MessageChannel();
    const getOptions = (port) => ({
      post: (message) => port.postMessage(message),
      subscribe: (listener) => port.on('message', listener),
    });
    createRpcChannel(methods, { ...getOptions(ports.port2), onError });
    return createRpcChannel({}, getOptions(ports.port1));
  }

  it('passes typed arrays', async () => {
    const { request } = connect({ negate: (values) => values.map((value) => -value) });
    assert.deepEqual(await request('negate', Int8Array.of(1, 2)), Int8Array.of(-1, -2));
  });

  it('delivers requests and notifications in order', async () => {
    const { request, notify } = connect({ push: Array.prototype.push.bind([]) });
    const firstLength = request('push', 'a');
    notify('push', 'b');
    assert.deepEqual(await Promise.all([firstLength, request('push', 'c')]), [1, 3]);
  });

  it('rejects with the remote diagnostic and stack, and passes the error to `onError`', async () => {
    const [error, failedMethods] = [new InputError('invalid-value', 'Too large.'), []];
    const { request, notify } = connect({ fail: () => Promise.reject(error) }, (_, method) =>
      failedMethods.push(method),
    );
    notify('fail');
    await assert.rejects(request('fail'), {
      diagnostic: { code: 'invalid-value', severity: 'error', message: 'Too large.' },
      stack: error.stack,
    });
    assert.deepEqual(failedMethods, ['fail', 'fail']);
  });

  it('rejects an unknown method, and a result that cannot be cloned', async () => {
    const { request } = connect({ getFunction: () => () => 0 });
    for (const method of ['unknown', 'getFunction'])
      await assert.rejects(request(method), { name: 'RequestError' });
  });

  it('rejects pending requests on close, and discards later notifications', async () => {
    const { request, notify, close } = connect({ hang: () => new Promise(() => undefined) });
    const [response, error] = [request('hang'), new Error('closed')];
    close(error);
    notify('hang');
    await assert.rejects(response, error);
  });
});
