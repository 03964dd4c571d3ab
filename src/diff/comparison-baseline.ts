// Compares the displayed model with another version.

import type { GraphDescription } from '../graph/description';
import type { WeightFrame } from '../graph/types';
import type { Model } from '../model/model';
import { hasWeightValues, type WeightReader } from '../model/weights';
import type { Diagnostic } from '../util/diagnostics';
import { memoizeByIdentity } from '../util/memoize';
import { buildComparisonTable, type ComparisonSection } from './comparison-table';
import { ModelMatcher } from './match-layers';

export interface ComparisonView {
  /** The baseline's display name: "the last commit" or a file name. */
  readonly name: string;
  readonly sections: readonly ComparisonSection[];
  readonly isIdentical: boolean;
  /** Whether both versions have weights, which the graph needs to show weight deltas. */
  readonly hasWeights: boolean;
  /** Why the baseline cannot be loaded. `sections` is then empty. */
  readonly error?: Diagnostic;
}

interface ComparedModel {
  readonly model: Model;
  readonly graph: GraphDescription;
}

/**
 * Rounds to float32, because the engine stores most weights as float32 and the document as shortest decimals.
 */
const computeDelta = (current: number, previous?: number | null): number =>
  Math.fround(current) - Math.fround(previous ?? 0);

const isModel = (version: Model | Diagnostic): version is Model => 'architecture' in version;

export class ComparisonBaseline {
  private readonly getMatcher = memoizeByIdentity(
    ({ model }: ComparedModel) => isModel(this.version) && new ModelMatcher(this.version, model),
  );

  /** @param version The baseline's model, or the error that prevents loading it. */
  constructor(
    private readonly name: string,
    private readonly version: Model | Diagnostic,
  ) {}

  buildComparisonView(current: Model): ComparisonView {
    const { name, version } = this;
    if (!isModel(version))
      return { name, sections: [], isIdentical: false, hasWeights: false, error: version };
    return {
      name,
      ...buildComparisonTable([version, current], [name, 'this file']),
      hasWeights: [version, current].every(({ weights }) => hasWeightValues(weights)),
    };
  }

  /** Returns each weight of a member minus its baseline value, which is 0 for a new weight or member. */
  buildDeltaFrame(modelView: ComparedModel, reader: WeightReader, memberIndex: number): WeightFrame {
    const hasMember = isModel(this.version) && memberIndex < this.version.members.length;
    const matcher = hasMember && this.getMatcher(modelView);
    if (!matcher) return modelView.graph.buildWeightFrame(reader);
    return modelView.graph.buildWeightFrame({
      getWeight: (...indices) =>
        computeDelta(reader.getWeight(...indices), matcher.getOldWeight(...indices, memberIndex)),
      getBias: (...indices) =>
        computeDelta(reader.getBias(...indices), matcher.getOldBias(...indices, memberIndex)),
    });
  }
}
