// Inserts a layer of any type, and connects it to its neighbors.

import { INPUT_LAYER } from '../model/architecture';
import {
  DEFAULT_LAYER_KIND,
  expandsFeatures,
  getLayerType,
  readsIndices,
  type LayerTypeName,
} from '../model/layers';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatCount } from '../util/format';
import { quoteString } from '../util/text';
import { listMergedSources } from './coupled-layers';
import { applyDraft, type DraftLayer, type EditableNetwork } from './draft';
import { createDraftLayer, replaceSources } from './draft-layers';
import { describeInsertionSite, readsGrid, type InsertionSite } from './insertion-site';
import { createBlock, type Block } from './layer-blocks';

/** The new layer goes before `layer`. The default `type` is dense. */
export interface LayerInsertion {
  readonly kind: 'insertLayer';
  readonly layer: string;
  readonly type?: LayerTypeName;
}

/** Returns the `inputShape` with which the next layer keeps its grid behind a layer of type `kind`. */
function getNextInputShape({ draft, index, grid }: InsertionSite, kind: LayerTypeName): number[] | undefined {
  const { spec } = draft[index];
  if (!readsGrid(spec) || readsGrid({ kind }) || expandsFeatures({ kind })) return undefined;
  const { sumsSources, preservesWidth } = getLayerType({ kind });
  const passesGrid = sumsSources ?? preservesWidth;
  return spec.inputShape ?? (grid && !passesGrid ? [grid.height, grid.width, grid.channels] : undefined);
}

/** An embedding layer replaces the input for every layer that reads it. */
function insertEmbedding({ draft, from }: InsertionSite, kind: LayerTypeName): DraftLayer[] {
  if (!from.includes(INPUT_LAYER))
    throw new InputError('invalid-edit', 'An embedding must be the first layer.');
  const layer = createDraftLayer(draft, { kind }, [INPUT_LAYER], 0);
  return [layer, ...replaceSources(draft, (source) => (source === INPUT_LAYER ? layer.name : source))];
}

function insertBlock(site: InsertionSite, kind: LayerTypeName, block: Block): DraftLayer[] {
  const { draft, index, from } = site;
  const { layers, nextLayer = draft[index] } = block;
  const { name } = layers[layers.length - 1];
  return draft.toSpliced(index, 1, ...layers, {
    ...nextLayer,
    spec: { ...nextLayer.spec, inputShape: getNextInputShape(site, kind) },
    from:
      listMergedSources(nextLayer).length > 0
        ? nextLayer.from.with(nextLayer.from.indexOf(from[0]), name)
        : [name],
  });
}

export function insertLayer(
  network: EditableNetwork,
  { layer: nextLayerName, type: kind = DEFAULT_LAYER_KIND }: LayerInsertion,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  const site = describeInsertionSite(network, nextLayerName);
  if (readsIndices({ kind }) && site.layers.some(readsIndices))
    throw new InputError('invalid-edit', 'The network already has an embedding.');
  if (readsIndices(site.layers[site.index]))
    throw new InputError('invalid-edit', 'The embedding must stay the first layer.');
  if (readsIndices({ kind })) return applyDraft(network, insertEmbedding(site, kind), diagnostics);

  const block = createBlock(site, kind);
  const warnings = new DiagnosticCollector();
  let edited: EditableNetwork;
  try {
    edited = applyDraft(network, insertBlock(site, kind, block), warnings);
  } catch (error) {
    throw shortenShapeError(error, site, block);
  }
  if (site.isTrained && !block.preservesOutputs && warnings.all.length === 0)
    warnings.warn('output-changed', 'All weights are kept, but the new layer changes the outputs.');
  diagnostics.addAll(warnings.all);
  return edited;
}

/** Replaces a shape error in an existing layer, whose advice is about the document's keys. */
function shortenShapeError(
  error: unknown,
  { draft, index, width }: InsertionSite,
  { layers }: Block,
): unknown {
  if (!(error instanceof InputError) || error.code === 'limit-exceeded') return error;
  const layerIndex = Number(error.path?.[1]) - layers.length;
  if (!(layerIndex >= index)) return error;
  return new InputError(
    error.code,
    `${quoteString(draft[layerIndex].name)} does not fit unless this position keeps its ${formatCount(width)} values.`,
  );
}
