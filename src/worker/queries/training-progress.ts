// The query for the latest run's epoch and loss curve.

import type { LossCurve } from '../../training/loss-history';
import type { TrainingRun } from '../../training/train';
import type { QueryContext } from './context';

export interface RunProgress {
  readonly epoch: number;
  readonly epochs: number;
  /** Undefined without validation rows, and for an ensemble, in which each member has its own. */
  readonly bestEpoch?: number;
  readonly lossName: string;
  readonly train: number;
  /** The loss on the validation rows or, for an ensemble, on the members' folds. */
  readonly validation?: number;
  readonly validationLabel: string;
  readonly memberCount: number;
  readonly score?: { readonly accuracy?: number; readonly rmse?: number };
  readonly curve: Record<keyof LossCurve, Float32Array>;
  /** The epochs that have a weight snapshot. Empty if the model's shape has changed since the run. */
  readonly snapshotEpochs: Float64Array;
}

/** Names the rows of `run.loop.validationLoss`. */
export const getValidationLabel = ({ settings, heldOutFolds }: TrainingRun): string =>
  settings.ensemble === 1 ? 'validation' : heldOutFolds ? 'held-out' : 'fold (not held out)';

export function getRunProgress({ trackedRun, compatibleRun }: QueryContext): RunProgress | undefined {
  if (!trackedRun) return undefined;
  const { run, timeline } = trackedRun;
  const { loop, settings } = run;
  const { epochs, train, validation } = loop.history.getCurve();
  return {
    epoch: loop.epoch,
    epochs: loop.maxEpochCount,
    bestEpoch: settings.ensemble === 1 ? loop.validationResult && loop.bestEpoch : undefined,
    lossName: settings.loss,
    train: loop.trainLoss,
    validation: loop.validationResult && loop.validationLoss,
    validationLabel: getValidationLabel(run),
    memberCount: settings.ensemble,
    score: run.computeValidationMetric(),
    curve: {
      epochs: new Float32Array(epochs),
      train: new Float32Array(train),
      validation: new Float32Array(validation),
    },
    snapshotEpochs: Float64Array.from(compatibleRun ? timeline.snapshots : [], ({ epoch }) => epoch),
  };
}
