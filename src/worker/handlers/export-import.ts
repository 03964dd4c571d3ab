// Request handlers for export and import. The converters are loaded on first use.

import type { ExportRequest } from '../../export';
import { renderNetworkSvg } from '../../export/figure';
import type { WorkerSession } from '../worker-session';

export const exportImportHandlers = {
  exportModel: async (session: WorkerSession, { text, format, path }: { text: string } & ExportRequest) =>
    (await session.loadTrainedModel(text)).export({ to: format, out: path }),

  renderFigure: async (session: WorkerSession, { text }: { text: string }) =>
    renderNetworkSvg((await session.loadTrainedModel(text)).model),

  async importModel(session: WorkerSession, { modelPath }: { modelPath: string }) {
    const { importModel } = await import('../../import');
    const context = session.createLoadContext();
    return { text: (await importModel(modelPath, context)).text, diagnostics: context.diagnostics.all };
  },
};
