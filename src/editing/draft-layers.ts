// Creates and resizes the layers of a draft.

import type { LayerSpec } from '../document/schema';
import { hasConfigurableUnits } from '../model/layers';
import { createNeuronLabels } from '../model/remap-weights';
import { InputError } from '../util/errors';
import { formatCount } from '../util/format';
import { checkLimit } from '../util/limits';
import { quoteString } from '../util/text';
import type { DraftLayer } from './draft';

export const DEFAULT_LAYER_UNITS = 8;

export const createUnitLabels = (id: string, units: number): string[] => createNeuronLabels(id, { units });

function findUnusedName(draft: readonly DraftLayer[], prefix: string): string {
  let suffix = 1;
  while (draft.some(({ name }) => name === `${prefix}${suffix}`)) suffix++;
  return `${prefix}${suffix}`;
}

export function createDraftLayer(
  draft: readonly DraftLayer[],
  spec: LayerSpec,
  from: readonly string[],
  units: number,
  namePrefix: string = spec.kind ?? 'hidden',
): DraftLayer {
  const name = findUnusedName(draft, namePrefix);
  return {
    spec: Object.assign({ name, units }, spec, { name, units }),
    name,
    id: name,
    from,
    neuronLabels: createUnitLabels(name, units),
    previous: { rows: [], columns: [], weights: {} },
  };
}

/** Validates a user-entered `units` before anything of that size is allocated. */
export function checkUnits(units: number, fanIn: number): void {
  if (!Number.isInteger(units) || units < 1)
    throw new InputError('invalid-edit', `The neuron count must be a positive integer, but is ${units}.`);
  checkLimit('parameters', units * fanIn, `The layer would have ${formatCount(units * fanIn)} weights`);
}

export function checkUnitsConfigurable({ name, spec }: DraftLayer): void {
  if (!hasConfigurableUnits(spec))
    throw new InputError(
      'invalid-edit',
      `The neuron count of ${quoteString(name)} is determined by its settings.`,
    );
}

export function resizeLayer(layer: DraftLayer, units: number): DraftLayer {
  checkUnitsConfigurable(layer);
  checkUnits(units, layer.previous.columns.length);
  return {
    ...layer,
    neuronLabels: [
      ...layer.neuronLabels,
      ...createUnitLabels(layer.id, units).slice(layer.neuronLabels.length),
    ].slice(0, units),
  };
}

/** Maps each layer's sources through `replace`. Removes duplicates unless the layer already had some. */
export const replaceSources = (
  draft: readonly DraftLayer[],
  replace: (source: string) => string | readonly string[],
): DraftLayer[] =>
  draft.map((layer) => {
    const from = layer.from.flatMap(replace);
    const hadDuplicates = new Set(layer.from).size < layer.from.length;
    return { ...layer, from: hadDuplicates ? from : [...new Set(from)] };
  });
