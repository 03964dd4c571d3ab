// References to layers, neurons and connections, used by edit commands and views.

import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import { getWeightOwnerIndex, INPUT_LAYER, type Architecture } from './architecture';
import type { MatrixIndex } from './layers/layer-type';

/** A layer, or one of its neurons if `unit` is defined. */
export interface Endpoint {
  readonly layer: string;
  readonly unit?: number;
}

export type NeuronRef = Required<Endpoint>;

export interface ConnectionRef {
  readonly from: NeuronRef;
  readonly to: NeuronRef;
}

export type ElementRef =
  | { readonly kind: 'layer'; readonly layer: string }
  | ({ readonly kind: 'neuron' } & NeuronRef)
  | ({ readonly kind: 'connection' } & ConnectionRef);

interface LayerNode {
  readonly name: string;
  readonly from: readonly string[];
}

/** Throws an `InputError` if `name` is unknown or is the input layer. */
export function getLayerIndex(layers: readonly { name: string }[], name: string): number {
  const index = layers.findIndex((layer) => layer.name === name);
  if (index >= 0) return index;
  throw new InputError(
    'unknown-layer',
    name === INPUT_LAYER
      ? 'The input layer is determined by the data.'
      : `There is no layer ${quoteString(name)}.`,
  );
}

export function getLayerWidth({ layers, inputCount }: Architecture, name: string): number {
  return name === INPUT_LAYER ? inputCount : layers[getLayerIndex(layers, name)].units;
}

/** Returns the index of the target layer and the connection's input column, or undefined if not connected. */
export function locateConnection(
  architecture: Architecture,
  { from, to }: ConnectionRef,
): { index: number; column: number } | undefined {
  const index = getLayerIndex(architecture.layers, to.layer);
  const layer = architecture.layers[index];
  const sourceIndex = layer.from.indexOf(from.layer);
  if (sourceIndex < 0 || to.unit >= layer.units || from.unit >= getLayerWidth(architecture, from.layer))
    return undefined;
  const columnOffset = layer.from
    .slice(0, sourceIndex)
    .reduce((sum, source) => sum + getLayerWidth(architecture, source), 0);
  return { index, column: columnOffset + from.unit };
}

/**
 * Returns the matrix and element that hold the connection's weight, or undefined if it has no learnable
 * weight.
 */
export function locateWeight(
  architecture: Architecture,
  connection: ConnectionRef,
): (MatrixIndex & { ownerIndex: number }) | undefined {
  const location = locateConnection(architecture, connection);
  const connectionWeight =
    location && architecture.layers[location.index].getConnectionWeight(connection.to.unit, location.column);
  return location && typeof connectionWeight === 'object'
    ? { ...connectionWeight, ownerIndex: getWeightOwnerIndex(architecture, location.index) }
    : undefined;
}

/** Returns `name` and the names of all its ancestor layers. */
export function findUpstreamLayers(layers: readonly LayerNode[], name: string): Set<string> {
  const visited = new Set([name]);
  for (const layerName of visited)
    layers.find((layer) => layer.name === layerName)?.from.forEach((source) => visited.add(source));
  return visited;
}

/** Returns the error message if layer `from` cannot be a source of layer `to`, otherwise undefined. */
export function getConnectionError(
  layers: readonly LayerNode[],
  from: string,
  to: string,
): string | undefined {
  if (findUpstreamLayers(layers, from).has(to)) return 'This connection would create a cycle.';
  if (to === INPUT_LAYER) return 'The input layer cannot have incoming connections.';
  return from === layers.at(-1)?.name ? 'The output layer cannot have outgoing connections.' : undefined;
}
