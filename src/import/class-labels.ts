// The class labels of an imported model.

import type { ClassTarget } from '../document/schema';
import { InputError } from '../util/errors';
import { pluralize } from '../util/text';

export const hasTextLabel = (classes: readonly string[]): boolean =>
  classes.some((label) => String(Number(label)) !== label);

export function checkClassLabels(classes: readonly string[], classCount: number): void {
  if (classes.length !== classCount || new Set(classes).size !== classCount)
    throw new InputError(
      'class-mismatch',
      `The model has ${classCount} classes but ${pluralize(classes.length, 'label')}, ${new Set(classes).size} of them distinct. Pass one distinct label per class with --classes.`,
    );
}

/** @param isText Whether the labels are strings, even if they look like numbers. */
export const createClassTarget = (
  column: string,
  classes: readonly string[],
  isText = hasTextLabel(classes),
): ClassTarget => ({
  column,
  type: isText ? 'category' : 'number',
  classes: [...classes],
  baseline: classes[0],
});
