import type { LayerSpec, TrainingSpec } from '../document/schema';
import type { WasmRuntime } from '../engine/runtime';
import type { ActivationName } from '../ir/activations';
import type { Graph } from '../ir/graph';
import type { Architecture } from '../model/architecture';
import type { Weights } from '../model/weights';
import type { ProblemSize } from './defaults';
import type { ModelSession } from './model-session';
import type { Objective } from './objective';
import type { TrainingSettings } from './settings';

/** Updates the weights in short, interruptible steps. */
export interface Optimizer {
  /** The approximate multiply-accumulate count of the last step. */
  readonly stepMacCount: number;
  beginEpoch(learningRate: number): void;
  /** Returns true when the epoch is complete. */
  step(): boolean;
  /** The mean loss per row in the current epoch so far. */
  getMeanLoss(): number;
  /** Whether the last epoch met the convergence criterion. */
  hasConverged?(): boolean;
  /** Called when the run ends, perhaps within an epoch. Reverts a tentative step, or loads an average. */
  finalizeWeights?(): void;
  /** The session of the current network, for an algorithm that adds layers. */
  getGrownSession?(): ModelSession;
}

export interface OptimizerPlan {
  readonly graphs: readonly Graph[];
  /** Called once per attempt, with the graphs' state tensors reset to zero. */
  createOptimizer(runtime: WasmRuntime, session: ModelSession): Optimizer;
}

export interface TrainingAlgorithm {
  readonly needsGradients: boolean;
  /** Whether it can train the lookup table of an embedding layer. Default: false. */
  readonly trainsTables?: boolean;
  readonly defaults: Pick<TrainingSettings, 'learningRate'> & TrainingSpec;
  /** Settings that have no effect on this algorithm. */
  readonly ignoredSettings: readonly (keyof TrainingSpec)[];
  /** The layers for a document without `layers`, if the general defaults do not suit this algorithm. */
  readonly defaultLayers?: {
    readonly outputActivation?: ActivationName;
    readonly createHiddenLayers?: (problem: ProblemSize) => LayerSpec[];
    readonly outputOverrides?: LayerSpec;
  };
  /** Throws an InputError if this algorithm cannot train `architecture` with `settings`. */
  validate?(architecture: Architecture, settings: TrainingSettings, problem: ProblemSize): void;
  /** Fills in missing weights that must not be initialized randomly. */
  prepareWeights?(architecture: Architecture, weights: Weights): Weights;
  /** The message for a run that reaches its epoch limit without converging. */
  readonly nonConvergenceMessage?: string;
  createPlan(
    objective: Objective,
    settings: TrainingSettings,
    trainingRowCount: number,
    validationRowCount: number,
  ): OptimizerPlan;
}
