import type { NetworkDocument } from '../document/schema';
import { hashSections, matchesSectionHashes } from '../document/section-hashes';
import { shouldBoundTargets } from '../model/encoded-dataset';
import { resolveInferenceVersion } from '../model/inference-version';
import type { Trial } from './leaderboard';
import type { TrialCandidate } from './search-space';

export type AppliedTrial = TrialCandidate & Pick<Trial, 'scores'>;

/** Returns `document` with the trial's layers and settings, to be trained from scratch. */
export function applyTrialConfig(
  document: NetworkDocument,
  { layers, training, scores }: AppliedTrial,
): NetworkDocument {
  const explicitTraining = Object.keys(training ?? {}).length > 0 ? training : undefined;
  // Explicit layers without `fitted` would lose the bound with which the trial was scored.
  const keepsBound =
    layers &&
    scores?.rmse !== undefined &&
    shouldBoundTargets(document, resolveInferenceVersion(document, false));
  return {
    ...document,
    ...(keepsBound && { data: { ...document.data, nonNegative: true } }),
    training: explicitTraining,
    ...(layers && { layers, fitted: undefined }),
  };
}

/** A trial that is trained before it is written to its document, so that both happen in one edit. */
export class PendingTrial {
  /** @param source The document that the trial is applied to. */
  constructor(
    private readonly source: NetworkDocument,
    private readonly trial: AppliedTrial,
  ) {}

  /** The sections other than `layers` and `fitted` that the trial replaces. */
  get settings(): Partial<Pick<NetworkDocument, 'data' | 'training'>> {
    const { data, training } = applyTrialConfig(this.source, this.trial);
    return { training, ...(data !== this.source.data && { data }) };
  }

  /** Returns `document` with the trial applied, or unchanged if it no longer has the sections of `source`. */
  applyTo(document: NetworkDocument): NetworkDocument {
    const { data, layers, training, fitted } = this.source;
    return matchesSectionHashes(document, hashSections({ data, layers, training, fitted }))
      ? applyTrialConfig(document, this.trial)
      : document;
  }
}
