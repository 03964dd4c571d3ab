// Formats a `ModelDiff` as text.

import { formatCount, formatNumber, formatPercent } from '../util/format';
import { formatTruncatedList, pluralize, quoteString } from '../util/text';
import type { LayerDiff, WeightDelta } from './diff-layers';
import type { ModelDiff, NameDiff } from './diff-models';
import type { ValueChange } from './diff-values';

const MAX_VALUE_LENGTH = 80;

export interface DiffSection {
  readonly title: string;
  readonly lines: readonly string[];
}

function formatValue(value: unknown): string {
  if (value === undefined) return 'not set';
  const text = JSON.stringify(value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH - 1)}…` : text;
}

function formatChange({ key, before, after }: ValueChange): string {
  return key === 'editedRows'
    ? `${pluralize(Number(after), 'row')} edited`
    : `${key}: ${formatValue(before)} → ${formatValue(after)}`;
}

function formatRunChange(change: ValueChange): string {
  const { key, before, after } = change;
  if (key === 'rowsFingerprint') return 'the rows or the split changed';
  const format = key.endsWith('.accuracy') ? formatPercent : (value: number) => formatNumber(value, 4);
  const [beforeText, afterText] = [before, after].map((value) =>
    typeof value === 'number' ? format(value) : value === undefined ? 'none' : formatValue(value),
  );
  return `${key.replace('.', ' ')}: ${beforeText} → ${afterText}`;
}

function formatWeightDelta(
  noun: string,
  { compared, moved, distance, relative, largest }: WeightDelta,
): string {
  if (compared === 0) return `no ${noun} in common`;
  if (moved === 0) return `the ${noun} in common have not moved`;
  const subject = moved < compared ? `${formatCount(moved)} of ${formatCount(compared)} ${noun}` : noun;
  const relativeText = relative === undefined ? '' : `${formatNumber(100 * relative)} %, `;
  return `${subject} moved by ${formatNumber(distance)} (${relativeText}largest ${formatNumber(largest)})`;
}

export const describeLayer = ({ kind, units, activation }: LayerDiff): string =>
  `${kind}, ${pluralize(units, 'unit')}, ${activation}`;

/** Returns one line for each way in which the values of the layer's parameters changed. */
export const describeWeightChanges = ({ weights, bias, parameters = {} }: LayerDiff): string[] =>
  [
    weights && formatWeightDelta('weights', weights),
    weights?.cut && `${pluralize(weights.cut, 'connection')} pruned`,
    weights?.restored && `${pluralize(weights.restored, 'connection')} restored`,
    bias?.moved && formatWeightDelta('biases', bias),
    ...Object.entries(parameters).flatMap(([parameterName, delta]) => [
      delta.moved && formatWeightDelta(`${parameterName} values`, delta),
      delta.added && `${pluralize(delta.added, `${parameterName} value`)} added`,
      delta.removed && `${pluralize(delta.removed, `${parameterName} value`)} removed`,
    ]),
  ].filter((line) => typeof line === 'string');

function buildLayerSection(layer: LayerDiff): DiffSection {
  const { name, status, renamedFrom, settings, shape } = layer;
  const title = `Layer ${quoteString(name)}`;
  if (status === 'unchanged') return { title, lines: [status] };
  if (status !== 'changed') return { title, lines: [`${status}: ${describeLayer(layer)}`] };
  const [beforeText, afterText] = [shape.before, shape.after].map(
    (dimensions) => dimensions?.join(' × ') ?? 'none',
  );
  const lines = [
    renamedFrom !== undefined && `renamed from ${quoteString(renamedFrom)}`,
    ...settings.map(formatChange),
    beforeText !== afterText && `weights: ${beforeText} → ${afterText}`,
    ...describeWeightChanges(layer),
  ];
  return { title, lines: lines.filter((line) => typeof line === 'string') };
}

const formatNameList = (heading: string, names: readonly string[]): string[] =>
  names.length > 0 ? [`${heading}: ${formatTruncatedList(names.map(quoteString))}`] : [];

const formatNameDiff = (noun: string, { added, removed }: NameDiff): string[] => [
  ...formatNameList(`${noun} added`, added),
  ...formatNameList(`${noun} removed`, removed),
];

/** Returns an empty array if the models are identical. */
export function buildDiffSections(modelDiff: ModelDiff): DiffSection[] {
  const { identical, parameters, members, description, data, inputs, outputs, rescaled } = modelDiff;
  if (identical) return [];
  const countChanges = [
    { key: 'members', ...members },
    { key: 'parameters', ...parameters },
  ].filter(({ before, after }) => before !== after);
  return [
    {
      title: 'Network',
      lines: [...(description ? [description] : []), ...countChanges].map(formatChange),
    },
    {
      title: 'Data',
      lines: [
        ...data.map(formatChange),
        ...formatNameDiff('inputs', inputs),
        ...formatNameDiff('outputs', outputs),
        ...formatNameList('scaled differently', rescaled),
      ],
    },
    ...modelDiff.layers.map(buildLayerSection),
    { title: 'Training', lines: modelDiff.training.map(formatChange) },
    { title: 'Last run', lines: modelDiff.lastRun.map(formatRunChange) },
  ].filter(({ lines }) => lines.length > 0);
}
