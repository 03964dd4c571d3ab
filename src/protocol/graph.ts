// The graph layout and element references, as the webview uses them.

export { appendCurve, getPointOnLine, type ConnectionLine } from '../graph/curves';
export { buildDiagram, type Diagram } from '../graph/diagrams';
export { formatElementName, formatNeuronName } from '../graph/element-names';
export { GraphGeometry, type HeatMapImage } from '../graph/geometry';
export { listStripBounds, restrictToArea, type HeatMapGrid } from '../graph/heat-map-grid';
export { hitTestBias, hitTestConnection, hitTestNode } from '../graph/hit-testing';
export type { InputSlot, SlotGroup } from '../graph/input-slots';
export { stepKernelCell } from '../graph/kernel-cells';
export { formatLayerDetail, MAX_HEADER_WIDTH_PX } from '../graph/layer-header';
export { computeGraphLayout, LABEL_MARGIN_PX } from '../graph/layout';
export {
  hasGlyphs,
  isBlock,
  type GraphLayout,
  type LayerBounds,
  type LinkRoute,
  type NodeBounds,
} from '../graph/layout-types';
export {
  getColorIntensity,
  getMaxMagnitude,
  MAX_LEVEL,
  PRUNED_LEVEL,
  quantizeForDisplay,
  sampleRange,
} from '../graph/quantization';
export type { Point, Rectangle, Size } from '../graph/shapes';
export { getMaxLineWidth, groupStrokes } from '../graph/strokes';
export {
  getConnectionError,
  type ConnectionRef,
  type ElementRef,
  type Endpoint,
  type NeuronRef,
} from '../model/element-ref';
