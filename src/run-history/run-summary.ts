// The summary of a run that the run history lists.

import { SPLIT_NAMES } from '../data/split/split';
import { computeSplitFingerprints } from '../data/split/stored-split';
import type { FittedState } from '../document/schema';
import type { Architecture } from '../model/architecture';
import { isFeatureTransform, toExplicitKind } from '../model/layers';
import type { TrainingLoop } from '../training/loop';
import type { LossCurve } from '../training/loss-history';
import type { TrainingResult, TrainingRun } from '../training/train';
import { formatNumber } from '../util/format';
import { computeShortHash } from '../util/hash';

const MAX_CURVE_POINTS = 250;
const CURVE_DIGITS = 5;
const MAX_SETTING_LENGTH = 200;
/** A summary omits these settings at these values, which is how the runs saved by earlier releases record them. */
const IMPLICIT_SETTINGS: Record<string, unknown> = {
  beta1: 0.9,
  beta2: 0.999,
  ensemble: 1,
  weightAveraging: 0,
};

/**
 * The run history stores these keys, and the names and values in `settings`, so they must not be renamed.
 */
export interface RunSummary extends Pick<
  FittedState,
  'scores' | 'heldOut' | 'epochs' | 'bestEpoch' | 'fingerprint'
> {
  readonly shape: string;
  readonly parameters: number;
  readonly wasStopped: boolean;
  /** Formatted values by setting name, with the defaults of `training` resolved. */
  readonly settings: Record<string, string | undefined>;
  /** `validation` is empty without validation rows. */
  readonly curve: Record<keyof LossCurve, number[]>;
}

/** A saved run in the run history. */
export interface RunListEntry extends RunSummary {
  readonly id: string;
  /** The sequence number among the document's runs. */
  readonly number: number;
  /** The end time, in milliseconds since the Unix epoch. */
  readonly time: number;
  /** False if the weights were too large to save. */
  readonly canRestore: boolean;
}

/** Keeps evenly spaced epochs starting from the first, plus the last epoch. */
function downsampleCurve({
  history,
  epoch,
  trainLoss,
  validationResult,
  validationLoss,
}: TrainingLoop): RunSummary['curve'] {
  const { epochs, train, validation } = history.getCurve();
  const stride = Math.ceil(epochs.length / MAX_CURVE_POINTS);
  const downsample = (values: Float64Array, last: number) => [
    ...values.filter((_, index) => index % stride === 0 && epochs[index] < epoch),
    last,
  ];
  const round = (values: number[]) => values.map((value) => Number(value.toPrecision(CURVE_DIGITS)));
  return {
    epochs: downsample(epochs, epoch),
    train: round(downsample(train, trainLoss)),
    validation: validationResult ? round(downsample(validation, validationLoss)) : [],
  };
}

function formatSettingValue(value: unknown): string {
  const text =
    typeof value === 'number'
      ? formatNumber(value, 8)
      : typeof value === 'string'
        ? value
        : JSON.stringify(value);
  // The hash distinguishes long values with a common prefix.
  return text.length > MAX_SETTING_LENGTH
    ? `${text.slice(0, MAX_SETTING_LENGTH)}… (${computeShortHash(text)})`
    : text;
}

/**
 * Summarizes layer settings other than width, across all layers, so that networks of any depth are
 * comparable.
 */
function summarizeLayerSettings({ layers, output }: Architecture): Record<string, string | undefined> {
  const hiddenLayers = layers.slice(0, -1).filter((layer) => !isFeatureTransform(layer));
  const joinUnlessUniform = (values: unknown[]) =>
    (new Set(values).size === 1 ? values.slice(0, 1) : values).join(', ');
  const listByLayer = (describe: (layer: Architecture['output'], index: number) => unknown) =>
    layers
      .flatMap((layer, index) => {
        const value = describe(layer, index);
        return value ? `${layer.name}${value === true ? '' : `: ${formatSettingValue(value)}`}` : [];
      })
      .join(', ');
  const summary = {
    activation: joinUnlessUniform(hiddenLayers.map(({ activation }) => activation)),
    'output activation': output.activation,
    dropout: hiddenLayers.some(({ dropout }) => dropout)
      ? joinUnlessUniform(hiddenLayers.map(({ dropout }) => dropout))
      : '',
    kind: listByLayer(({ kind }) => toExplicitKind(kind)),
    'layer keys': listByLayer(({ settings }) => JSON.stringify(settings) !== '{}' && settings),
    from: listByLayer(({ from }, index) => index > 0 && from.join() !== layers[index - 1].name && from),
    tiedTo: listByLayer(({ tiedTo }) => tiedTo),
    frozen: listByLayer(({ frozen }) => frozen),
    'no bias': listByLayer(({ hasBias }) => !hasBias),
  };
  return Object.fromEntries(Object.entries(summary).filter(([, text]) => text !== ''));
}

/** @param isResumed Whether the run started from the document's weights. */
export function summarizeRun(
  run: TrainingRun,
  { changes, report }: TrainingResult,
  isResumed: boolean,
): RunSummary {
  const { architecture, document, dataset } = run.network;
  const { training, scores, heldOut, epochs, bestEpoch, fingerprint } = changes.fitted;
  const data = Object.entries<unknown>({ ...document.data, rows: undefined });
  const settings = {
    start: isResumed ? 'earlier weights' : 'new weights',
    ...summarizeLayerSettings(architecture),
    ...training,
    ...Object.fromEntries(data.map(([key, value]) => [`data.${key}`, value])),
    rows: SPLIT_NAMES.map((splitName) => report.rows[splitName]).join(' / '),
  };
  return {
    shape: [architecture.inputCount, ...architecture.layers.map(({ units }) => units)].join('-'),
    parameters: report.parameters,
    wasStopped: report.ending === 'stopped',
    settings: Object.fromEntries(
      Object.entries<unknown>(settings).flatMap(([name, value]) =>
        value === undefined || value === IMPLICIT_SETTINGS[name] ? [] : [[name, formatSettingValue(value)]],
      ),
    ),
    curve: downsampleCurve(run.loop),
    scores,
    heldOut,
    epochs,
    bestEpoch,
    // Hash only the split, so that runs with different input columns are comparable.
    fingerprint: { ...fingerprint, rows: computeShortHash(...computeSplitFingerprints(dataset)) },
  };
}
