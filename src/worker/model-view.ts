import type { Dataset } from '../data/dataset';
import { encodeInputs, encodeTargets, getOutputSpec, getTargetValues } from '../data/encoding/encode';
import type { Subset } from '../data/subset';
import type { Encoding } from '../document/schema';
import { GraphDescription } from '../graph/description';
import { canonicalizeLayers } from '../model/architecture';
import { initializeMembers, replaceMembers } from '../model/ensemble';
import { getTrainingSeed, type Model } from '../model/model';
import { getDocumentPrecision } from '../model/precision';
import { Tracer } from '../trace/tracer';
import { resolveLoss } from '../training/resolve-settings';
import type { TrainingSettings } from '../training/settings';
import { memoizeByIdentity } from '../util/memoize';
import type { EncodedRows } from './encoded-rows';
import { InspectionSession } from './inspection-session';
import type { OutOfFoldRows, ScoredSplit } from './out-of-fold-rows';

/** Limits on the rows encoded per split. The rows are already shuffled, so the first are a random sample. */
const MAX_ROWS = 10_000;
const MAX_CELLS = 5e6;
const MIN_ROWS = 32;

export interface EncodedSubset extends EncodedRows {
  readonly targets: Float64Array;
  readonly subset: Subset;
  /** One array per target, with a label per row. */
  readonly labels: readonly Float64Array[];
  /** The row count of the whole split. */
  readonly totalRowCount: number;
}

/**
 * Keyed by encoding, which is specific to one dataset and survives edits to the layers, and then by the row indices of
 * a split.
 */
const getEncodedInputCache = memoizeByIdentity<Encoding, WeakMap<Int32Array, Float64Array>>(
  () => new WeakMap(),
);

/** The displayed model with cached encoded rows. Missing weights are initialized from the document's seed. */
export class ModelView {
  readonly model: Model;
  readonly graph: GraphDescription;
  readonly settings: Pick<TrainingSettings, 'loss' | 'precision'>;
  /** Equal for models whose weights are interchangeable. */
  readonly shapeKey: string;
  /** The multiply-accumulate operations of one row's prediction, by all members. */
  readonly macCount: number;
  private readonly encodedSplits = new Map<ScoredSplit, EncodedSubset>();
  private readonly queryCache = new Map<string, { key: string; value: unknown }>();
  private tracerPromise?: Promise<Tracer>;
  private inspectionPromise?: Promise<InspectionSession>;

  constructor(
    model: Model,
    readonly dataset?: Dataset,
    readonly outOfFoldRows?: OutOfFoldRows,
  ) {
    const { document, architecture, encoding } = model;
    this.model = replaceMembers(model, initializeMembers(model, getTrainingSeed(document)));
    this.macCount = architecture.macCount * model.members.length;
    this.graph = new GraphDescription(this.model);
    this.settings = {
      loss: resolveLoss(document.training, architecture, getOutputSpec(encoding)),
      precision: getDocumentPrecision(document),
    };
    const layers = canonicalizeLayers(architecture).map(({ frozen, dropout, ...layer }) => layer);
    this.shapeKey = JSON.stringify([layers, this.graph.featureNames, this.graph.layers.at(-1)?.labels]);
  }

  getInspectionSession(): Promise<InspectionSession> {
    return (this.inspectionPromise ??= InspectionSession.create(this.model, this.settings));
  }

  /** Returns undefined if there is no dataset. */
  getTracer(): Promise<Tracer> | undefined {
    return (this.tracerPromise ??= this.dataset && Tracer.start(this.model, this.dataset));
  }

  /**
   * Caches the last result of `compute` per `cacheName`, keyed by `params`. It must not depend on the
   * weights.
   */
  memoizeLast<T>(cacheName: string, params: unknown, compute: () => T): T {
    const key = JSON.stringify(params);
    if (this.queryCache.get(cacheName)?.key !== key)
      this.queryCache.set(cacheName, { key, value: compute() });
    return this.queryCache.get(cacheName)?.value as T;
  }

  getSubset(split: ScoredSplit): Subset | undefined {
    return split === 'outOfFold' ? this.outOfFoldRows : this.dataset?.[split];
  }

  /** Returns the first of `requested`, `outOfFold` and `train` that has rows. */
  resolveSplit(requested: ScoredSplit = 'validation'): ScoredSplit {
    return this.getSubset(requested)?.rows.length ? requested : this.outOfFoldRows ? 'outOfFold' : 'train';
  }

  /**
   * Returns the first rows of `split` whose prediction costs about `macBudget` multiply-accumulate
   * operations, or undefined if the split is not available.
   */
  getRows(split: ScoredSplit, macBudget = Infinity): EncodedSubset | undefined {
    const subset = this.getSubset(split);
    if (!subset) return undefined;
    const { inputCount: inputWidth, output } = this.model.architecture;
    const encoded = this.encodedSplits.get(split) ?? this.encodeSubset(subset);
    this.encodedSplits.set(split, encoded);
    const rowCount = Math.min(encoded.rowCount, Math.max(MIN_ROWS, Math.floor(macBudget / this.macCount)));
    return {
      ...encoded,
      rowCount,
      inputs: encoded.inputs.subarray(0, rowCount * inputWidth),
      targets: encoded.targets.subarray(0, rowCount * output.units),
      labels: encoded.labels.map((values) => values.subarray(0, rowCount)),
      memberIndices:
        split === 'outOfFold' ? this.outOfFoldRows?.memberIndices.subarray(0, rowCount) : undefined,
    };
  }

  private encodeSubset(fullSubset: Subset): EncodedSubset {
    const { encoding, architecture } = this.model;
    const [inputWidth, { units }] = [architecture.inputCount, architecture.output];
    const subset = {
      ...fullSubset,
      rows: fullSubset.rows.subarray(0, Math.min(MAX_ROWS, Math.max(MIN_ROWS, MAX_CELLS / inputWidth))),
    };
    const rowCount = subset.rows.length;
    let inputs = getEncodedInputCache(encoding).get(fullSubset.rows);
    if (!inputs) {
      inputs = new Float64Array(rowCount * inputWidth);
      encodeInputs(encoding, subset, { values: inputs, stride: inputWidth }, 0);
      getEncodedInputCache(encoding).set(fullSubset.rows, inputs);
    }
    const labels = getTargetValues(encoding, subset);
    const targets = new Float64Array(rowCount * units);
    encodeTargets(encoding, labels, { values: targets, stride: units }, 0);
    return { rowCount, inputs, targets, labels, subset, totalRowCount: fullSubset.rows.length };
  }
}
