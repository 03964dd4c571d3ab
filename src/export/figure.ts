// Renders the network as a printable SVG figure: the editor's layout, in fixed colors on white.

import { GraphDescription } from '../graph/description';
import { buildDiagram } from '../graph/diagrams';
import { GraphGeometry } from '../graph/geometry';
import { computeGraphLayout } from '../graph/layout';
import { isBlock } from '../graph/layout-types';
import { buildColumnGlyphs } from '../graph/learned-functions';
import { computeNeuronOrders } from '../graph/neuron-order';
import type { LayerView, NeuronOrders } from '../graph/types';
import { countModelParameters } from '../model/ensemble';
import type { Model } from '../model/model';
import { hashWeights } from '../model/status';
import { createWeightReader } from '../model/weights';
import { pluralize } from '../util/text';
import { renderLayer } from './figure-layers';
import { LEGEND, renderLegend } from './figure-legend';
import { renderConnections, renderDiagram, renderHeatmap } from './figure-links';
import { COLORS, DIMENSIONS_PX, estimateTextWidth } from './figure-style';
import { escapeXml, renderSvgElement } from './svg';

const FONT_FAMILY = 'Helvetica, Arial, sans-serif';
const MAX_LISTED_COLUMNS = 40;

function computeGeometry({ layers, links }: GraphDescription, orders: NeuronOrders): GraphGeometry {
  // With few inputs the editor enlarges neurons to fit response maps. The figure has none.
  const view = { layers, links, inputCount: Infinity };
  const [{ columns = [], collapsed: hasManyFeatures }] = layers;
  const getLabelWidth = (layer: LayerView) =>
    isBlock(layer)
      ? 0
      : Math.min(DIMENSIONS_PX.maxLabelWidth, Math.max(0, ...(layer.labels ?? []).map(estimateTextWidth)));
  const heights = layers.map(({ collapsed, units }) =>
    collapsed
      ? Math.max(
          DIMENSIONS_PX.collapsedHeight,
          100 + DIMENSIONS_PX.columnHeight * Math.min(MAX_LISTED_COLUMNS, columns.length),
        )
      : 100 + DIMENSIONS_PX.neuronHeight * units,
  );
  const canvasSize = {
    width:
      DIMENSIONS_PX.layerWidth * Math.min(5, layers.length) +
      getLabelWidth(layers[0]) +
      getLabelWidth(layers[layers.length - 1]),
    height: Math.max(DIMENSIONS_PX.minHeight, ...heights),
  };
  // A printed column cannot be expanded, so all are if their features fit.
  const expandedKeys = hasManyFeatures ? [] : columns.map(({ name }) => name);
  return new GraphGeometry(
    view,
    computeGraphLayout(view, canvasSize, { expandedKeys, labelWidth: DIMENSIONS_PX.maxLabelWidth }),
    orders,
  );
}

/** Returns a standalone SVG document that shows the first member. The output is deterministic. */
export function renderNetworkSvg(model: Model, isStale = false): string {
  const graph = new GraphDescription(model);
  const reader = createWeightReader(model.weights);
  const geometry = computeGeometry(graph, computeNeuronOrders(graph, reader));
  const figure = { geometry, weightFrame: graph.buildWeightFrame(reader) };
  const { layout } = geometry;
  const glyphs = buildColumnGlyphs(model.architecture, graph.layers, reader, layout.slots);
  const legend = renderLegend(figure, model.members.length);
  const width = Math.ceil(Math.max(layout.width, legend.width + 2 * LEGEND.margin));
  const bottom = Math.max(
    ...[
      ...layout.layerBounds,
      ...layout.routes.flatMap(({ lanes, heatMapBounds }) => [
        ...lanes,
        ...(heatMapBounds ? [heatMapBounds] : []),
      ]),
    ].map(({ top, height }) => top + height),
  );
  const height = Math.ceil(bottom + LEGEND.height + LEGEND.margin + 10);
  const formatTranslate = (x: number, y: number) => `translate(${Math.round(x)} ${y})`;
  const parameters = pluralize(countModelParameters(model), 'parameter');
  const title = model.document.description ?? `A ${graph.layers.map(({ units }) => units).join('-')} network`;

  const rootAttributes = {
    xmlns: 'http://www.w3.org/2000/svg',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: 'img',
    'font-family': FONT_FAMILY,
    'font-size': 12,
    'text-anchor': 'middle',
    fill: COLORS.text,
  };
  return `${renderSvgElement('svg', rootAttributes, [
    renderSvgElement('title', {}, escapeXml(title)),
    renderSvgElement(
      'desc',
      {},
      `${parameters}. Fingerprint of the weights: ${hashWeights(model.members.flat())}.${isStale ? ' Stale: changed since it was trained.' : ''}`,
    ),
    renderSvgElement('rect', { width, height, fill: COLORS.background }),
    renderSvgElement('g', { transform: formatTranslate((width - layout.width) / 2, 0) }, [
      renderSvgElement(
        'g',
        { id: 'connections', fill: 'none' },
        graph.links.flatMap((_, index) => renderConnections(figure, index)),
      ),
      renderSvgElement(
        'g',
        { id: 'heat-maps' },
        graph.links.flatMap((_, index) => renderHeatmap(figure, index)),
      ),
      renderSvgElement('g', { id: 'diagrams' }, renderDiagram(buildDiagram(geometry, glyphs))),
      renderSvgElement(
        'g',
        { id: 'layers' },
        graph.layers.flatMap((_, index) => renderLayer(figure, index)),
      ),
    ]),
    renderSvgElement(
      'g',
      {
        id: 'legend',
        transform: formatTranslate((width - legend.width) / 2, height - LEGEND.margin),
        'font-size': 11,
        fill: COLORS.muted,
      },
      legend.parts,
    ),
  ])}\n`;
}
