import { hasGlyphs, isBlock, type NodeBounds } from '../graph/layout-types';
import { getColorIntensity } from '../graph/quantization';
import type { Rectangle } from '../graph/shapes';
import type { LayerView } from '../graph/types';
import {
  COLORS,
  DIMENSIONS_PX,
  getSignColor,
  toRectAttributes,
  truncateText,
  type Figure,
} from './figure-style';
import { renderSvgElement, renderSvgText } from './svg';

function renderLayerHeader({ name, units, settings }: LayerView, x: number, top: number): string[] {
  const { activation, summary, frozen, tiedTo, dropout } = settings ?? {};
  const notes = [
    summary,
    frozen && 'frozen',
    tiedTo !== undefined && `tied to ${tiedTo}`,
    dropout && `dropout ${dropout}`,
  ].filter(Boolean);
  const summaryParts = [units, activation === 'linear' && summary ? undefined : activation].filter(Boolean);
  const maxWidth = DIMENSIONS_PX.maxHeaderWidth;
  return [
    renderSvgText(truncateText(name, maxWidth - 20), {
      x,
      y: top + 16,
      'font-size': 13,
      'font-weight': 'bold',
    }),
    ...[summaryParts.join(' · '), notes.join(', ')].filter(Boolean).map((content, line) =>
      renderSvgText(truncateText(content, maxWidth), {
        x,
        y: top + 31 + 13 * line,
        'font-size': 11,
        fill: COLORS.muted,
      }),
    ),
  ];
}

export function renderBiasMarker(marker: Rectangle, level: number): string[] {
  return [
    renderSvgElement('rect', { ...toRectAttributes(marker), fill: COLORS.background }),
    renderSvgElement('rect', {
      ...toRectAttributes(marker),
      fill: getSignColor(level),
      'fill-opacity': getColorIntensity(level),
      stroke: COLORS.muted,
      'stroke-width': 0.75,
    }),
  ];
}

export function renderLayer({ geometry, weightFrame }: Figure, index: number): string[] {
  const [layerView, body] = [geometry.view.layers[index], geometry.layout.layerBounds[index]];
  const { x, left, width } = body;
  const outline = {
    fill: COLORS.background,
    stroke: COLORS.text,
    'stroke-width': 1.1,
    'stroke-dasharray': layerView.settings?.frozen ? '3 2' : undefined,
  };
  const renderNode = (node: NodeBounds, nodeIndex: number) => {
    const y = node.top + node.height / 2;
    const label = index === 0 ? geometry.layout.slots[nodeIndex].label : layerView.labels?.[nodeIndex];
    const marker = geometry.getBiasMarkerBounds(index, node);
    const labelAttributes =
      index === 0 ? { x: left - 8, 'text-anchor': 'end' } : { x: left + width + 8, 'text-anchor': 'start' };
    return [
      index === 0
        ? renderSvgElement('rect', {
            x: left,
            y: y - width / 2,
            width,
            height: width,
            rx: width / 5,
            ...outline,
          })
        : renderSvgElement('circle', { cx: x, cy: y, r: width / 2, ...outline }),
      ...(marker ? renderBiasMarker(marker, weightFrame.biases[index].levels[nodeIndex]) : []),
      ...(label === undefined
        ? []
        : [
            renderSvgText(truncateText(label, DIMENSIONS_PX.maxLabelWidth), { ...labelAttributes, y: y + 4 }),
          ]),
    ];
  };
  return [
    ...renderLayerHeader(layerView, x, body.headerTop),
    ...(isBlock(layerView)
      ? [renderSvgElement('rect', { ...toRectAttributes(body), rx: 3, ...outline, fill: '#eff1f3' })]
      : hasGlyphs(layerView)
        ? []
        : body.nodes.flatMap(renderNode)),
  ];
}
