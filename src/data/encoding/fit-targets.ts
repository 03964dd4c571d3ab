import type { EncodingOptions, LayerSpec, NumericTarget } from '../../document/schema';
import type { SubsetValues } from '../subset';
import { fitNumericTargets } from './fit';

/** Changes the scaled range from [0, 1] to [−1, 1]. */
const rescaleToSignedUnitRange = (targets: NumericTarget[]): NumericTarget[] =>
  targets.map((target) => ({
    ...target,
    center: target.center + 0.5 / target.factor,
    factor: 2 * target.factor,
  }));

/**
 * Scales targets for a linear output, and to [−1, 1] for hardTanh. Other activations get unscaled targets,
 * because a bounded output could not reach scaled ones.
 */
export function fitTargetsForActivation(
  activation: LayerSpec['activation'] = 'linear',
  train: SubsetValues,
  { scale, boundsTargets }: EncodingOptions,
): NumericTarget[] {
  return activation === 'hardTanh' && scale !== 'none'
    ? rescaleToSignedUnitRange(fitNumericTargets(train, 'minmax', boundsTargets))
    : fitNumericTargets(train, activation === 'linear' ? scale : 'none', boundsTargets);
}
