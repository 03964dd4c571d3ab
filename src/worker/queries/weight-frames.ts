// Queries for what the graph draws.

import { mapCells, type HeatMapGrid } from '../../graph/heat-map-grid';
import type { FeatureRange } from '../../graph/input-slots';
import { buildColumnGlyphs } from '../../graph/learned-functions';
import { computeNeuronOrders } from '../../graph/neuron-order';
import type { ColumnGlyph, NeuronOrders, WeightFrame } from '../../protocol/view-types';
import type { QueryContext } from './context';

export const getWeightFrame = ({ modelView, weights }: QueryContext): WeightFrame =>
  modelView.graph.buildWeightFrame(weights);

/** Returns each displayed weight's difference from the comparison baseline. */
export const getWeightDeltaFrame = ({
  modelView,
  memberIndex,
  weights,
  baseline,
}: QueryContext): WeightFrame | undefined => baseline?.buildDeltaFrame(modelView, weights, memberIndex);

export const getNeuronOrders = ({ modelView, weights }: QueryContext): NeuronOrders =>
  computeNeuronOrders(modelView.graph, weights);

export const getColumnGlyphs = (
  { modelView: { model, graph }, weights }: QueryContext,
  ranges: readonly FeatureRange[],
): ColumnGlyph[][] => buildColumnGlyphs(model.architecture, graph.layers, weights, ranges);

/** Returns the weights in the cells of each grid, in row-major order. */
export const getHeatMapDetails = (
  { modelView: { graph }, weights }: QueryContext,
  requests: readonly { readonly linkIndex: number; readonly grid: HeatMapGrid }[],
): Float32Array[] =>
  requests.map(({ linkIndex, grid }) => {
    const readWeight = graph.createLinkReader(weights, graph.links[linkIndex]);
    return new Float32Array(
      mapCells(grid, ({ targetUnit, sourceUnit }) => readWeight(targetUnit, sourceUnit)),
    );
  });
