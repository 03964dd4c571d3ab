// Hover content for an offset in the document's text.

import { getLocation } from 'jsonc-parser';
import type { LoadContext } from '../../data/load-table';
import { parseDocument } from '../../document/parse';
import { getWeightOwnerIndex } from '../../model/architecture';
import { selectMember } from '../../model/ensemble';
import { hasConfigurableUnits, toExplicitKind } from '../../model/layers';
import { loadModel } from '../../model/load-model';
import { createWeightReader } from '../../model/weights';
import type { DocumentPath } from '../../util/diagnostics';
import { formatCount, formatNumber } from '../../util/format';
import { pluralize } from '../../util/text';
import { getActivationCurves } from '../activation-curves';
import { ModelView } from '../model-view';
import { describeParameters, summarizeWeights } from '../queries/element-details';
import { renderCurveSvg, renderHeatMapSvg } from './hover-images';

/** VS Code truncates a hover's Markdown at 100,000 characters. */
const MAX_HEAT_MAP_SIDE = 48;

export interface HoverContent {
  readonly title: string;
  readonly lines: readonly string[];
  readonly svg?: string;
}

function formatRank(values: Float64Array, value: number, totalCount: number): string {
  const largerCount = values.filter((other) => Math.abs(other) > Math.abs(value)).length;
  return `Rank ${formatCount(largerCount + 1)} of ${formatCount(totalCount)} by magnitude`;
}

function buildLayerHover(
  { model, graph }: ModelView,
  layerIndex: number,
  isUntrained: boolean,
): HoverContent {
  const layer = model.architecture.layers[layerIndex];
  const { name, kind, units, weightRowCount, activation, from, tiedTo } = layer;
  const title = `${name}: ${pluralize(units, `${toExplicitKind(kind) ?? activation} neuron`)}`;
  if (weightRowCount === 0)
    return { title, lines: [`Inputs: ${from.join(', ')}. ${describeParameters(layer) ?? 'No weights'}.`] };
  const { shape, parameterCount, heatMap, histogram } = summarizeWeights(
    model,
    graph,
    createWeightReader(model.weights),
    layerIndex,
    MAX_HEAT_MAP_SIDE,
  );
  const [min, max, mean, deviation] = [
    histogram.min,
    histogram.max,
    histogram.mean,
    histogram.standardDeviation,
  ].map((value) => formatNumber(value));
  const shapeText = `${shape} weights from ${from.join(', ')}${tiedTo === undefined ? '' : `, tied to ${tiedTo}`}; ${pluralize(parameterCount, 'parameter')}`;
  if (isUntrained) return { title, lines: [shapeText, 'The weights are not initialized yet.'] };
  return {
    title,
    lines: [
      shapeText,
      `Range ${min} to ${max}, mean ${mean}, standard deviation ${deviation}`,
      'One row per neuron; blue is positive and orange negative.',
    ],
    svg: renderHeatMapSvg(heatMap),
  };
}

function buildParameterHover(
  { model, graph }: ModelView,
  layerIndex: number,
  [key, unit, column]: DocumentPath,
): HoverContent | undefined {
  const layer = model.architecture.layers[layerIndex];
  const { weight, bias } = model.weights[layerIndex];
  if (typeof unit !== 'number' || unit >= layer.weightRowCount || !hasConfigurableUnits(layer))
    return undefined;
  const neuronName = graph.getNeuronName({ layer: layer.name, unit });
  if (key === 'bias' && bias)
    return {
      title: `Bias of ${neuronName}`,
      lines: [
        `${formatRank(bias.values, bias.values[unit], bias.rowCount)} among the biases of ${layer.name}.`,
      ],
    };
  if (key !== 'weights' || !weight || typeof column !== 'number' || column >= layer.fanIn) return undefined;

  const title = graph.getIncomingConnectionName(layerIndex, unit, column);
  const [rowStart, rowEnd] = [unit * layer.fanIn, (unit + 1) * layer.fanIn];
  if (weight.pruningMask?.[rowStart + column]) return { title, lines: ['This connection is pruned.'] };
  const formatRankInRange = (start: number, end: number) => {
    const prunedCount = weight.pruningMask?.subarray(start, end).filter(Boolean).length ?? 0;
    return formatRank(
      weight.values.subarray(start, end),
      weight.values[rowStart + column],
      end - start - prunedCount,
    );
  };
  return {
    title,
    lines: [
      `${formatRankInRange(rowStart, rowEnd)} among the weights into ${neuronName}.`,
      `${formatRankInRange(0, weight.values.length)} in ${layer.name}.`,
    ],
  };
}

export async function provideHover(
  text: string,
  offset: number,
  loadContext: LoadContext,
): Promise<HoverContent | undefined> {
  const { path, previousNode, isAtPropertyKey } = getLocation(text, offset);
  const [section, layerIndex, ...layerPath] = path;
  if (section !== 'layers' || typeof layerIndex !== 'number') return undefined;
  if (layerPath[0] === 'activation' && !isAtPropertyKey) {
    const activation = (await getActivationCurves()).find(({ name }) => name === previousNode?.value);
    return (
      activation && {
        title: activation.name,
        lines: [activation.description],
        svg: renderCurveSvg(activation.curve),
      }
    );
  }
  const document = parseDocument(text);
  // The stored weights correspond to the fitted inputs, even if the table's columns have changed.
  const model = await loadModel(document, loadContext, { table: 'skip' });
  const memberCount = model.members.length;
  const [memberIndex, parameterPath] =
    layerPath[0] === 'members' && typeof layerPath[1] === 'number'
      ? [layerPath[1] + 1, layerPath.slice(2)]
      : [0, layerPath];
  const modelView = new ModelView(selectMember(model, memberIndex));
  const isUntrained = !model.weights[getWeightOwnerIndex(model.architecture, layerIndex)].weight;
  const hover =
    (previousNode && buildParameterHover(modelView, layerIndex, parameterPath)) ??
    buildLayerHover(modelView, layerIndex, isUntrained);
  return memberCount > 1
    ? { ...hover, title: `${hover.title} (member ${memberIndex + 1} of ${memberCount})` }
    : hover;
}
