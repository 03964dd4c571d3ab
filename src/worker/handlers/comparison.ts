// Request handlers that set the version with which the document is compared.

import { ComparisonBaseline } from '../../diff/comparison-baseline';
import { loadModelForDiff } from '../../diff/diff-models';
import { parseDocument } from '../../document/parse';
import { createDiskAccessor } from '../../model/disk-file-accessor';
import { DiagnosticCollector, type Diagnostic } from '../../util/diagnostics';
import { overlayCommittedWeights, type CommittedWeights } from '../committed-weights';
import type { WorkerSession } from '../worker-session';

interface BaselineParams {
  readonly name: string;
  readonly path: string;
  readonly baselineText: string;
  readonly committedWeights?: CommittedWeights;
}

export const comparisonHandlers = {
  /** Subsequent views include the differences from this version. */
  async setBaseline(
    { editor, location, fileAccessor }: WorkerSession,
    { name, path, baselineText, committedWeights }: BaselineParams,
  ) {
    const diskAccessor = createDiskAccessor(path, { allowedRoots: location.allowedRoots });
    const context = {
      fileAccessor: overlayCommittedWeights(diskAccessor, committedWeights),
      diagnostics: new DiagnosticCollector(),
    };
    const model = await loadModelForDiff(parseDocument(baselineText), context, fileAccessor);
    editor.baseline = new ComparisonBaseline(name, model);
  },

  /** Subsequent views include `error` instead of the differences. */
  setBaselineError({ editor }: WorkerSession, { name, error }: { name: string; error: Diagnostic }) {
    editor.baseline = new ComparisonBaseline(name, error);
  },

  clearBaseline({ editor }: WorkerSession) {
    editor.baseline = undefined;
  },
};
