// Initial weights with which a new layer leaves the outputs of a trained network unchanged.

import type { Layer } from '../model/architecture';
import { initializeParameter, type LayerWeights } from '../model/weights';

export type Initialization = 'identity' | 'zero';

/** Returns the index of the incoming value that `unit` copies in an identity layer, or −1 for an extra channel. */
export function findCopiedInput({ grid, units, fanIn }: Layer, unit: number): number {
  const channelCount = grid?.channels ?? units;
  const inputChannelCount = (fanIn * channelCount) / units;
  const channel = unit % channelCount;
  return channel < inputChannelCount ? Math.floor(unit / channelCount) * inputChannelCount + channel : -1;
}

/** Under `identity`, the extra channels have random weights, so that they differ from each other. */
export function initializeNewLayer(layer: Layer, initialization: Initialization, seed: number): LayerWeights {
  const weight = initializeParameter(layer, 'weight', seed);
  const { values, columnCount } = weight;
  if (initialization === 'zero') return { weight: { ...weight, values: values.fill(0) } };
  for (let unit = 0; unit < layer.weightRowCount; unit++) {
    const inputIndex = findCopiedInput(layer, unit);
    const element = inputIndex < 0 ? undefined : layer.getConnectionWeight(unit, inputIndex);
    if (typeof element !== 'object') continue;
    const rowOffset = element.row * columnCount;
    values.fill(0, rowOffset, rowOffset + columnCount)[rowOffset + element.column] = 1;
  }
  return { weight };
}
