// Request handlers for evaluation and prediction.

import { createExternalTableParser } from '../../evaluation/external-table';
import type { Diagnostic } from '../../util/diagnostics';
import { RunError } from '../../util/errors';
import { buildPredictionsView } from '../predictions-view';
import { openEvaluationTable, type EvaluationTable } from '../scored-model';
import type { WorkerSession } from '../worker-session';

interface TableParams {
  readonly text: string;
  /** Defaults to the document's own table. */
  readonly table?: EvaluationTable;
}

export const evaluationHandlers = {
  /** Throws if the network has no weights, or if `table` cannot be read. The scores are a query. */
  async checkEvaluationTable(session: WorkerSession, { text, table }: Required<TableParams>) {
    const { model } = await session.loadTrainedModel(text);
    const context = session.createLoadContext();
    await createExternalTableParser(await openEvaluationTable(table, context), model, context);
  },

  async predict(session: WorkerSession, { text, table }: TableParams) {
    const model = await session.loadTrainedModel(text);
    const diagnostics: Diagnostic[] = [];
    session.latestPredictions = await model.computePredictions(table?.file, {
      sheet: table?.sheet,
      threads: session.threads.count,
      onNotice: ({ code, level, text }) => diagnostics.push({ code, severity: level, message: text }),
    });
    return buildPredictionsView(session.latestPredictions, diagnostics);
  },

  /** Returns all rows of the latest predictions. */
  getPredictionsCsv({ latestPredictions }: WorkerSession) {
    if (!latestPredictions)
      throw new RunError('no-result', 'The predictions are no longer in memory. Run Predict again.');
    return new Blob(Array.from(latestPredictions.toCsvChunks(), (chunk) => Buffer.from(chunk))).arrayBuffer();
  },
};
