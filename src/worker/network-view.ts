import { getClassTarget } from '../data/encoding/targets';
import type { TrainingSpec } from '../document/schema';
import { computeNeuronOrders } from '../graph/neuron-order';
import { canonicalizeLayers } from '../model/architecture';
import { hasPendingEncoding, listModelChanges } from '../model/changes';
import { findUpstreamLayers } from '../model/element-ref';
import { hasDataset, isImported, type Model, type ModelWithDataset } from '../model/model';
import { getModelStatus } from '../model/status';
import { countParameters, createWeightReader } from '../model/weights';
import type { NetworkView } from '../protocol/view-types';
import { resolveSearchBudget } from '../tuning/search';
import { DiagnosticCollector } from '../util/diagnostics';
import { computeShortHash } from '../util/hash';
import { quoteString } from '../util/text';
import { buildDatasetView } from './dataset-view';
import { buildDataFields, buildTrainingFields } from './document-fields';
import type { ModelView } from './model-view';
import { buildInputViews } from './queries/raw-inputs';
import { buildScoreView } from './score-view';

const MAX_INPUTS = 100;

/** `data` ignores the table's path, which a move changes, and `nonNegative`, which applying a trial can set. */
const computeFingerprints = ({
  document: { data, training },
  dataset,
  architecture,
}: ModelWithDataset): NetworkView['fingerprints'] => ({
  data: computeShortHash(
    dataset.mainFingerprint,
    JSON.stringify({ ...data, rows: undefined, file: undefined, nonNegative: undefined }),
  ),
  design: computeShortHash(JSON.stringify([canonicalizeLayers(architecture), training, data.nonNegative])),
});

/** @param modelView The model to draw: the document's or the active run's. */
export function buildNetworkView(
  model: Model,
  settings: TrainingSpec,
  modelView: ModelView,
  revision: number,
  diagnostics: DiagnosticCollector,
): NetworkView {
  const { document } = model;
  const { fitted } = document;
  const { status, changed } = getModelStatus(model);
  const { architecture, encoding, weights, members } = modelView.model;
  const connectedLayers = findUpstreamLayers(architecture.layers, architecture.output.name);
  for (const { name } of architecture.layers.filter((layer) => !connectedLayers.has(layer.name)))
    diagnostics.warn(
      'disconnected-layer',
      `Layer ${quoteString(name)} has no path to the output layer. Connect it to a later layer, or remove it.`,
    );
  return {
    revision,
    description: document.description,
    status,
    changes: listModelChanges(model, { status, changed }),
    hasPendingEncoding: hasPendingEncoding(model),
    canContinueHeldOut: model.heldOut ?? false,
    parameterCount: countParameters(architecture, weights),
    memberCount: members.length,
    outOfFoldRowCount: modelView.outOfFoldRows?.rows.length ?? 0,
    layers: modelView.graph.layers,
    links: modelView.graph.links,
    weightFrame: modelView.graph.buildWeightFrame(createWeightReader(weights)),
    neuronOrders:
      status === 'untrained' ? [] : computeNeuronOrders(modelView.graph, createWeightReader(weights)),
    fields: { data: buildDataFields(model), training: buildTrainingFields(model, settings) },
    inputs: buildInputViews(modelView).slice(0, MAX_INPUTS),
    inputCount: encoding.inputs.length,
    targets: encoding.targets.map(({ column }) => column),
    classes: getClassTarget(encoding)?.classes,
    lastRun:
      fitted && !isImported(fitted) && status !== 'untrained'
        ? {
            scores: fitted.scores,
            heldOut: fitted.heldOut,
            epochs: fitted.epochs,
            bestEpoch: fitted.bestEpoch,
            score: buildScoreView(fitted, model, status === 'trained'),
          }
        : undefined,
    weightsFingerprint: status === 'trained' ? fitted?.fingerprint.weights : undefined,
    data: hasDataset(model) ? buildDatasetView(model) : undefined,
    fingerprints: hasDataset(model) ? computeFingerprints(model) : undefined,
    budget: resolveSearchBudget(document.search),
    diagnostics: diagnostics.all,
  };
}
