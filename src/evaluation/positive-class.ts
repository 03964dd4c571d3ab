// Chooses the class that precision, recall, F1 and AUC refer to in binary classification.

import { getClassTarget } from '../data/encoding/targets';
import type { DataSpec, ClassTarget, Encoding } from '../document/schema';
import type { Model } from '../model/model';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';

const POSITIVE_LABEL_PATTERN = /^(?:true|yes|positive|pos)$/i;
const NEGATIVE_LABEL_PATTERN = /^(?:false|no|negative|neg)$|^(?:no|non|not)[ _-]/i;
const DOCUMENT_PATH = ['data', 'positiveClass'];

/** Returns −1 if neither label is evidently the positive one. */
function findEvidentClass({ type, classes }: ClassTarget): number {
  // Booleans are sorted with false first.
  if (type === 'boolean') return 1;
  return classes.findIndex((label, index) => {
    const otherLabel = classes[1 - index];
    return (
      (Number(label) === 1 && Number(otherLabel) <= 0) ||
      POSITIVE_LABEL_PATTERN.test(label) ||
      (NEGATIVE_LABEL_PATTERN.test(otherLabel) && !NEGATIVE_LABEL_PATTERN.test(label))
    );
  });
}

function findExplicitClass({ type, classes }: ClassTarget, positiveClass: string | number | boolean): number {
  const index = classes.findIndex((label) =>
    type === 'number' || typeof positiveClass === 'number'
      ? Number(label) === Number(positiveClass)
      : label.normalize() === String(positiveClass).normalize(),
  );
  if (index >= 0) return index;
  if (type === 'boolean' && typeof positiveClass === 'boolean') return Number(positiveClass);
  throw new InputError(
    'invalid-value',
    `"data.positiveClass" is ${quoteString(String(positiveClass))}, but the classes are ${formatTruncatedList(classes.map(quoteString))}.`,
    DOCUMENT_PATH,
  );
}

/**
 * Returns the index of `positiveClass`, else of the evident class, else of the rarer one in training. Under
 * inference version 1 the default is the second class. Returns undefined unless there are two classes.
 * @param positiveClass The value of `data.positiveClass`. Throws if it is not one of two classes.
 */
export function resolvePositiveClass(
  encoding: Encoding,
  positiveClass?: string | number | boolean,
): number | undefined {
  const target = getClassTarget(encoding);
  if (target?.classes.length !== 2) {
    if (positiveClass === undefined) return undefined;
    throw new InputError(
      'invalid-value',
      `"data.positiveClass" requires two classes, but the target ${target ? `has ${target.classes.length}` : 'is numeric'}.`,
      DOCUMENT_PATH,
    );
  }
  if (positiveClass !== undefined) return findExplicitClass(target, positiveClass);
  if ((encoding.inference ?? 1) === 1) return 1;
  const evidentIndex = findEvidentClass(target);
  return evidentIndex >= 0 ? evidentIndex : Number(target.baseline === target.classes[0]);
}

/** Returns `data.positiveClass`, unless it belongs to a target that `model` was not trained on. */
export const getTrainedPositiveClass = ({
  document: { data },
  encoding,
}: Model): DataSpec['positiveClass'] =>
  data.targets[0] === encoding.targets[0].column ? data.positiveClass : undefined;
