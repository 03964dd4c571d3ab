// The layers that must keep equal widths, because their outputs are summed or averaged.

import { getLayerType, hasConfigurableUnits, preservesWidth } from '../model/layers';
import type { DraftLayer } from './draft';

/** Returns the sources that a layer combines neuron by neuron. Empty if it concatenates its sources. */
export function listMergedSources({ spec, from }: DraftLayer): readonly string[] {
  const { sumsSources, mixesSources } = getLayerType(spec);
  if (!sumsSources && !mixesSources) return [];
  return spec.gated ? from.slice(0, -1) : from;
}

const listEqualWidthSources = (layer: DraftLayer): readonly string[] =>
  preservesWidth(layer.spec) && layer.from.length === 1 ? layer.from : listMergedSources(layer);

/** Returns the layer at `index`, and the hidden layers whose neurons must be added and removed with its own. */
export function findCoupledLayers(draft: readonly DraftLayer[], index: number): DraftLayer[] {
  const groups = draft.map((layer) => [layer.name, ...listEqualWidthSources(layer)]);
  const names = new Set([draft[index].name]);
  for (const name of names)
    for (const member of groups.filter((group) => group.includes(name)).flat()) names.add(member);
  return draft.slice(0, -1).filter(({ name, spec }) => names.has(name) && hasConfigurableUnits(spec));
}
