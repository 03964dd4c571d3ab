import type { Architecture } from '../model/architecture';
import { initializeMissingWeights, type Weights } from '../model/weights';
import { readsOnlyInputs } from './objective';
import type { TrainingSettings } from './settings';

/** Returns `providedWeights`, with newly initialized weights for the layers that have none. */
export function createInitialWeights(
  architecture: Architecture,
  providedWeights: Weights,
  { seed, inputGain }: Pick<TrainingSettings, 'seed' | 'inputGain'>,
): Weights {
  return initializeMissingWeights(architecture, providedWeights, seed).map((weights, index) => {
    const [layer, { weight }] = [architecture.layers[index], weights];
    if (!weight || providedWeights[index].weight || layer.frozen || !readsOnlyInputs(architecture, layer))
      return weights;
    return {
      ...weights,
      weight: { ...weight, values: weight.values.map((value) => Math.fround(inputGain * value)) },
    };
  });
}
