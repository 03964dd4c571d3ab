// Names the classes of an imported model, whose outputs may be logits.

import { getClassTarget, getNumericTargets } from '../data/encoding/targets';
import type { LoadContext } from '../data/load-table';
import type { LayerSpec, NetworkDocument } from '../document/schema';
import { checkClassLabels, createClassTarget } from '../import/class-labels';
import { hasConfigurableUnits } from '../model/layers';
import { loadModel } from '../model/load-model';
import { isFitted, isImported, type Model } from '../model/model';
import { InputError } from '../util/errors';

/** Returns undefined unless `document` is an imported model whose outputs are probabilities or may be logits. */
export function countAssignableClasses(document: NetworkDocument): number | undefined {
  const { fitted } = document;
  if (!fitted || !isFitted(document) || !isImported(fitted)) return undefined;
  const classTarget = getClassTarget(fitted);
  if (classTarget) return classTarget.classes.length;
  const areOutputsRaw = getNumericTargets(fitted).every(
    ({ center, factor, lowerBound }) => center === 0 && factor === 1 && lowerBound === undefined,
  );
  return areOutputsRaw && (fitted.training.ensemble ?? 1) === 1
    ? Math.max(2, fitted.targets.length)
    : undefined;
}

/** Returns layers that output the softmax of the outputs of `model`, or the sigmoid of a single output. */
function convertLogits({ specs, architecture: { output } }: Model): LayerSpec[] {
  const { units } = output;
  const activation = units === 1 ? 'sigmoid' : 'softmax';
  const spec = specs[specs.length - 1];
  if (hasConfigurableUnits(spec) && output.activation === 'linear')
    return specs.with(-1, { ...spec, activation });
  const identity = Array.from({ length: units }, (_, row) => new Array<number>(units).fill(0).with(row, 1));
  return [
    ...specs.with(-1, { ...spec, name: 'logits', ...(hasConfigurableUnits(spec) && { units }) }),
    { activation, weights: identity, bias: false },
  ];
}

/** @param classes In the order of the outputs. A single output is the probability of the second class. */
export async function assignClasses(
  document: NetworkDocument,
  classes: readonly string[],
  loadContext: LoadContext,
): Promise<NetworkDocument> {
  const { data, fitted } = document;
  const classCount = countAssignableClasses(document);
  if (!fitted || classCount === undefined)
    throw new InputError('invalid-edit', 'Only an imported classifier can be given classes.');
  checkClassLabels(classes, classCount);
  const [{ column }] = fitted.targets;
  return {
    ...document,
    data: { ...data, targets: [column], task: 'classification' },
    layers: getClassTarget(fitted)
      ? document.layers
      : convertLogits(await loadModel(document, loadContext, { table: 'skip' })),
    fitted: { ...fitted, targets: [createClassTarget(column, classes)] },
  };
}
