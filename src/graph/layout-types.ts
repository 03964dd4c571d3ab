// The input and the result of the graph layout.

import type { InputSlot } from './input-slots';
import type { Rectangle, Size } from './shapes';
import type { LayerView, LinkView } from './types';

/** The properties of a view that the layout reads. */
export interface LayoutInput {
  readonly layers: readonly LayerView[];
  readonly links: readonly LinkView[];
  readonly inputCount: number;
}

export interface LayoutOptions {
  /** The keys of the `InputSlot` groups that are expanded. */
  readonly expandedKeys?: readonly string[];
  /** The maximum width of input and output labels. */
  readonly labelWidth?: number;
}

/** One neuron, the neurons that derive from one column, or all neurons of a collapsed layer. */
export interface NodeBounds extends Rectangle {
  readonly firstUnit: number;
  readonly unitCount: number;
}

/** The bounds of a layer's nodes, which divide its height equally. Its header starts at y = `headerTop`. */
export interface LayerBounds extends Rectangle {
  readonly x: number;
  readonly headerTop: number;
  readonly headerWidth: number;
  readonly column: number;
  readonly nodes: readonly NodeBounds[];
}

export interface LinkRoute {
  readonly link: LinkView;
  /** One lane for each column that the link skips. */
  readonly lanes: readonly Rectangle[];
  /** Undefined unless the link is drawn as a heat map. */
  readonly heatMapBounds?: Rectangle;
}

export interface GraphLayout extends Size {
  readonly layerBounds: readonly LayerBounds[];
  readonly routes: readonly LinkRoute[];
  /** One for each node of the input layer. Empty if that is one block. */
  readonly slots: readonly InputSlot[];
  readonly labelWidth: number;
  /** Whether the headers omit their resize buttons and the gaps are narrower, to save width. */
  readonly isCompact: boolean;
}

/** Whether the layer is drawn as one node. */
export const isBlock = ({ collapsed, featureOffsets }: LayerView): boolean => collapsed && !featureOffsets;
/** Whether the layer's nodes show what it has learned about each column. */
export const hasGlyphs = ({ settings, featureOffsets }: LayerView): boolean =>
  Boolean(settings && featureOffsets);
