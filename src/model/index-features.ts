// Which networks get a category with many values as one index, and not as one-hot features.

import type { NetworkDocument } from '../document/schema';
import { algorithms } from '../training/optimizers';
import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import { INPUT_LAYER, type Architecture } from './architecture';
import { readsIndices } from './layers';

/** Whether the network has, or by default gets, a layer that looks categories up by index. */
export const allowsIndexFeatures = ({
  layers,
  training,
}: Pick<NetworkDocument, 'layers' | 'training'>): boolean =>
  layers ? layers.some(readsIndices) : (algorithms[training?.algorithm ?? 'adam'].trainsTables ?? false);

/** Throws if a layer would read an index feature as a number. */
export function checkIndexFeatureReaders({ layers, indexInputs }: Architecture): void {
  const index = layers.findIndex((layer) => layer.from.includes(INPUT_LAYER) && !readsIndices(layer));
  if (index < 0 || indexInputs.length === 0) return;
  const embedding = layers.find(readsIndices);
  const advice = embedding
    ? `Make it read ${quoteString(embedding.name)} instead of "input", which passes the other inputs through.`
    : 'The weights were trained with an embedding layer: restore that layer, or train again to get one-hot inputs.';
  throw new InputError(
    'index-as-number',
    `Layer ${quoteString(layers[index].name)} would read the index of the category ${quoteString(indexInputs[0].column)} as a number. ${advice}`,
    ['layers', index],
  );
}
