import assert from 'node:assert/strict';
import { createDocument } from '../../../src/document/templates';
import { QueryExecutor } from '../../../src/worker/query-batch';
import { createTestEditor } from '../../support/editor-session';

describe('QueryExecutor', () => {
  const document = {
    ...createDocument('2-8-1'),
    training: { algorithm: 'adam', learningRate: 0.05, epochs: 1000 },
  };

  async function createExecutor() {
    const { session, showDocument } = createTestEditor();
    const { revision } = await showDocument(document);
    const errors = [];
    const executor = new QueryExecutor(session, { isUnthrottled: false }, (type, error) =>
      errors.push({ type, ...error }),
    );
    const executeBatch = (...queries) =>
      executor.executeBatch(queries.map((query) => ({ revision, ...query })));
    return { executeBatch, errors };
  }

  it('returns the error of a failed query on each poll, and reports it once with its stack', async () => {
    const { executeBatch, errors } = await createExecutor();
    for (let poll = 0; poll < 3; poll++) {
      const [failed, succeeded] = await executeBatch(
        { type: 'rowPrediction', params: null },
        { type: 'weightFrame' },
      );
      assert.deepEqual([failed.error.code, failed.result], ['internal-error', undefined]);
      assert.ok(succeeded.result && !succeeded.error);
    }
    assert.deepEqual(
      errors.map(({ type }) => type),
      ['rowPrediction'],
    );
    assert.match(errors[0].stack, /row-prediction\.ts/);
  });

  it('does not treat a query about a removed element as a failure', async () => {
    const { executeBatch, errors } = await createExecutor();
    const [removed, output] = ['removed', 'output'].map((layer) => ({ layer, unit: 0 }));
    const surface = { inputIndices: [0, 1], fixedInputs: { cells: [] }, targetIndex: 0 };
    const responses = await executeBatch(
      { type: 'elementDetails', params: { kind: 'layer', layer: 'removed' } },
      { type: 'elementDetails', params: { kind: 'neuron', layer: 'hidden1', unit: 8 } },
      { type: 'elementDetails', params: { kind: 'connection', from: output, to: removed } },
      { type: 'weightFrame', dragged: { element: { kind: 'neuron', ...removed }, value: 1 } },
      { type: 'responseSurface', params: { ...surface, gateLayer: 'removed' } },
      { type: 'responseSurface', params: { ...surface, inputIndices: [2] } },
    );
    assert.deepEqual([...errors, ...responses.filter(({ error }) => error)], []);
  });

  it('collects a batch of distinct frames while a run is unthrottled', async () => {
    const { session, train, showDocument, sendQuery } = createTestEditor();
    await train(document, async ({ loop }) => {
      const { revision } = await showDocument(document);
      const query = { type: 'weightFrame', revision, frameBatch: { count: 4, intervalMs: 0 } } as const;
      async function countDistinctFrames(lastEpoch) {
        const throttle = { isUnthrottled: true };
        const handleQuery = (frameQuery) => {
          loop.advanceFor(Infinity, loop.epoch + 1);
          throttle.isUnthrottled = loop.epoch < lastEpoch;
          return session.handleQuery(frameQuery);
        };
        const executor = new QueryExecutor(
          { handleQuery, isObsoleteQuery: () => false },
          throttle,
          assert.fail,
        );
        const [{ result, earlierResults }] = await executor.executeBatch([query]);
        assert.deepEqual(result, await sendQuery('weightFrame'));
        return new Set([...earlierResults, result].map((frame) => JSON.stringify(frame))).size;
      }
      assert.deepEqual([await countDistinctFrames(100), await countDistinctFrames(5)], [4, 2]);
    });
  });
});
