import type { ThreadConfig } from '../engine/runtime';
import type { Architecture } from '../model/architecture';
import type { Weights } from '../model/weights';
import { createInitialWeights } from './initial-weights';
import { ModelSession } from './model-session';
import { NetworkLoop } from './network-loop';
import { Objective, type DataShape } from './objective';
import { algorithms } from './optimizers';
import { RestartInitializer } from './restart-initializer';
import type { TrainingSettings } from './settings';

/** The engine's tables start with the training rows, and the validation rows follow them. */
export interface TrainingShape extends DataShape {
  readonly trainingRowCount: number;
  readonly validationRowCount: number;
}

/**
 * Compiles one network with its optimizer, and returns its loop.
 * @param startWeights Missing weights are randomly initialized.
 * @param writeRows Fills the tables of the new session. Its result is returned as `rows`.
 */
export async function compileNetworkLoop<Rows>(
  architecture: Architecture,
  startWeights: Weights,
  shape: TrainingShape,
  settings: TrainingSettings,
  threads: ThreadConfig | undefined,
  writeRows: (session: ModelSession) => Rows,
): Promise<{ loop: NetworkLoop; rows: Rows }> {
  const { trainingRowCount, validationRowCount } = shape;
  const algorithm = algorithms[settings.algorithm];
  const providedWeights = algorithm.prepareWeights?.(architecture, startWeights) ?? startWeights;
  const weights = createInitialWeights(architecture, providedWeights, settings);
  const objective = new Objective(architecture, weights, shape, settings);
  const plan = algorithm.createPlan(objective, settings, trainingRowCount, validationRowCount);
  const initializer = new RestartInitializer(objective, plan, providedWeights, settings, trainingRowCount);
  const session = await ModelSession.start(objective, weights, settings, initializer.graphs, threads);
  const rows = writeRows(session);
  const loop = new NetworkLoop(
    session,
    (attemptIndex) => initializer.beginAttempt(session, attemptIndex),
    settings,
    {
      train: { start: 0, count: trainingRowCount },
      validation: { start: trainingRowCount, count: validationRowCount },
    },
  );
  return { loop, rows };
}
