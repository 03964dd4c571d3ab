import { getTargetValues } from '../data/encoding/encode';
import { getClassTarget } from '../data/encoding/targets';
import type { SubsetValues } from '../data/subset';
import type { Encoding } from '../document/schema';
import { InputError } from '../util/errors';
import { formatSuggestion, quoteString } from '../util/text';
import type { TrainingSettings } from './settings';

/** Returns the class weights by label. `balanced` gives every class the same total over the training rows. */
export function resolveClassWeights(
  classWeights: TrainingSettings['classWeights'],
  encoding: Encoding,
  train: SubsetValues,
): Record<string, number> | undefined {
  const classes = getClassTarget(encoding)?.classes ?? [];
  if (classWeights !== 'balanced') {
    const unknownLabel = Object.keys(classWeights ?? {}).find((label) => !classes.includes(label));
    if (unknownLabel === undefined) return classWeights;
    throw new InputError(
      'invalid-value',
      `There is no class ${quoteString(unknownLabel)}. ${formatSuggestion(unknownLabel, classes)}`,
      ['training', 'classWeights', unknownLabel],
    );
  }
  const counts = classes.map(() => 0);
  for (const classIndex of getTargetValues(encoding, train)[0]) counts[classIndex]++;
  return Object.fromEntries(
    classes.map((label, classIndex) => [
      label,
      train.rows.length / (classes.length * Math.max(1, counts[classIndex])),
    ]),
  );
}

/** Returns the class weights by class index. Empty for regression. */
export function getClassWeightArray(
  encoding: Encoding,
  classWeights: TrainingSettings['classWeights'],
): number[] {
  const byLabel = new Map(typeof classWeights === 'object' ? Object.entries(classWeights) : []);
  return getClassTarget(encoding)?.classes.map((label) => byLabel.get(label) ?? 1) ?? [];
}
