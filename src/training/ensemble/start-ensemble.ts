import { getClassTarget } from '../../data/encoding/targets';
import type { LayerSpec } from '../../document/schema';
import type { ThreadConfig } from '../../engine/runtime';
import type { Architecture } from '../../model/architecture';
import { getMemberSeed } from '../../model/ensemble';
import { mapParameters } from '../../model/layers/parameter-spec';
import type { Model } from '../../model/model';
import { reinitializeKeepingMask, type Weights } from '../../model/weights';
import type { LoadedRows } from '../load-rows';
import type { ModelSession } from '../model-session';
import type { TrainingSettings } from '../settings';
import { getTableViews } from './encoded-rows';
import { EnsembleLoop } from './ensemble-loop';
import type { MemberFold } from './folds';
import { MemberPool } from './member-pool';
import { selectFoldLabels } from './out-of-fold';

export interface EnsemblePlan {
  readonly specs: readonly LayerSpec[];
  /** The weights from which the first members start. Any others start from new weights. */
  readonly members: readonly Weights[];
  /** One for each member to train. */
  readonly folds: readonly MemberFold[];
  /** False if `members` may have trained on rows of their folds. */
  readonly areFoldsHeldOut: boolean;
}

/**
 * Returns the weights from which a member starts. One without `storedWeights` has the frozen layers and pruning masks
 * of `firstMember`. Every member takes the missing parameters that are fitted to the rows from `firstMember`.
 */
function getStartWeights(
  { layers }: Architecture,
  firstMember: Weights,
  storedWeights: Weights | undefined,
  seed: number,
): Weights {
  return layers.map((layer, index) => {
    const first = firstMember[index];
    const weights =
      storedWeights?.[index] ?? (layer.frozen ? first : reinitializeKeepingMask(layer, first, seed));
    return mapParameters(
      layer.parameters,
      ({ fitValues }, name) => weights[name] ?? (fitValues && first[name]),
    );
  });
}

/**
 * Compiles the members, and copies their rows from `session`.
 * @param network Its `weights` are the start of the first member, with the parameters that are fitted to the rows.
 * @param plan The rows of its folds are indices into `train`, the first rows of `session`.
 */
export async function startEnsembleLoop(
  { architecture, encoding, weights }: Pick<Model, 'architecture' | 'encoding' | 'weights'>,
  { specs, members, folds, areFoldsHeldOut }: EnsemblePlan,
  { session, train }: { session: ModelSession; train: LoadedRows },
  settings: TrainingSettings,
  threads?: ThreadConfig,
): Promise<EnsembleLoop> {
  const job = {
    specs,
    encoding,
    settings,
    tables: getTableViews(session),
    shape: { ...session.objective.dataShape, rowCount: train.count },
    members: folds.map(({ rows }, memberIndex) => ({
      memberIndex,
      weights: getStartWeights(
        architecture,
        weights,
        members.at(memberIndex),
        getMemberSeed(settings.seed, memberIndex),
      ),
      foldRows: rows,
    })),
  };
  const labels = selectFoldLabels(train, folds);
  const rows = {
    session,
    folds,
    labels,
    areFoldsHeldOut,
    isClassification: Boolean(getClassTarget(encoding)),
  };
  const pool = new MemberPool();
  try {
    return new EnsembleLoop(pool, await pool.startMembers(job, threads), rows, settings);
  } catch (error) {
    await pool.dispose();
    throw error;
  }
}
