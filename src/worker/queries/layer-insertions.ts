// Tries inserting a layer of one type at each position, for the palette.

import { editNetwork } from '../../editing/edit-network';
import { readsGrid } from '../../editing/insertion-site';
import type { Layer } from '../../model/architecture';
import { replaceMembers } from '../../model/ensemble';
import { isFeatureTransform, type LayerTypeName } from '../../model/layers';
import { hasStoredLayerWeights, type Model } from '../../model/model';
import { hasWeightValues } from '../../model/weights';
import { DiagnosticCollector } from '../../util/diagnostics';
import { InputError } from '../../util/errors';
import { formatCount } from '../../util/format';
import type { QueryContext } from './context';

/** The result of inserting a layer before `nextLayer`: either `error`, or `name` and `shape`. */
export interface InsertionPreview {
  readonly nextLayer: string;
  readonly error?: string;
  /** The name of the new layer. */
  readonly name?: string;
  /** Its incoming and outgoing values, such as `8×8×1 → 8×8×8`. */
  readonly shape?: string;
  /** What happens to the trained weights. Undefined if there are none. */
  readonly effect?: { readonly message: string; readonly isWarning: boolean };
}

const formatShape = ({ units, grid }: Pick<Layer, 'units' | 'grid'>): string =>
  grid
    ? [...(grid.height > 1 ? [grid.height] : []), grid.width, grid.channels].join('×')
    : formatCount(units);

function previewInsertion(model: Model, type: LayerTypeName, nextLayer: string): InsertionPreview {
  const warnings = new DiagnosticCollector();
  try {
    const { layers } = editNetwork(
      model,
      [{ kind: 'insertLayer', layer: nextLayer, type }],
      warnings,
    ).architecture;
    const newLayers = layers.filter(
      ({ name }) => !model.architecture.layers.some((old) => old.name === name),
    );
    const [{ from, fanIn }, lastLayer] = [newLayers[0], newLayers[newLayers.length - 1]];
    const source = layers.find(({ name }) => from.length === 1 && name === from[0]) ?? { units: fanIn };
    const warning = warnings.all.map(({ message }) => message).join(' ');
    return {
      nextLayer,
      name: lastLayer.name,
      shape: `${formatShape(source)} → ${formatShape(lastLayer)}`,
      effect: hasWeightValues(model.weights)
        ? { message: warning || 'Outputs unchanged', isWarning: warning !== '' }
        : undefined,
    };
  } catch (error) {
    if (error instanceof InputError) return { nextLayer, error: error.message };
    throw error;
  }
}

/** `defaultIndex` is the position in `previews` to use if the user chooses none. */
export function previewLayerInsertions(
  { modelView: { model } }: QueryContext,
  { type }: { type: LayerTypeName },
): { previews: InsertionPreview[]; defaultIndex: number } {
  const {
    specs,
    architecture: { layers },
  } = model;
  // The displayed model has initial values for the weights that the document lacks. All members have equal shapes.
  const storedModel = replaceMembers(model, [
    model.weights.map((weights, index) => (hasStoredLayerWeights(specs[index]) ? weights : {})),
  ]);
  const previews = layers.map(({ name }) => previewInsertion(storedModel, type, name));
  const precedesDenseLayers = isFeatureTransform({ kind: type }) || readsGrid({ kind: type });
  const preferredIndex = precedesDenseLayers
    ? layers.findIndex((layer) => !isFeatureTransform(layer) && !readsGrid(layer))
    : layers.length - 1;
  const fittingIndex = previews.findLastIndex(({ error }, index) => !error && index <= preferredIndex);
  return { previews, defaultIndex: Math.max(0, fittingIndex) };
}
