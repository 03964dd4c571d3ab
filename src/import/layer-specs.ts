// Names the built layers, and lists them as a document does.

import type { LayerSpec } from '../document/schema';
import { INPUT_LAYER } from '../model/architecture';
import type { BuiltLayer, NetworkBuilder, NeuronRange } from './network-builder';

/** Returns the layers that `output` depends on, and their document specs. */
export function collectLayers(
  builder: NetworkBuilder,
  output: BuiltLayer,
): { layers: BuiltLayer[]; specs: LayerSpec[] } {
  const used = new Set<NeuronRange>([output]);
  for (const layer of builder.layers.toReversed())
    if (used.has(layer)) for (const source of layer.from) used.add(source);
  const layers = builder.layers.filter((layer) => used.has(layer));
  const getLayerName = (source: NeuronRange) => {
    const index = layers.findIndex((layer) => layer === source);
    return index < 0 ? INPUT_LAYER : source === output ? 'output' : `hidden${index + 1}`;
  };
  const specs = layers.map((layer, index) => {
    const isSequential =
      layer.from.length === 1 && layer.from[0] === (index ? layers[index - 1] : builder.input);
    return {
      name: getLayerName(layer),
      ...layer.spec,
      ...(!isSequential && { from: layer.from.map(getLayerName) }),
    };
  });
  return { layers, specs };
}
