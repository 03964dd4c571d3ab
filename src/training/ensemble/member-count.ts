import type { SplitRule } from '../../data/split/split';
import type { FittedState, NetworkDocument } from '../../document/schema';
import type { ModelWithDataset } from '../../model/model';
import { hasWeightValues } from '../../model/weights';
import { InputError } from '../../util/errors';
import { pluralize } from '../../util/text';
import { chooseDefaultMemberCount, type ProblemSize } from '../defaults';
import { getTrainingSplitRule, limitMemberCount } from './folds';

/** The sections of a document that determine the member count. */
export interface EnsembleConfig extends Pick<NetworkDocument, 'layers' | 'training'> {
  readonly fitted?: Pick<FittedState, 'defaultEnsemble'>;
}

export interface MemberCountRequest {
  readonly config: EnsembleConfig;
  readonly problemSize: ProblemSize;
  readonly trainingRows: Int32Array;
  /** Called only for more than one member. */
  readonly getSplitRule: () => SplitRule;
  /** The number of stored members, if the run continues from them. */
  readonly continuedCount?: number;
}

function getDefaultCount({ layers, training, fitted }: EnsembleConfig, problemSize: ProblemSize): number {
  if (training?.algorithm) return 1;
  return layers ? (fitted?.defaultEnsemble ?? 1) : chooseDefaultMemberCount(problemSize);
}

/** A default count is reduced to the number of groups in the training rows. Any other count above it throws. */
export function resolveMemberCount(request: MemberCountRequest): number {
  const { config, problemSize, trainingRows, getSplitRule, continuedCount } = request;
  const requiredCount = config.training?.ensemble ?? continuedCount;
  const memberCount = requiredCount ?? getDefaultCount(config, problemSize);
  if (memberCount === 1) return 1;
  const rule = getSplitRule();
  const allowedCount = limitMemberCount(trainingRows, rule, memberCount);
  if (requiredCount === undefined || allowedCount === memberCount) return allowedCount;
  const groups = rule.isChronological
    ? pluralize(allowedCount, 'distinct time')
    : pluralize(allowedCount, 'distinct row or group', 'distinct rows or groups');
  throw new InputError(
    'too-few-rows',
    `Each of the ${memberCount} members holds out one fold, but the training rows have only ${groups}. Set "training.ensemble" to at most ${allowedCount}.`,
    ['training', 'ensemble'],
  );
}

/** Returns the number of members that a run on `model` trains. */
export function resolveModelMemberCount(model: ModelWithDataset, fromScratch: boolean): number {
  const { document, dataset, problemSize, weights, members } = model;
  return resolveMemberCount({
    config: document,
    problemSize,
    trainingRows: dataset.train.rows,
    getSplitRule: () => getTrainingSplitRule(dataset),
    continuedCount: !fromScratch && hasWeightValues(weights) ? members.length : undefined,
  });
}
