// An MLP Studio export starts with input encoding nodes, which layers cannot represent.
// For an export without a valid network description, this module parses them and removes them from the graph.

import { getFeatureNames } from '../data/encoding/encode';
import { INDEX_SCALING } from '../data/encoding/encoders/category-index';
import type { FiniteRange } from '../data/encoding/encoders/column-encoder';
import { createOneHotEncoder } from '../data/encoding/encoders/one-hot';
import { MAX_SCALED_VALUE } from '../data/encoding/scaling';
import type { CategoryInput, InputEncoding, NumericInput } from '../document/schema';
import { InputError } from '../util/errors';
import { readMetadataList } from './column-names';
import { findMissingIndicator, readCalendar } from './derived-features';
import { GraphMatcher, requireDefined, type ColumnValueGetter } from './graph-matcher';
import type { OnnxNode } from './onnx-node';
import type { OnnxModel } from './onnx-reader';
import { fusePiecewiseLinearNodes } from './operators/piecewise-linear';
import { extractTargetBounds } from './target-bounds';

const PRODUCER = 'MLP Studio';

/** A column's encoding without its name. A model of inference version 1 has no ranges. */
export type ImportedColumnEncoding =
  | Omit<CategoryInput, 'column'>
  | (Omit<NumericInput, 'column' | 'min' | 'max'> & Partial<Pick<NumericInput, 'min' | 'max'>>);

const createUnsupportedExportError = (feature: string): InputError =>
  new InputError(
    'unsupported-model',
    `An export with ${feature} cannot be imported if its graph was modified or it has no "network" metadata. Export the document again.`,
  );

/** Parses imputation, centering, scaling and soft clipping. The last three are omitted if no-ops. */
function readScaling(matcher: GraphMatcher, imputationNode: OnnxNode) {
  let lastNode = imputationNode;
  function consumeOperator(operator: string): ColumnValueGetter | undefined {
    const node = matcher.findConsumer(lastNode, operator);
    if (!node || !matcher.model.constants.has(node.inputs[1])) return undefined;
    return matcher.createConstantGetter((lastNode = node), 1);
  }
  const centeringNode = matcher.findProducer(imputationNode.inputs[1]);
  const getOrigin =
    centeringNode?.operator === 'Sub' ? matcher.createConstantGetter(centeringNode, 1) : () => 0;
  const getFillValue = matcher.createConstantGetter(imputationNode, 2);
  const [getFactor, getOffset] = [consumeOperator('Mul') ?? (() => 1), consumeOperator('Add') ?? (() => 0)];
  const lowerLimit = matcher.getScalar(matcher.findConsumer(lastNode, 'Max')?.inputs[1] ?? '') ?? 0;
  // A date's bounded trend also starts with Max, but at the training minimum.
  const getInverseClip =
    (lowerLimit < -MAX_SCALED_VALUE / 2 ? consumeOperator('Max') : undefined) &&
    consumeOperator('Min') &&
    matcher.createConstantGetter(requireDefined(matcher.findConsumer(lastNode, 'Mul')), 1);
  return {
    lastNode: getInverseClip ? requireDefined(matcher.findConsumer(lastNode, 'Div')) : lastNode,
    getColumnScaling(column: number) {
      const factor = getFactor(column);
      const center = getOrigin(column) - (factor && getOffset(column) / factor);
      const clip = getInverseClip?.(column) ? 1 / getInverseClip(column) : undefined;
      return { center, factor, clip, missing: getFillValue(column) + getOrigin(column) };
    },
  };
}

/**
 * Returns the missing-value codes of `column`. A model without the metadata has them only in `subNodes`, rounded
 * to float32 and padded with 0.
 */
function readMissingCodes(
  matcher: GraphMatcher,
  subNodes: readonly OnnxNode[],
  column: number,
  metadata?: string,
): number[] | undefined {
  const codes =
    metadata
      ?.split(' ')
      .filter(Boolean)
      .map((text) => requireDefined([Number(text)].find(Number.isFinite))) ??
    subNodes.map((node) => Number(matcher.createConstantGetter(node, 1)(column).toFixed(2))).filter(Boolean);
  return codes.length > 0 ? codes : undefined;
}

/** Parses the nodes that replace infinite values, if the tensor `name` is their output. */
function readFiniteRanges(
  matcher: GraphMatcher,
  name: string,
): { rawInputName: string; getRange?: (column: number) => FiniteRange } {
  const node = matcher.findProducer(name);
  if (node?.operator !== 'Where') return { rawInputName: name };
  const [lowerNode, upperNode] = [1, 2].map((index) =>
    requireDefined(matcher.findProducer(node.inputs[index])),
  );
  const [getMin, getMax] = [
    matcher.createConstantGetter(lowerNode, 2),
    matcher.createConstantGetter(upperNode, 1),
  ];
  return {
    rawInputName: lowerNode.inputs[1],
    getRange: (column) => ({ min: getMin(column), max: getMax(column) }),
  };
}

