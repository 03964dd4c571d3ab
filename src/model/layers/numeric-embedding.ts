import * as z from 'zod';
import { add } from '../../ir/expression';
import { pluralize } from '../../util/text';
import { defineOptional } from '../../util/zod';
import { computeBinEdges } from './bin-edges';
import { DEFAULT_WIDTHS, embeddingWidthSchema } from './embedding-width';
import { explainInputSum, type ElementReader } from './explanation';
import { computeFanIn, defineLayerType, type SourceLayer } from './layer-type';
import { defineWeight, type ParameterSpec } from './parameter-spec';
import { explainRampSum, sampleRampSum, type RampSum } from './ramp-sum';

const DEFAULT_BIN_COUNT = 16;
const MAX_BIN_COUNT = 256;
/** Small, so that the network starts from the values that pass through. */
const INITIAL_RANGE = 0.5;
/** Without quantiles, the bins evenly divide ± this range, which suits standardized values. */
const DEFAULT_EDGE_RANGE = 2.5;

/** Lists the incoming values to embed. Each has its `featureIndex` if it is an unchanged input feature. */
function listEmbeddedValues(
  sources: readonly SourceLayer[],
): { inputIndex: number; featureIndex?: number }[] {
  return sources.flatMap(({ units, continuousUnits }, sourceIndex) => {
    const offset = computeFanIn(sources.slice(0, sourceIndex));
    return continuousUnits
      ? [...continuousUnits].map(([unit, featureIndex]) => ({ inputIndex: offset + unit, featureIndex }))
      : Array.from({ length: units }, (_, unit) => ({ inputIndex: offset + unit }));
  });
}

function defineEdges(featureIndices: readonly (number | undefined)[], binCount: number): ParameterSpec {
  const defaultEdges = Array.from({ length: binCount + 1 }, (_, edgeIndex) =>
    Math.fround(DEFAULT_EDGE_RANGE * ((2 * edgeIndex) / binCount - 1)),
  );
  return {
    shape: [featureIndices.length, binCount + 1],
    initializer: (_, __, elementIndex) => defaultEdges[elementIndex % defaultEdges.length],
    fitValues: (sampleFeature) =>
      featureIndices.flatMap((featureIndex) =>
        featureIndex === undefined
          ? defaultEdges
          : computeBinEdges(sampleFeature(featureIndex).sort(), binCount),
      ),
    isTrainable: false,
    isDecayed: false,
  };
}

export const numericEmbeddingLayer = defineLayerType({
  description:
    'Passes every incoming value through, and adds to each continuous one `width` learned piecewise-linear functions of it, on quantile bins',
  settingsShape: {
    width: embeddingWidthSchema,
    bins: defineOptional(
      z.int().min(1).max(MAX_BIN_COUNT),
      `For numericEmbedding: the number of bins per value. Default: ${DEFAULT_BIN_COUNT}`,
    ),
  },
  hasConfigurableUnits: false,
  expandsFeatures: true,
  defaultActivation: 'linear',
  buildLayer({ width = DEFAULT_WIDTHS.numericEmbedding, bins: binCount = DEFAULT_BIN_COUNT }, sources) {
    const embeddedValues = listEmbeddedValues(sources);
    const valueCount = embeddedValues.length;
    const inputIndices = embeddedValues.map(({ inputIndex }) => inputIndex);
    const rowByInputIndex = new Map(inputIndices.map((inputIndex, row) => [inputIndex, row]));
    const outputs = Array.from({ length: computeFanIn(sources) }, (_, inputIndex) => {
      const row = rowByInputIndex.get(inputIndex);
      const components = Array.from({ length: row === undefined ? 0 : width }, (__, component) => ({
        component,
        row: row ?? 0,
      }));
      return [undefined, ...components].map((learned) => ({ inputIndex, learned }));
    }).flat();
    function readRampSum(unit: number, readElement: ElementReader): RampSum | undefined {
      const { learned } = outputs[unit];
      if (!learned) return undefined;
      const { row, component } = learned;
      const elements = Array.from({ length: binCount }, (_, bin) => ({
        name: 'weight',
        row,
        column: bin * width + component,
      }));
      const edges = Array.from({ length: binCount + 1 }, (_, column) =>
        readElement({ name: 'edges', row, column }),
      );
      return { edges, elements, weights: elements.map(readElement) };
    }
    const initialRange = INITIAL_RANGE / Math.sqrt(binCount);
    return {
      units: outputs.length,
      parameters:
        valueCount === 0
          ? {}
          : {
              weight: defineWeight(valueCount, binCount * width, (random) =>
                Math.fround(initialRange * (2 * random.nextUniform() - 1)),
              ),
              edges: defineEdges(
                embeddedValues.map(({ featureIndex }) => featureIndex),
                binCount,
              ),
            },
      macCount: outputs.length + 2 * valueCount * binCount * width,
      summary: pluralize(binCount, 'bin'),
      getConnectionWeight: (unit, inputIndex) => (outputs[unit].inputIndex === inputIndex ? 1 : undefined),
      getWeightRow: (unit) => outputs[unit].learned?.row ?? -1,
      getRowLabels: (incoming) => inputIndices.map((inputIndex) => incoming[inputIndex]),
      getColumnLabels: () =>
        Array.from(
          { length: binCount * width },
          (_, column) => `bin ${Math.floor(column / width) + 1} of ${binCount} [${column % width}]`,
        ),
      getOutputLabels: (incoming) =>
        outputs.map(({ inputIndex, learned }) =>
          learned ? `${incoming[inputIndex]}[${learned.component}]` : incoming[inputIndex],
        ),
      explainRow: (incoming, readElement) => (unit) => {
        const [{ inputIndex }, rampSum] = [outputs[unit], readRampSum(unit, readElement)];
        return rampSum
          ? explainRampSum(rampSum, inputIndex, incoming[inputIndex])
          : explainInputSum(inputIndex);
      },
      sampleNeuronFunction(unit, readElement) {
        const rampSum = readRampSum(unit, readElement);
        return rampSum && sampleRampSum(rampSum);
      },
      lower(graph, incoming, { weight, edges }) {
        if (valueCount === 0) return incoming;
        const components = graph.piecewiseLinear(graph.selectColumns(incoming, inputIndices), edges, weight);
        const shape = { rows: 'batch', columns: outputs.length } as const;
        const passedValues = graph.selectElements(incoming, shape, (unit) =>
          outputs[unit].learned ? undefined : outputs[unit].inputIndex,
        );
        const learnedValues = graph.selectElements(components, shape, (unit) => {
          const { learned } = outputs[unit];
          return learned && learned.component * valueCount + learned.row;
        });
        return graph.compute(add(passedValues, learnedValues));
      },
    };
  },
});
