import { loadModel } from '../../src/model/load-model';
import { computeFingerprints } from '../../src/model/status';
import { storeWeights } from '../../src/model/weight-storage';
import { createTestContext, roundTripDocument, trainInProcess } from './core';

/** Trains `document` as three single networks with different seeds, and stores them as one ensemble. */
export async function createTestEnsemble(document, directory?) {
  const context = createTestContext(directory);
  const models = [];
  for (const seed of [1, 2, 3]) {
    const training = { ...document.training, seed };
    const trained = await trainInProcess({ ...document, training }, { directory });
    models.push(await loadModel(trained.document, context));
  }
  const [model] = models;
  const members = models.map(({ weights }) => weights);
  return {
    document: roundTripDocument({
      ...model.document,
      layers: await storeWeights(model.specs, model.architecture, members, 'f32', context.fileAccessor),
      fitted: { ...model.document.fitted, fingerprint: computeFingerprints(model, members) },
    }),
    memberDocuments: models.map((memberModel) => memberModel.document),
  };
}
