import { add } from '../../ir/expression';
import { findLookup } from '../../ir/graph';
import { createConstant } from '../../ir/tensor';
import { InputError } from '../../util/errors';
import { DEFAULT_WIDTHS, embeddingWidthSchema } from './embedding-width';
import { explainInputSum } from './explanation';
import { defineLayerType, type IndexInput } from './layer-type';
import type { ParameterSpec, TableSegment } from './parameter-spec';

/** Small, because a value with few training rows keeps much of its initial noise. */
const INITIAL_RANGE = 0.05;

/** Stacks the rows of all index features in one table. */
function defineTable(
  indexInputs: readonly IndexInput[],
  width: number,
): ParameterSpec & { segments: TableSegment[] } {
  let rowCount = 0;
  const segments = indexInputs.map(({ featureIndex, count }): TableSegment => {
    rowCount += count;
    return { featureIndex, start: rowCount - count, count };
  });
  return {
    shape: [rowCount, width],
    initializer: (random) => Math.fround(INITIAL_RANGE * (2 * random.nextUniform() - 1)),
    isTrainable: true,
    isDecayed: true,
    segments,
  };
}

export const embeddingLayer = defineLayerType({
  description:
    'Replaces each category that has many values with `width` learned numbers, and passes the other inputs through',
  settingsShape: { width: embeddingWidthSchema },
  hasConfigurableUnits: false,
  readsIndices: true,
  expandsFeatures: true,
  defaultActivation: 'linear',
  buildLayer({ width = DEFAULT_WIDTHS.embedding }, sources) {
    const [{ units: inputCount, indexInputs, continuousUnits }] = sources;
    if (!indexInputs || sources.length > 1)
      throw new InputError(
        'invalid-layer',
        'An embedding layer must read "input" and no other layer. Make it the first layer, or set "from" to ["input"].',
        ['from'],
      );
    const table = defineTable(indexInputs, width);
    const { segments } = table;
    const segmentIndices = new Map(segments.map(({ featureIndex }, index) => [featureIndex, index]));
    // `column` indexes the concatenation of the inputs and the table rows that they select.
    const outputs = Array.from({ length: inputCount }, (_, featureIndex) => {
      const segmentIndex = segmentIndices.get(featureIndex);
      return segmentIndex === undefined
        ? [{ featureIndex, column: featureIndex, component: undefined }]
        : Array.from({ length: width }, (__, component) => ({
            featureIndex,
            column: inputCount + segmentIndex * width + component,
            component,
          }));
    }).flat();
    return {
      units: outputs.length,
      continuousUnits: new Map(
        outputs.flatMap(({ featureIndex }, unit) =>
          continuousUnits?.has(featureIndex) ? [[unit, featureIndex]] : [],
        ),
      ),
      parameters: segments.length > 0 ? { table } : {},
      macCount: outputs.length,
      summary: 'embedding',
      getConnectionWeight: (unit, inputIndex) => (outputs[unit].featureIndex === inputIndex ? 1 : undefined),
      getRowLabels: () =>
        indexInputs.flatMap(({ column, labels }) =>
          [null, ...labels].map((label) => JSON.stringify([column, label])),
        ),
      getOutputLabels: (incoming) =>
        outputs.map(({ featureIndex, component }) =>
          component === undefined ? incoming[featureIndex] : `${incoming[featureIndex]}[${component}]`,
        ),
      readCategoryValues(unit, readElement) {
        const { featureIndex, component } = outputs[unit];
        const segmentIndex = segmentIndices.get(featureIndex);
        if (segmentIndex === undefined || component === undefined) return undefined;
        return indexInputs[segmentIndex].labels.map((label, labelIndex) => ({
          label,
          value: readElement({
            name: 'table',
            row: segments[segmentIndex].start + labelIndex + 1,
            column: component,
          }),
        }));
      },
      explainRow: (incoming) => (unit) => {
        const { featureIndex, component } = outputs[unit];
        const segment = segments.find((candidate) => candidate.featureIndex === featureIndex);
        if (!segment || component === undefined) return explainInputSum(featureIndex);
        const row = segment.start + incoming[featureIndex];
        const parameter = { name: 'table', letter: 'T', row, column: component };
        return { terms: [{ parameter }], getDerivative: () => 0 };
      },
      lower(graph, incoming, { table: tableTensor }, transformEntries) {
        if (segments.length === 0) return incoming;
        const indices = graph.selectColumns(
          incoming,
          segments.map(({ featureIndex }) => featureIndex),
        );
        const tableRows = graph.compute(add(indices, createConstant(segments.map(({ start }) => start))));
        const entries = graph.lookUp(tableTensor, tableRows);
        return graph.selectColumns(
          graph.concatenate([incoming, transformEntries?.(graph, findLookup(graph, tableTensor)) ?? entries]),
          outputs.map(({ column }) => column),
        );
      },
    };
  },
});
