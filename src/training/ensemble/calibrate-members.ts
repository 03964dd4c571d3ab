// Calibrates an ensemble on its out-of-fold logits, by rescaling the output layer of each member.

import { fitCalibration, type Calibration } from '../../evaluation/calibration';
import type { Architecture } from '../../model/architecture';
import { isAffineLayer } from '../../model/layers';
import type { LayerWeights, Weights } from '../../model/weights';
import type { TrainingSettings } from '../settings';
import { evaluateOutOfFold, type FoldedRows } from './out-of-fold';

/** Class weights shift the probabilities on purpose, which calibration would undo. */
function canCalibrate({ output }: Architecture, { loss, classWeights }: TrainingSettings): boolean {
  const isDistribution = output.activation === 'softmax' || output.units === 1;
  const isAdjustable = isAffineLayer(output) && !output.frozen && output.tiedTo === undefined;
  return loss === 'crossEntropy' && isDistribution && isAdjustable && !classWeights;
}

function applyCalibration(
  { weight, bias, ...others }: LayerWeights,
  { scale, intercept }: Calibration,
  { precision }: TrainingSettings,
): LayerWeights {
  const round = precision === 'f32' ? Math.fround : (value: number) => value;
  const scaleBias = (value: number, unit: number, { length }: Float64Array) =>
    round(scale * value + (unit === length - 1 ? intercept : 0));
  return {
    ...(weight && { weight: { ...weight, values: weight.values.map((value) => round(scale * value)) } }),
    ...(bias && { bias: { ...bias, values: bias.values.map(scaleBias) } }),
    ...others,
  };
}

/** Returns `members` unchanged if their outputs are not class probabilities that can be rescaled. */
export function calibrateMembers(
  foldedRows: FoldedRows,
  members: readonly Weights[],
  settings: TrainingSettings,
  isClassification: boolean,
): readonly Weights[] {
  const { architecture } = foldedRows.session.objective;
  if (!isClassification || !canCalibrate(architecture, settings)) return members;
  const { outputs, labels } = evaluateOutOfFold(foldedRows, members, 'preActivations');
  const calibration = fitCalibration(outputs, labels[0], architecture.output.hasBias);
  return members.map((weights) =>
    weights.with(-1, applyCalibration(weights[weights.length - 1], calibration, settings)),
  );
}
