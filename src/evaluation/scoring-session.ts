import { getOutputSpec } from '../data/encoding/encode';
import type { Subset } from '../data/subset';
import type { ThreadConfig } from '../engine/runtime';
import { combineMembers } from '../model/ensemble';
import type { Model } from '../model/model';
import { getDocumentPrecision } from '../model/precision';
import { initializeMissingWeights } from '../model/weights';
import { createObjective, loadRows, type LoadedRows } from '../training/load-rows';
import { ModelSession } from '../training/model-session';
import { resolveLoss } from '../training/resolve-settings';
import type { ScoringSettings } from '../training/settings';
import { DiagnosticCollector } from '../util/diagnostics';

/** Compiles all members of `model` for inference and loads `subsets` into the engine. */
export async function createScoringSession(
  model: Model,
  subsets: readonly Subset[],
  diagnostics: DiagnosticCollector,
  threads?: ThreadConfig,
): Promise<{ session: ModelSession; rows: LoadedRows[]; settings: ScoringSettings }> {
  const network = combineMembers(model);
  const { document, architecture, encoding } = network;
  const spec = { ...document.training, ...document.fitted?.training };
  const hasTargets = subsets[0].targets.length > 0;
  const settings = {
    loss: hasTargets ? resolveLoss(spec, architecture, getOutputSpec(encoding)) : 'mse',
    precision: getDocumentPrecision(document),
    classWeights: hasTargets && document.fitted ? document.fitted.training.classWeights : undefined,
    labelSmoothing: 0,
  } as const;
  const weights = initializeMissingWeights(architecture, network.weights, 0);
  const session = await ModelSession.start(
    createObjective({ ...network, weights }, subsets, settings),
    weights,
    settings,
    [],
    threads,
  );
  return { session, rows: loadRows(session, encoding, subsets, settings, diagnostics), settings };
}
