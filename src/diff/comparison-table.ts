// Formats a `ModelDiff` as a table with one column per version, for the editor.

import type { FittedState } from '../document/schema';
import { isImported, type Model } from '../model/model';
import { getModelStatus } from '../model/status';
import { formatCount, formatGroupedNumber, formatPercent } from '../util/format';
import { formatSettingLabel } from '../util/setting-labels';
import { formatSettingValue } from '../util/setting-text';
import { formatTruncatedList, pluralize } from '../util/text';
import type { LayerDiff } from './diff-layers';
import { diffModels, type ModelDiff, type NameDiff } from './diff-models';
import type { ValueChange } from './diff-values';
import { describeLayer, describeWeightChanges } from './format-diff';

const MAX_VALUE_LENGTH = 200;
const SCORE_SPLIT_LABELS = {
  validation: 'validation',
  outOfFold: 'out-of-fold',
  test: 'test',
  train: 'training',
} as const;
const SCORE_LABELS = { accuracy: 'accuracy', rmse: 'RMSE', loss: 'loss' } as const;
/** The prefix of a key in `ModelDiff.lastRun` whose value the run chose by default. */
const CHOSEN_PREFIX = 'chosen.';

type Pair<T> = readonly [before: T, after: T];

export interface ComparisonRow {
  readonly label: string;
  /** An entry is empty if that version has no value. */
  readonly cells: Pair<string>;
  /** The index of the cell with the better score. Undefined if the scores are equal or not comparable. */
  readonly betterIndex?: number;
}

export interface ComparisonSection {
  readonly title: string;
  readonly rows: readonly ComparisonRow[];
  /** Statements about both versions, such as how far the weights moved. */
  readonly notes: readonly string[];
}

const mapPair = <T, U>([before, after]: Pair<T>, transform: (value: T) => U): Pair<U> => [
  transform(before),
  transform(after),
];

