import type { TrainingSpec } from '../../document/schema';
import type { TrainingAlgorithm } from '../optimizer';
import { adam } from './adam';
import { gmdh } from './gmdh';
import { hebb } from './hebb';
import { lbfgs } from './lbfgs';
import { leastSquares } from './least-squares';
import { levenbergMarquardt } from './levenberg-marquardt';
import { pDelta } from './p-delta';
import { perceptron } from './perceptron';
import { rmsprop } from './rmsprop';
import { rprop } from './rprop';
import { sgd } from './sgd';

export const algorithms: Record<NonNullable<TrainingSpec['algorithm']>, TrainingAlgorithm> = {
  sgd,
  adam,
  rmsprop,
  rprop,
  lbfgs,
  levenbergMarquardt,
  leastSquares,
  perceptron,
  hebb,
  pDelta,
  gmdh,
};
