import { hasStoredWeights, type ModelWithDataset } from '../model/model';
import { resolveModelMemberCount } from '../training/ensemble/member-count';

/** Returns the number of members that training the document gives, although `model` is loaded without weights. */
export function resolveStudyMemberCount(model: ModelWithDataset): number {
  const { document } = model;
  const storedCount = hasStoredWeights(document) ? document.fitted?.training.ensemble : undefined;
  const training = { ...document.training, ensemble: document.training?.ensemble ?? storedCount };
  return resolveModelMemberCount({ ...model, document: { ...document, training } }, true);
}
