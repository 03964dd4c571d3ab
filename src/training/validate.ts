// Finds the errors that a training run would have, without running it.

import type { Dataset } from '../data/dataset';
import type { LoadContext } from '../data/load-table';
import { reportLeakage } from '../data/quality/leakage';
import { SPLIT_NAMES } from '../data/split/split';
import type { NetworkDocument } from '../document/schema';
import { resolvePositiveClass } from '../evaluation/positive-class';
import { loadModel } from '../model/load-model';
import type { ModelWithDataset } from '../model/model';
import { DiagnosticCollector } from '../util/diagnostics';
import { memoizeByIdentity } from '../util/memoize';
import { resolveClassWeights } from './class-weights';
import { checkEncodedSize } from './encoded-size';
import { resolveModelMemberCount } from './ensemble/member-count';
import { resolveSettings } from './resolve-settings';
import type { TrainingSettings } from './settings';
import { checkTrainable } from './trainability';

const findLeakage = memoizeByIdentity((dataset: Dataset) => {
  const diagnostics = new DiagnosticCollector();
  reportLeakage(dataset, diagnostics);
  return diagnostics;
});

/** Returns the resolved training settings, and reports target leakage. Throws if a setting does not suit the model. */
export function validateSettings(
  model: ModelWithDataset,
  diagnostics: DiagnosticCollector,
): TrainingSettings {
  const { document, architecture, encoding, dataset, problemSize } = model;
  const spec = { ...document.training, ensemble: resolveModelMemberCount(model, false) };
  const settings = resolveSettings(spec, architecture, problemSize, diagnostics);
  resolveClassWeights(settings.classWeights, encoding, dataset.train);
  resolvePositiveClass(encoding, document.data.positiveClass);
  diagnostics.addAll(findLeakage(dataset).all);
  return settings;
}

/** A manually built network need not be trainable, unless its document names an algorithm or `adversarial`. */
export const mustBeTrainable = ({ training }: NetworkDocument): boolean =>
  Boolean(training?.algorithm ?? training?.adversarial);

/** Loads a document with its table, and throws the first error that training it would. */
export async function validateDocument(
  document: NetworkDocument,
  context: LoadContext,
): Promise<ModelWithDataset> {
  const model = await loadModel(document, context);
  const settings = validateSettings(model, context.diagnostics);
  if (mustBeTrainable(document)) checkTrainable(model.architecture, settings, model.problemSize);
  checkEncodedSize(
    model,
    SPLIT_NAMES.map((splitName) => model.dataset[splitName]),
    settings,
  );
  return model;
}
