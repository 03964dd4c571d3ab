// The inspector's fields for the `data` and `training` sections of a document.

import { getTask } from '../data/encoding/targets';
import { DEFAULT_SPLIT_SEED } from '../data/split/row-hashes';
import { SPLIT_NAMES } from '../data/split/split';
import { GENERATOR_DEFAULTS } from '../data/synthetic-data';
import type { TrainingSpec } from '../document/schema';
import { buildSettingFields } from '../graph/setting-fields';
import type { SettingFieldView } from '../graph/types';
import { getInferenceVersion } from '../model/inference-version';
import { hasDataset, type Model } from '../model/model';
import { resolveModelMemberCount } from '../training/ensemble/member-count';
import { algorithms } from '../training/optimizers';
import { resolveSettings } from '../training/resolve-settings';
import type { TrainingSettings } from '../training/settings';
import { DiagnosticCollector } from '../util/diagnostics';

/** These keys have dedicated controls: Choose Table… and those of the Data page. */
const DEDICATED_DATA_KEYS = ['columns', 'rows', 'generate', 'types', 'group', 'time', 'positiveClass'];
const FILE_ONLY_KEYS = ['file', 'sheet', 'header', 'delimiter', 'encoding'];
const BLOBS_ONLY_KEYS = ['inputs', 'classes'];
const PRIMARY_GENERATOR_KEYS = ['name', 'rows', 'noise'];
const PRIMARY_DATA_KEYS = ['targets', 'validation', 'test', 'scale'];

/** By descending priority. An algorithm's primary settings are the first of these that it does not ignore. */
const PRIMARY_TRAINING_CANDIDATES: readonly (keyof TrainingSpec)[] = [
  'algorithm',
  'pseudoInverse',
  'learningRate',
  'epochs',
  'batchSize',
  'momentum',
  'weightDecay',
  'l2',
  'restarts',
  'patience',
];
const MAX_PRIMARY_TRAINING_SETTINGS = 5;
const CLASSIFICATION_ONLY_KEYS = ['classWeights', 'labelSmoothing', 'noiseShrinkage'];
const REGRESSION_ONLY_KEYS = ['nonNegative'];

const getFieldKey = ({ path }: SettingFieldView): string => path[path.length - 1];

const getTier = (primaryKeys: readonly string[], key: string) =>
  primaryKeys.includes(key) ? 'primary' : 'advanced';

/** Omits the fields of `inapplicableKeys` and of the other task, unless the document sets them. */
function omitInapplicableFields(
  { encoding }: Model,
  fields: SettingFieldView[],
  inapplicableKeys: readonly string[],
): SettingFieldView[] {
  const otherTaskKeys = getTask(encoding) === 'regression' ? CLASSIFICATION_ONLY_KEYS : REGRESSION_ONLY_KEYS;
  const omittedKeys = new Set([...inapplicableKeys, ...otherTaskKeys]);
  return fields.filter((field) => field.explicitValue !== undefined || !omittedKeys.has(getFieldKey(field)));
}

/** Builds the fields that apply to the model's data source. */
export function buildDataFields(model: Model): SettingFieldView[] {
  const { data } = model.document;
  const generatorFields = data.generate
    ? buildSettingFields(['data', 'generate'], data.generate, GENERATOR_DEFAULTS, (key) =>
        getTier(PRIMARY_GENERATOR_KEYS, key),
      )
    : [];
  const dataFields = buildSettingFields(['data'], data, getDataDefaults(model), (key) =>
    getTier(PRIMARY_DATA_KEYS, key),
  ).filter((field) => !DEDICATED_DATA_KEYS.includes(getFieldKey(field)));
  return [
    ...omitInapplicableFields(model, generatorFields, data.generate?.name === 'blobs' ? [] : BLOBS_ONLY_KEYS),
    ...omitInapplicableFields(model, dataFields, data.file === undefined ? FILE_ONLY_KEYS : []),
  ];
}

/** The primary settings come first. A setting that the algorithm ignores is included only if it is set. */
export function buildTrainingFields(model: Model, settings: TrainingSpec): SettingFieldView[] {
  const { training = {} } = model.document;
  const ignoredKeys: readonly string[] = algorithms[training.algorithm ?? 'adam'].ignoredSettings;
  const primaryKeys: string[] = PRIMARY_TRAINING_CANDIDATES.filter((key) => !ignoredKeys.includes(key)).slice(
    0,
    MAX_PRIMARY_TRAINING_SETTINGS,
  );
  // Only the tuned defaults choose an ensemble.
  if (!training.algorithm) primaryKeys.push('ensemble');
  const defaults = { ...getTrainingDefaults(model, settings), algorithm: 'tuned Adam' };
  const fields = buildSettingFields(['training'], training, defaults, (key) =>
    ignoredKeys.includes(key) ? 'ignored' : getTier(primaryKeys, key),
  );
  const getRank = (field: SettingFieldView) =>
    field.tier === 'primary' ? primaryKeys.indexOf(getFieldKey(field)) : primaryKeys.length;
  return omitInapplicableFields(model, fields, ignoredKeys).sort((a, b) => getRank(a) - getRank(b));
}

function getDataDefaults({ encoding, dataset }: Model): Record<string, unknown> {
  const [train, validation, test] = dataset
    ? SPLIT_NAMES.map((split) => dataset[split].rows.length)
    : [1, 0, 0];
  const toFraction = (rowCount: number) => Number((rowCount / (train + validation + test)).toFixed(2));
  const detectedEntries = ['sheet', 'header', 'delimiter', 'encoding', 'decimal', 'dateOrder'].map(
    (key) => [key, 'detected'] as const,
  );
  return {
    ...Object.fromEntries(detectedEntries),
    inference: getInferenceVersion(encoding),
    inputs: 'all usable',
    missing: 'NA, ?, …',
    task: getTask(encoding),
    scale: encoding.scale,
    validation: toFraction(validation),
    test: toFraction(test),
    seed: DEFAULT_SPLIT_SEED,
  };
}

/** Returns, for each training setting, the value that would apply if the document omitted it. */
function getTrainingDefaults(model: Model, settings: TrainingSpec): Record<string, unknown> {
  if (!hasDataset(model)) return settings;
  const { document, architecture, problemSize } = model;
  const defaultEntries = Object.keys(document.training ?? {}).map((key) => {
    const spec = Object.fromEntries(
      Object.entries(document.training ?? {}).filter(([otherKey]) => otherKey !== key),
    );
    if (key === 'ensemble')
      return [
        key,
        resolveModelMemberCount({ ...model, document: { ...document, training: spec } }, false),
      ] as const;
    return [
      key,
      resolveSettings(spec, architecture, problemSize, new DiagnosticCollector())[
        key as keyof TrainingSettings
      ],
    ] as const;
  });
  return { ...settings, ...Object.fromEntries(defaultEntries) };
}
