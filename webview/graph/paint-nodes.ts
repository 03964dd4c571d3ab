import { hasGlyphs, isBlock, MAX_LEVEL, sampleRange, type NodeBounds } from '../../src/protocol/graph';
import { createHeatMapImage, type Theme } from '../state/theme';
import { isSquareLayer } from './nodes';
import type { PaintState } from './paint-state';
import { copyToScratchCanvas } from './scratch-canvas';

const STRIPE_SPACING_PX = 4;
/** The width of the overlay's values beside a glyph. */
const GLYPH_OVERLAY_WIDTH_PX = 5;

function fillByValue(context: CanvasRenderingContext2D, theme: Theme, quantizedValue: number): void {
  context.fillStyle = theme.background;
  context.fill();
  if (quantizedValue === 0) return;
  context.fillStyle = quantizedValue < 0 ? theme.negative : theme.positive;
  context.globalAlpha = Math.abs(quantizedValue) / MAX_LEVEL;
  context.fill();
  context.globalAlpha = 1;
}

/** Uploads all of a layer's maps as one image: an upload per neuron would cost more than all the lines. */
function paintNeuronHeatMaps(
  context: CanvasRenderingContext2D,
  quantizedValues: Int8Array,
  resolution: number,
  nodes: readonly NodeBounds[],
): void {
  const image = copyToScratchCanvas(createHeatMapImage(quantizedValues, resolution));
  context.imageSmoothingEnabled = true;
  // Flips the y axis, so that the second input increases upward.
  context.scale(1, -1);
  for (const { left, top, width, height, firstUnit } of nodes)
    context.drawImage(
      image,
      0,
      firstUnit * resolution,
      resolution,
      resolution,
      left,
      -top - height,
      width,
      height,
    );
}

function paintNeuronCurves(
  context: CanvasRenderingContext2D,
  theme: Theme,
  quantizedValues: Int8Array,
  resolution: number,
  nodes: readonly NodeBounds[],
): void {
  context.beginPath();
  for (const { left, top, width, height, firstUnit } of nodes)
    quantizedValues
      .subarray(firstUnit * resolution, (firstUnit + 1) * resolution)
      .forEach((quantizedValue, step) =>
        context[step === 0 ? 'moveTo' : 'lineTo'](
          left + (width * step) / (resolution - 1),
          top + height * (0.5 - (0.4 * quantizedValue) / MAX_LEVEL),
        ),
      );
  context.strokeStyle = theme.positive;
  context.lineWidth = 1.5;
  context.stroke();
}

/** Returns a neuron's level in the overlay, or in a wide layer that of the nearest neuron that it samples. */
function getOverlayLevel({ overlay, geometry }: PaintState, layerIndex: number, unit: number): number {
  const levels = overlay?.neurons[layerIndex].levels;
  return levels?.[Math.floor(((unit + 0.5) * levels.length) / geometry.view.layers[layerIndex].units)] ?? 0;
}

function paintOverlayCells(
  context: CanvasRenderingContext2D,
  state: PaintState,
  layerIndex: number,
  node: NodeBounds,
): void {
  const { left, top, width, height, firstUnit, unitCount } = node;
  const levels = Int8Array.from(sampleRange(firstUnit, firstUnit + unitCount, Math.ceil(height)), (rank) =>
    getOverlayLevel(state, layerIndex, state.geometry.getUnit(layerIndex, rank)),
  );
  context.imageSmoothingEnabled = false;
  context.drawImage(
    copyToScratchCanvas(createHeatMapImage(levels, 1)),
    0,
    0,
    1,
    levels.length,
    left,
    top,
    width,
    height,
  );
}

/** Paints a node of several neurons. */
function paintGroup(
  context: CanvasRenderingContext2D,
  state: PaintState,
  layerIndex: number,
  node: NodeBounds,
): void {
  const { left, top, width, height, unitCount } = node;
  context.fillStyle = state.theme.background;
  context.fillRect(left, top, width, height);
  if (state.overlay) {
    paintOverlayCells(context, state, layerIndex, { ...node, left: left + 1, width: width - 2 });
    return;
  }
  const stripeCount = Math.min(unitCount, Math.max(2, Math.floor(height / STRIPE_SPACING_PX)));
  context.fillStyle = state.theme.text;
  context.globalAlpha = isBlock(state.geometry.view.layers[layerIndex]) ? 0.3 : 0.55;
  for (let stripeIndex = 0; stripeIndex < stripeCount; stripeIndex++)
    context.fillRect(
      left + width / 4,
      top + (height * (stripeIndex + 1)) / (stripeCount + 1) - 0.5,
      width / 2,
      1,
    );
  context.globalAlpha = 1;
}

function paintNeurons(
  context: CanvasRenderingContext2D,
  state: PaintState,
  layerIndex: number,
  nodes: readonly NodeBounds[],
): void {
  const { geometry, theme, weightFrame, neuronMaps, overlay } = state;
  const traceOutline = ({ left, top, width }: NodeBounds) =>
    context.roundRect(left, top, width, width, width / (isSquareLayer(geometry.view, layerIndex) ? 4 : 2));
  for (const node of nodes) {
    context.beginPath();
    traceOutline(node);
    fillByValue(context, theme, getOverlayLevel(state, layerIndex, node.firstUnit));
  }
  if (neuronMaps?.layers[layerIndex].length && !overlay) {
    context.save();
    context.beginPath();
    nodes.forEach(traceOutline);
    context.clip();
    if (neuronMaps.axisCount === 2)
      paintNeuronHeatMaps(context, neuronMaps.layers[layerIndex], neuronMaps.stepCount, nodes);
    else paintNeuronCurves(context, theme, neuronMaps.layers[layerIndex], neuronMaps.stepCount, nodes);
    context.restore();
  }

  for (const node of nodes) {
    const biasMarker = geometry.getBiasMarkerBounds(layerIndex, node);
    if (!biasMarker) continue;
    context.beginPath();
    context.roundRect(biasMarker.left, biasMarker.top, biasMarker.width, biasMarker.height, 1.5);
    fillByValue(context, theme, weightFrame.biases[layerIndex].levels[node.firstUnit]);
    context.strokeStyle = theme.muted;
    context.lineWidth = 0.75;
    context.stroke();
  }
}

export function paintLayerNodes(
  context: CanvasRenderingContext2D,
  state: PaintState,
  layerIndex: number,
): void {
  const { nodes } = state.geometry.layout.layerBounds[layerIndex];
  if (hasGlyphs(state.geometry.view.layers[layerIndex])) {
    for (const node of state.overlay ? nodes : [])
      paintOverlayCells(context, state, layerIndex, {
        ...node,
        left: node.left + node.width,
        width: GLYPH_OVERLAY_WIDTH_PX,
      });
    return;
  }
  for (const node of nodes) if (node.unitCount > 1) paintGroup(context, state, layerIndex, node);
  paintNeurons(
    context,
    state,
    layerIndex,
    nodes.filter(({ unitCount }) => unitCount === 1),
  );
}
