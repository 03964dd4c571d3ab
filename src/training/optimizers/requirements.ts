import { documentSchema, type TrainingSpec } from '../../document/schema';
import type { Architecture } from '../../model/architecture';
import { InputError } from '../../util/errors';
import { quoteString } from '../../util/text';
import type { TrainingSettings } from '../settings';

const COMMON_SETTINGS = ['algorithm', 'loss', 'precision', 'seed', 'ensemble'];

/** Returns the `ignoredSettings` of an algorithm that reads only `usedSettings` and `COMMON_SETTINGS`. */
export const listSettingsExcept = (...usedSettings: (keyof TrainingSpec)[]): (keyof TrainingSpec)[] =>
  documentSchema.shape.training
    .unwrap()
    .keyof()
    .options.filter((key) => !usedSettings.includes(key) && !COMMON_SETTINGS.includes(key));

export function requireLoss(
  { algorithm, loss }: TrainingSettings,
  ...supportedLosses: TrainingSettings['loss'][]
): void {
  if (!supportedLosses.includes(loss))
    throw new InputError(
      'unsupported-algorithm',
      `${algorithm} does not support the loss ${quoteString(loss)}. Use ${supportedLosses.map(quoteString).join(' or ')}.`,
      ['training', 'loss'],
    );
}

export function requireNoDropout({ layers }: Architecture, { algorithm }: TrainingSettings): void {
  const index = layers.findIndex(({ dropout }) => dropout > 0);
  if (index >= 0)
    throw new InputError(
      'unsupported-algorithm',
      `${algorithm} requires a deterministic loss, so it does not support dropout (${layers[index].dropout}). Remove this key.`,
      ['layers', index, 'dropout'],
    );
}
