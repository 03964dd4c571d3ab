// Keyboard navigation in the graph.

import {
  stepKernelCell,
  type ConnectionRef,
  type ElementRef,
  type NeuronRef,
} from '../../src/protocol/graph';
import { findLayerView, toElementRef } from '../state/selection';
import type { NetworkGeometry } from './paint-state';

const KEY_OFFSETS: Partial<Record<string, readonly [dx: number, dy: number]>> = {
  Left: [-1, 0],
  Right: [1, 0],
  Up: [0, -1],
  Down: [0, 1],
  PageUp: [0, -10],
  PageDown: [0, 10],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

const clampIndex = (value: number, count: number): number => Math.max(0, Math.min(count - 1, value));

/** Returns the neuron that is drawn `offset` positions after `neuron`, or the first or last of its layer. */
function stepNeuron(geometry: NetworkGeometry, { layer, unit }: NeuronRef, offset: number): NeuronRef {
  const layerIndex = geometry.getLayerIndex(layer);
  const rank = clampIndex(
    geometry.getRank(layerIndex, unit) + offset,
    geometry.view.layers[layerIndex].units,
  );
  return { layer, unit: geometry.getUnit(layerIndex, rank) };
}

/** Moves within the weight matrix as it is drawn: `dx` changes the source neuron, unless the heat map is transposed. */
function findAdjacentConnection(
  geometry: NetworkGeometry,
  connection: ConnectionRef,
  dx: number,
  dy: number,
): ElementRef {
  const { from, to } = connection;
  const link = geometry.view.links[geometry.getLinkIndex(connection)];
  const kernelCell = stepKernelCell(link, { sourceUnit: from.unit, targetUnit: to.unit }, dx, dy);
  if (kernelCell)
    return {
      kind: 'connection',
      from: { ...from, unit: kernelCell.sourceUnit },
      to: { ...to, unit: kernelCell.targetUnit },
    };
  const [sourceOffset, targetOffset] = link.isTransposed ? [dy, dx] : [dx, dy];
  const sources = findLayerView(geometry.view, to.layer)?.from ?? [];
  let source = stepNeuron(geometry, from, sourceOffset);
  const nextSource = sources[sources.indexOf(from.layer) + sourceOffset] as string | undefined;
  if (sourceOffset !== 0 && source.unit === from.unit && nextSource)
    source = stepNeuron(geometry, { layer: nextSource, unit: 0 }, -sourceOffset * Infinity);
  return { kind: 'connection', from: source, to: stepNeuron(geometry, to, targetOffset) };
}

/**
 * Returns the element to which `key` moves from `item`, or undefined if it is not a navigation key.
 * A layer is one position above its first neuron.
 */
export function findNavigationTarget(
  geometry: NetworkGeometry,
  item: ElementRef | undefined,
  key: string,
): ElementRef | undefined {
  const offset = KEY_OFFSETS[key];
  if (!offset) return undefined;
  const [dx, dy] = offset;
  const { layers } = geometry.view;
  if (!item) return toElementRef({ layer: layers[0].name });
  if (item.kind === 'connection') return findAdjacentConnection(geometry, item, dx, dy);
  const currentIndex = geometry.getLayerIndex(item.layer);
  const layerIndex = clampIndex(currentIndex + dx, layers.length);
  const { name, units } = layers[layerIndex];
  const rank = (item.kind === 'layer' ? -1 : geometry.getRank(currentIndex, item.unit)) + dy;
  return toElementRef({
    layer: name,
    unit: rank === -1 ? undefined : geometry.getUnit(layerIndex, clampIndex(rank, units)),
  });
}
