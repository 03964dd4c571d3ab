import type { Diagram, ElementRef, GraphGeometry, NeuronRef, Rectangle } from '../../src/protocol/graph';
import type { NeuronMaps, WeightedConnection } from '../../src/protocol/queries';
import type { ActivationOverlay, NetworkView, WeightFrame } from '../../src/protocol/view-types';
import type { Point } from '../state/selection';
import type { Theme } from '../state/theme';
import type { HeatMapDetail } from './layout-state';

export const DIMMED_OPACITY = 0.3;

export interface PaintState {
  readonly geometry: NetworkGeometry;
  readonly theme: Theme;
  readonly zoom: number;
  readonly visibleArea: Rectangle;
  /** The length of one pixel of text or of an outline. */
  readonly textScale: number;
  readonly diagram?: Diagram;
  readonly heatMapDetails: readonly (HeatMapDetail | undefined)[];
  readonly weightFrame: WeightFrame;
  /** Whether `weightFrame` holds weight deltas instead of weights. */
  readonly isWeightDelta: boolean;
  readonly neuronMaps?: NeuronMaps;
  readonly overlay?: ActivationOverlay;
  readonly highlightedElements: readonly ElementRef[];
  /** The neuron whose connections are emphasized. `expandedConnections` lists those inside heat maps. */
  readonly focusedNeuron?: NeuronRef;
  readonly expandedConnections: readonly WeightedConnection[];
  readonly connectionPreview?: { readonly from: Point; readonly to: Point; readonly isInvalid: boolean };
}

export type NetworkGeometry = GraphGeometry<NetworkView>;

export const isInactiveLink = ({ overlay }: PaintState, linkIndex: number): boolean =>
  overlay?.activeLinkIndices?.includes(linkIndex) === false;

/** Sets up `context` for centered text of 11 px. Returns false if the graph is zoomed out too far for text. */
export function prepareText(
  context: CanvasRenderingContext2D,
  { theme, zoom, textScale }: PaintState,
): boolean {
  context.font = `${11 * textScale}px ${theme.font}`;
  context.textAlign = 'center';
  context.textBaseline = 'middle';
  return zoom >= 1;
}
