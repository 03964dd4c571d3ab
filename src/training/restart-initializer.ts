import type { Graph } from '../ir/graph';
import { getLayerType } from '../model/layers';
import { mapParameters } from '../model/layers/parameter-spec';
import { reinitializeKeepingMask, type Weights } from '../model/weights';
import { hash32 } from '../util/random';
import { createInitialWeights } from './initial-weights';
import type { ModelSession } from './model-session';
import type { Objective } from './objective';
import type { Optimizer, OptimizerPlan } from './optimizer';
import { LayerInputPass } from './passes';
import { initializeRadialCenters } from './radial-centers';
import type { TrainingSettings } from './settings';

/** Initializes the weights and the optimizer for the first attempt and for each restart. */
export class RestartInitializer {
  readonly graphs: Graph[];
  /** By layer index, for each layer whose centers may need initialization. */
  private readonly inputPasses: Map<number, LayerInputPass>;

  /** @param initialWeights The document's weights. Some layers may have none. */
  constructor(
    objective: Objective,
    private readonly plan: OptimizerPlan,
    private readonly initialWeights: Weights,
    private readonly settings: TrainingSettings,
    private readonly trainingRowCount: number,
  ) {
    const radialLayers = [...objective.architecture.layers.entries()].filter(
      ([, layer]) => getLayerType(layer).hasCenters && layer.tiedTo === undefined,
    );
    this.inputPasses = new Map(radialLayers.map(([index]) => [index, new LayerInputPass(objective, index)]));
    this.graphs = [...plan.graphs, ...[...this.inputPasses.values()].map(({ graph }) => graph)];
  }

  beginAttempt(session: ModelSession, attemptIndex: number): Optimizer {
    const { architecture } = session.objective;
    const seed = attemptIndex === 0 ? this.settings.seed : hash32(hash32(this.settings.seed) + attemptIndex);
    const needsInitialization = (index: number) =>
      attemptIndex === 0 ? !this.initialWeights[index].weight : !architecture.layers[index].frozen;
    if (attemptIndex > 0) {
      const retainedWeights = session.sourceWeights.map((layerWeights, index) => {
        if (!needsInitialization(index)) return layerWeights;
        const layer = architecture.layers[index];
        const reinitialized = reinitializeKeepingMask(layer, layerWeights, seed);
        return mapParameters(layer.parameters, ({ fitValues }, name) =>
          fitValues ? layerWeights[name] : reinitialized[name],
        );
      });
      createInitialWeights(architecture, retainedWeights, { ...this.settings, seed }).forEach(
        (layerWeights, index) => session.setLayerWeights(index, layerWeights),
      );
      session.resetOptimizerState(this.plan.graphs);
    }
    for (const [index, pass] of this.inputPasses) {
      if (!needsInitialization(index) || session.sourceWeights[index].weight?.pruningMask) continue;
      const { weight, bias } = initializeRadialCenters(session, pass, index, this.trainingRowCount, seed);
      session.setLayerWeights(index, {
        weight,
        bias: (attemptIndex === 0 ? this.initialWeights[index].bias : undefined) ?? bias,
      });
    }
    return this.plan.createOptimizer(session.runtime, session);
  }
}
