// Creates the layers that one insertion adds, with settings that fit their position.

import type { LayerSpec } from '../document/schema';
import {
  DEFAULT_LAYER_KIND,
  expandsFeatures,
  getLayerType,
  hasConfigurableUnits,
  isAffineLayer,
  isElementwiseLayer,
  toExplicitKind,
  type LayerTypeName,
} from '../model/layers';
import { makeLabelsUnique } from '../model/remap-weights';
import { reindexMatrix, type ParameterValues } from '../model/weights';
import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import type { DraftLayer } from './draft';
import { createDraftLayer, DEFAULT_LAYER_UNITS } from './draft-layers';
import { ignoresNewInputs, readsGrid, type InsertionSite } from './insertion-site';

/** The limit on a dense layer that is made wide enough to copy its incoming values. */
const MAX_IDENTITY_LAYER_UNITS = 256;

/** The layers to insert. The next layer reads the last one. */
export interface Block {
  readonly layers: readonly DraftLayer[];
  /** The next layer, if its weights must change. */
  readonly nextLayer?: DraftLayer;
  readonly preservesOutputs: boolean;
}

/** Whether the next layer requires as many values as it has now, from a new layer with `spec`. */
const requiresSameWidth = ({ layers, index }: InsertionSite, spec: LayerSpec): boolean =>
  !ignoresNewInputs(layers, layers[index], readsGrid(spec));

function createSpec(
  site: InsertionSite,
  kind: LayerTypeName,
  keepsWidth = requiresSameWidth(site, { kind }),
): LayerSpec {
  const inputShape = readsGrid({ kind }) ? site.draft[site.index].spec.inputShape : undefined;
  const settings = getLayerType({ kind }).suggestSettings?.({ inputShape }, site.sources, keepsWidth);
  return { kind: toExplicitKind(kind), ...settings, inputShape };
}

/** Copies values of either sign through a ReLU layer, as x = relu(x) − relu(−x). */
function createSignedIdentityBlock(site: InsertionSite, matrix: ParameterValues): Block {
  const { draft, index, from, width } = site;
  const [nextLayer, units] = [draft[index], 2 * width];
  const getSign = (unit: number) => (unit < width ? 1 : -1);
  const layer = createDraftLayer(draft, { activation: 'relu' }, from, units);
  const values = new Float64Array(units * width);
  for (let unit = 0; unit < units; unit++) values[unit * width + (unit % width)] = getSign(unit);
  const previous = {
    rows: layer.neuronLabels,
    columns: nextLayer.previous.columns,
    weights: { weight: { rowCount: units, columnCount: width, values } },
  };
  const widened = reindexMatrix(
    matrix,
    [...nextLayer.neuronLabels.keys()],
    layer.neuronLabels.map((_, unit) => unit % width),
    () => 0,
  );
  const weight = {
    ...widened,
    values: widened.values.map((value, flatIndex) => getSign(flatIndex % units) * value + 0),
  };
  return {
    layers: [{ ...layer, previous }],
    nextLayer: {
      ...nextLayer,
      previous: {
        rows: nextLayer.previous.rows,
        columns: makeLabelsUnique(layer.neuronLabels),
        weights: { ...nextLayer.previous.weights, weight },
      },
    },
    preservesOutputs: true,
  };
}

/** Returns a layer that copies its incoming values, or undefined if `spec` cannot. */
function createIdentityBlock(site: InsertionSite, spec: LayerSpec): Block | undefined {
  const { draft, index, from, width, mayBeNegative } = site;
  const { canCopyInputs, defaultActivation } = getLayerType(spec);
  const isTooWide = (units: number) => hasConfigurableUnits(spec) && units > MAX_IDENTITY_LAYER_UNITS;
  if (!canCopyInputs || isTooWide(width)) return undefined;
  const matrix = isAffineLayer(draft[index].spec) ? draft[index].previous.weights.weight : undefined;
  if (mayBeNegative && matrix && isAffineLayer(spec) && !isTooWide(2 * width))
    return createSignedIdentityBlock(site, matrix);
  const activation = defaultActivation ? undefined : mayBeNegative ? 'linear' : 'relu';
  const layer = createDraftLayer(draft, { ...spec, activation }, from, width);
  return { layers: [{ ...layer, initialization: 'identity' }], preservesOutputs: true };
}

/** A new layer without weights takes its size and activation from the nearest dense layer. */
function createSingleLayerBlock(site: InsertionSite, kind: LayerTypeName): Block {
  const { layers, draft, index, from, width, isTrained } = site;
  const spec = createSpec(site, kind);
  const identityBlock = isTrained ? createIdentityBlock(site, spec) : undefined;
  if (identityBlock) return identityBlock;
  const denseLayers = layers.slice(0, -1).filter(isAffineLayer);
  const nearestLayer = denseLayers.findLast((layer) => layers.indexOf(layer) < index) ?? denseLayers.at(0);
  const keepsWidth = requiresSameWidth(site, spec);
  const layer = createDraftLayer(
    draft,
    { ...spec, activation: isAffineLayer(spec) ? (nearestLayer?.activation ?? 'tanh') : undefined },
    from,
    keepsWidth ? width : (nearestLayer?.units ?? DEFAULT_LAYER_UNITS),
  );
  return {
    layers: [layer],
    preservesOutputs: isElementwiseLayer(spec) || (expandsFeatures(spec) && !keepsWidth),
  };
}

/** Adds a new branch to its own source. The branch is silu because at 0, where it may start, relu has no gradient. */
function createResidualBlock(site: InsertionSite, kind: LayerTypeName): Block {
  const { draft, index, from, width, grid, isTrained } = site;
  if (from.length > 1)
    throw new InputError(
      'invalid-edit',
      `A residual connection needs one source, but ${quoteString(draft[index].name)} has ${from.length}.`,
    );
  const spec = createSpec(site, grid ? 'convolution' : DEFAULT_LAYER_KIND, true);
  const branch = createDraftLayer(draft, { ...spec, activation: 'silu' }, from, width, 'branch');
  return {
    layers: [
      { ...branch, initialization: isTrained ? 'zero' : undefined },
      createDraftLayer(draft, { kind }, [...from, branch.name], width),
    ],
    preservesOutputs: true,
  };
}

/** Two dense experts and their gate. Experts that start equal diverge, because the gate weights their gradients. */
function createMixtureBlock(site: InsertionSite, kind: LayerTypeName): Block {
  const block = createSingleLayerBlock(site, DEFAULT_LAYER_KIND);
  const [template] = block.layers;
  const layers: DraftLayer[] = [];
  while (layers.length < 2) {
    const { name, id } = createDraftLayer([...site.draft, ...layers], {}, [], 0, 'expert');
    layers.push({ ...template, name, id, spec: { ...template.spec, name } });
  }
  layers.push(createDraftLayer(site.draft, { activation: 'softmax' }, site.from, layers.length, 'gate'));
  const sourceNames = layers.map(({ name }) => name);
  return {
    ...block,
    layers: [...layers, createDraftLayer(site.draft, { kind, gated: true }, sourceNames, 0)],
  };
}

export function createBlock(site: InsertionSite, kind: LayerTypeName): Block {
  const { sumsSources, mixesSources } = getLayerType({ kind });
  if (sumsSources) return createResidualBlock(site, kind);
  return mixesSources ? createMixtureBlock(site, kind) : createSingleLayerBlock(site, kind);
}