function formatValue(key: string, value: unknown): string {
  if (value === undefined) return '';
  const text = typeof value === 'number' ? formatGroupedNumber(value, 8) : formatSettingValue(key, value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH - 1)}…` : text;
}

const createChangeRow = ({ key, before, after }: ValueChange): ComparisonRow => ({
  label: formatSettingLabel(key.split('.')),
  cells: mapPair([before, after], (value) => formatValue(key, value)),
});

const createRowIfDifferent = (label: string, cells: Pair<string>): ComparisonRow[] =>
  cells[0] === cells[1] ? [] : [{ label, cells }];

const createNameRows = (noun: string, { added, removed }: NameDiff): ComparisonRow[] =>
  createRowIfDifferent(
    `${noun} in only one`,
    mapPair([removed, added], (names) => formatTruncatedList(names)),
  );

/** Returns undefined if the model has no scores: it is imported, or its weights are not a run's. */
function getScoredRun(model: Model): FittedState | undefined {
  const { fitted } = model.document;
  return isImported(fitted) || getModelStatus(model).status === 'untrained' ? undefined : fitted;
}

function buildScoreSection(models: Pair<Model>, names: Pair<string>): ComparisonSection {
  const runs = mapPair(models, getScoredRun);
  const [beforeRun, afterRun] = runs;
  const notes = runs.flatMap((run, index) => {
    if (!run) return [];
    const { scores, heldOut } = run;
    return [
      getModelStatus(models[index]).changed.includes('weights') &&
        `The weights in ${names[index]} were edited after they were scored.`,
      !heldOut && (scores.validation ?? scores.test) && `The scores in ${names[index]} are not held out.`,
    ].filter((note) => typeof note === 'string');
  });
  if (beforeRun && afterRun && beforeRun.fingerprint.rows !== afterRun.fingerprint.rows)
    notes.push('The two were scored on different rows or columns.');
  if (!beforeRun && !afterRun) notes.push('Neither has been trained.');

  const hasSameLoss = beforeRun?.training.loss === afterRun?.training.loss;
  const rows = Object.entries(SCORE_SPLIT_LABELS).flatMap(([split, splitLabel]) =>
    Object.entries(SCORE_LABELS).flatMap(([name, scoreLabel]): ComparisonRow[] => {
      const values = mapPair(
        runs,
        (run) => run?.scores[split as keyof typeof SCORE_SPLIT_LABELS]?.[name as keyof typeof SCORE_LABELS],
      );
      const cells = mapPair(values, (value) =>
        value === undefined ? '' : name === 'accuracy' ? formatPercent(value) : formatGroupedNumber(value),
      );
      const [before, after] = values;
      const row = { label: `${splitLabel} ${scoreLabel}`, cells };
      if (before === undefined || after === undefined) return before === after ? [] : [row];
      const isRanked = notes.length === 0 && cells[0] !== cells[1] && (name !== 'loss' || hasSameLoss);
      const isAfterBetter = name === 'accuracy' ? after > before : after < before;
      return [isRanked ? { ...row, betterIndex: Number(isAfterBetter) } : row];
    }),
  );
  return { title: 'Scores', rows, notes };
}

function buildNetworkSection(models: Pair<Model>, modelDiff: ModelDiff): ComparisonSection {
  const shapes = mapPair(models, ({ architecture: { inputCount, layers } }) =>
    [inputCount, ...layers.map(({ units }) => units)].join('-'),
  );
  const countRows = (['parameters', 'members'] as const).flatMap((key) =>
    createRowIfDifferent(key, mapPair([modelDiff[key].before, modelDiff[key].after], formatCount)),
  );
  const descriptionRows = modelDiff.description ? [createChangeRow(modelDiff.description)] : [];
  return {
    title: 'Network',
    rows: [...createRowIfDifferent('shape', shapes), ...countRows, ...descriptionRows],
    notes: [],
  };
}

function buildTrainingSection(models: Pair<Model>, { training, lastRun }: ModelDiff): ComparisonSection {
  const runs = mapPair(models, getScoredRun);
  const explicitRows = training.map(createChangeRow).map(({ label, cells }) => ({
    label,
    cells: mapPair(cells, (text) => text || 'default'),
  }));
  const chosenRows = lastRun
    .filter(({ key }) => key.startsWith(CHOSEN_PREFIX))
    .map((change) => createChangeRow({ ...change, key: change.key.slice(CHOSEN_PREFIX.length) }));
  const epochCounts = mapPair(runs, (run) => (run ? formatCount(run.epochs) : ''));
  return {
    title: 'Training',
    rows: [...explicitRows, ...chosenRows, ...createRowIfDifferent('epochs trained', epochCounts)],
    notes: [],
  };
}

function buildDataSection({ data, inputs, outputs, rescaled }: ModelDiff): ComparisonSection {
  const editedRows = data.find(({ key }) => key === 'editedRows');
  return {
    title: 'Data',
    rows: [
      ...data
        .filter((change) => change !== editedRows)
        .map((change) => createChangeRow({ ...change, key: `data.${change.key}` })),
      ...createNameRows('inputs', inputs),
      ...createNameRows('outputs', outputs),
    ],
    notes: [
      ...(editedRows ? [`${pluralize(Number(editedRows.after), 'row')} edited`] : []),
      ...(rescaled.length > 0 ? [`scaled differently: ${formatTruncatedList(rescaled)}`] : []),
    ],
  };
}

function buildLayerSection(layer: LayerDiff): ComparisonSection {
  const { name, status, renamedFrom = name, settings, shape } = layer;
  const title = `Layer ${name}`;
  if (status === 'added' || status === 'removed') {
    const text = describeLayer(layer);
    const cells: ComparisonRow['cells'] = status === 'added' ? ['', text] : [text, ''];
    return { title, rows: [{ label: status, cells }], notes: [] };
  }
  const shapes = mapPair([shape.before, shape.after], (dimensions) => dimensions?.join(' × ') ?? '');
  return {
    title,
    rows: [
      ...createRowIfDifferent('name', [renamedFrom, name]),
      ...settings.map(createChangeRow),
      ...createRowIfDifferent('weights', shapes),
    ],
    notes: status === 'changed' ? describeWeightChanges(layer) : [],
  };
}

/**
 * Returns the scores of both versions, then one section for each part that differs.
 * @param names How a note refers to each version.
 */
export function buildComparisonTable(
  models: Pair<Model>,
  names: Pair<string>,
): { isIdentical: boolean; sections: ComparisonSection[] } {
  const modelDiff = diffModels(...models);
  const sections = [
    buildScoreSection(models, names),
    buildNetworkSection(models, modelDiff),
    buildTrainingSection(models, modelDiff),
    buildDataSection(modelDiff),
    ...modelDiff.layers.map(buildLayerSection),
  ];
  return {
    isIdentical: modelDiff.identical,
    sections: sections.filter(({ rows, notes }) => rows.length + notes.length > 0),
  };
}