/** Splits off the input encoding. A model from another producer is returned unchanged. */
export function extractInputEncoding(fullModel: OnnxModel): {
  model: OnnxModel;
  columnEncodings?: ImportedColumnEncoding[];
  isBounded?: (targetIndex: number) => boolean;
} {
  if (fullModel.producer !== PRODUCER) return { model: fullModel };
  if (fullModel.nodes.some(({ operator }) => operator.endsWith('Tokenizer')))
    throw createUnsupportedExportError('a text column');
  const { model, isBounded } = extractTargetBounds(fullModel);
  const matcher = new GraphMatcher(model);
  const absNodes = model.nodes.filter(({ operator }) => operator === 'Abs');
  // The comparisons with missing-value codes precede the check for a finite value.
  const finiteCheckIndex = absNodes.findIndex(
    ({ inputs }) => matcher.findProducer(inputs[0])?.operator !== 'Sub',
  );
  const missingCodeNodes = absNodes
    .slice(0, finiteCheckIndex)
    .map(({ inputs }) => requireDefined(matcher.findProducer(inputs[0])));
  const [finiteCheckNode, ...laterAbsNodes] = absNodes.slice(finiteCheckIndex);
  const oneHotAbsNodes = laterAbsNodes.filter(
    ({ inputs }) => matcher.findProducer(inputs[0])?.operator === 'Sub',
  );
  const imputationNode = matcher.findWhereNode(finiteCheckNode);
  const scaling = readScaling(matcher, imputationNode);

  const { rawInputName, getRange } = readFiniteRanges(
    matcher,
    (missingCodeNodes.at(0) ?? finiteCheckNode).inputs[0],
  );
  const columns = matcher.readCategories(rawInputName);
  const codeLists = readMetadataList(model, 'missingCodes', columns.length);
  const types = readMetadataList(model, 'types', columns.length);
  const [rawSlices, scaledSlices] = [finiteCheckNode.inputs[0], scaling.lastNode.outputs[0]].map((name) =>
    columns.length === 1 ? new Map([[0, name]]) : matcher.findColumnSlices(name),
  );
  const featureNodes: OnnxNode[] = [];
  const columnEncodings = columns.map((labels, column): ImportedColumnEncoding => {
    const columnScaling = scaling.getColumnScaling(column);
    const tensors = { raw: rawSlices.get(column), scaled: scaledSlices.get(column) };
    const indicatorNode = findMissingIndicator(matcher, tensors);
    if (indicatorNode) featureNodes.push(indicatorNode);
    const indicator = indicatorNode && { missingIndicator: true as const };
    if (!labels) {
      const date = types?.[column] === 'date' ? readCalendar(matcher, tensors, columnScaling) : undefined;
      if (date) featureNodes.push(date.trendNode);
      if (date?.settings.calendar.weekday) oneHotAbsNodes.shift();
      const missingCodes = readMissingCodes(matcher, missingCodeNodes, column, codeLists?.[column]);
      return {
        type: 'number',
        ...columnScaling,
        missingCodes,
        ...indicator,
        ...date?.settings,
        ...getRange?.(column),
      };
    }
    const { center, factor } = columnScaling;
    const category = { type: 'category' as const, values: [...labels], center, factor, ...indicator };
    if (center === INDEX_SCALING.center) throw createUnsupportedExportError('an embedding layer');
    if (!createOneHotEncoder({ column: '', ...category })) return category;
    const oneHot = matcher.findWhereNode(oneHotAbsNodes.shift());
    featureNodes.push(oneHot);
    return { ...category, factor: matcher.createConstantGetter(oneHot, 1)(0) };
  });

  const { length } = getFeatureNames({
    inputs: columnEncodings.map((input) => ({
      ...input,
      column: '',
      ...('calendar' in input && { type: 'date' }),
    })) as InputEncoding[],
  });
  const featureNode = featureNodes.at(-1);
  const isOneGroup = columns.length === 1 && (length === 1 || (columns[0]?.length === length && length > 2));
  const lastNode = !featureNode
    ? scaling.lastNode
    : isOneGroup
      ? featureNode
      : requireDefined(matcher.findConsumer(featureNode, 'Concat'));
  const isDouble = model.constants.get(imputationNode.inputs[2])?.values instanceof Float64Array;
  const inputs = [{ name: lastNode.outputs[0], shape: [NaN, length], isDouble, isString: false }];
  return {
    model: fusePiecewiseLinearNodes({
      ...model,
      inputs,
      nodes: model.nodes.slice(model.nodes.indexOf(lastNode) + 1),
    }),
    columnEncodings,
    isBounded,
  };
}
