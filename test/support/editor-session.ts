import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EditorSession } from '../../src/worker/editor-session';
import { createTempDirectory, createTestContext, ROOT, roundTripDocument, startRun } from './core';

export const PENGUINS_CSV = readFileSync(join(ROOT, 'examples/penguins.csv'), 'utf8');
export const penguinsDirectory = createTempDirectory({ 'penguins.csv': PENGUINS_CSV });

/** A test client for an `EditorSession`. */
export function createTestEditor(directory = penguinsDirectory) {
  const session = new EditorSession();
  let view;
  const showDocument = async (document) =>
    (view = (await session.loadView(roundTripDocument(document), createTestContext(directory))).view);
  return {
    session,
    showDocument,
    sendQuery: async (type, params?, queryOverrides = {}) =>
      (
        await session.handleQuery({
          type,
          params,
          revision: view.revision,
          ...queryOverrides,
        })
      ).result,
    async train(document, driveRun = async (run) => run.loop.advanceFor(Infinity)) {
      const run = await startRun(document, { directory });
      const tracker = session.trackRun(run);
      await driveRun(run);
      tracker.recordLastEpoch();
      const { changes } = await run.finish();
      tracker.recordBestEpoch();
      tracker.deactivate();
      const trainedDocument = roundTripDocument({ ...document, ...changes });
      await showDocument(trainedDocument);
      return trainedDocument;
    },
  };
}
