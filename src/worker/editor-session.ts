import type { LoadContext } from '../data/load-table';
import type { ComparisonBaseline } from '../diff/comparison-baseline';
import type { NetworkDocument } from '../document/schema';
import { hashSections, matchesSectionHashes } from '../document/section-hashes';
import { loadModel } from '../model/load-model';
import { hasDataset, type ModelWithDataset } from '../model/model';
import type { NetworkView } from '../protocol/view-types';
import type { TrainingSettings } from '../training/settings';
import type { TrainingRun } from '../training/train';
import { checkTrainable } from '../training/trainability';
import { mustBeTrainable, validateSettings } from '../training/validate';
import { createViewWeightReader } from '../training/weight-reader';
import type { PendingTrial } from '../tuning/apply-trial';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatCount } from '../util/format';
import { selectSnapshot } from './inspection-session';
import { ModelView } from './model-view';
import { buildNetworkView } from './network-view';
import { getOutOfFoldRows } from './out-of-fold-rows';
import { loadPreviewModel } from './preview';
import { queryHandlers, type Query, type QueryResponse, type QueryResult, type QueryType } from './queries';
import type { QueryContext } from './queries/context';
import { hasDanglingReference } from './query-references';
import { RunTracker, type RunWeights } from './run-tracker';
import { describeTableChange } from './table-change';
import { ScoredModelLoader } from './scored-model';

/** Returns the error instead of throwing it: the network is displayed even if the algorithm cannot train it. */
function findTrainingError(
  { architecture, problemSize }: ModelWithDataset,
  settings: TrainingSettings,
): InputError | undefined {
  try {
    checkTrainable(architecture, settings, problemSize);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** Whether `document` has the `data` and `layers` that `run` started with. */
function hasSameNetwork(document: NetworkDocument, run: TrainingRun): boolean {
  const { data, layers } = run.network.document;
  return matchesSectionHashes(document, hashSections({ data, layers }));
}

/** Worker-side state of one document's editors: the displayed model and the latest run. */
export class EditorSession {
  /** The version that the model is being compared with. */
  baseline?: ComparisonBaseline;
  /** The document of the latest view. */
  document?: NetworkDocument;
  /** The trial that the latest run trains in place of the document's network. */
  pendingTrial?: PendingTrial;
  private revision = 0;
  private modelView?: ModelView;
  private scoredModel?: ScoredModelLoader;
  private runTracker?: RunTracker;

  /**
   * Builds the next view. Displays the active run's model as long as the document's `layers` and `data` are
   * unchanged since the run started.
   */
  async loadView(
    source: NetworkDocument,
    loadContext: LoadContext,
  ): Promise<{ view: NetworkView; error?: InputError }> {
    const document = this.runTracker?.current.isActive ? this.applyPendingTrial(source) : source;
    const model = await loadModel(document, loadContext, { table: 'optional' });
    const resolved = hasDataset(model) ? validateSettings(model, loadContext.diagnostics) : undefined;
    const settings = resolved ?? document.fitted?.training ?? {};
    const trainingError = resolved && hasDataset(model) ? findTrainingError(model, resolved) : undefined;
    const algorithmError = mustBeTrainable(document) ? trainingError : undefined;
    const tableChange = await describeTableChange(model, loadContext);
    const activeRun = this.runTracker?.current.isActive ? this.runTracker.current : undefined;
    if (activeRun && settings.learningRate && !this.pendingTrial)
      activeRun.run.syncLearningRate(document, settings.learningRate);
    const modelView =
      activeRun && hasSameNetwork(document, activeRun.run)
        ? activeRun.modelView
        : new ModelView(model, model.dataset, getOutOfFoldRows(model));
    const view = {
      ...buildNetworkView(model, settings, modelView, this.revision + 1, loadContext.diagnostics),
      algorithmError: algorithmError?.message,
      tableChange,
      untrainableReason: trainingError?.message,
      differsFromActiveRun: activeRun && modelView !== activeRun.modelView,
      comparison: this.baseline?.buildComparisonView(model),
    };
    [this.document, this.modelView, this.revision] = [source, modelView, view.revision];
    this.scoredModel = new ScoredModelLoader(model, loadContext);
    return { view, error: model.tableError ?? algorithmError };
  }

  /**
   * Builds a view with revision 0 without reading the table. Returns undefined once `loadView` has succeeded.
   */
  async loadPreview(document: NetworkDocument, loadContext: LoadContext): Promise<NetworkView | undefined> {
    const model = this.revision > 0 ? undefined : await loadPreviewModel(document, loadContext);
    return model && this.revision === 0
      ? buildNetworkView(
          model,
          document.fitted?.training ?? {},
          new ModelView(model),
          0,
          new DiagnosticCollector(),
        )
      : undefined;
  }

  /**
   * Makes `run` the latest run. Call before its first step.
   * @param onLayersChanged Called when the run changes its layers, so that the view must be rebuilt.
   */
  trackRun(run: TrainingRun, onLayersChanged?: () => void): RunTracker {
    return (this.runTracker = new RunTracker(run, onLayersChanged));
  }

  applyPendingTrial(document: NetworkDocument): NetworkDocument {
    return this.pendingTrial?.applyTo(document) ?? document;
  }

  /** Releases the latest run and its memory. */
  releaseRun(): void {
    this.runTracker = undefined;
  }

  /** Returns the latest run's weights at exactly `epoch`. Throws if it has no snapshot of that epoch. */
  getEpochWeights(epoch: number): RunWeights {
    const trackedRun = this.runTracker?.current;
    const snapshot = trackedRun?.timeline.selectNearest(epoch);
    if (trackedRun && snapshot?.epoch === epoch) return { trackedRun, snapshot };
    throw new InputError(
      'no-result',
      `The timeline no longer has the weights of epoch ${formatCount(epoch)}.`,
    );
  }

  /** Returns the active run's current weights, if it has completed an epoch and a view of `document` shows them. */
  getLiveWeights(document: NetworkDocument): RunWeights | undefined {
    const trackedRun = this.runTracker?.current;
    if (!trackedRun?.isActive || !hasSameNetwork(this.applyPendingTrial(document), trackedRun.run))
      return undefined;
    const { epoch } = trackedRun.run.loop;
    return epoch > 0 ? { trackedRun, snapshot: trackedRun.timeline.takeSnapshot(epoch) } : undefined;
  }

  /** Whether an edit has invalidated `query`, so that its failure is expected. */
  isObsoleteQuery(query: Query): boolean {
    const { modelView, revision } = this;
    return !modelView || query.revision !== revision || hasDanglingReference(query, modelView.model);
  }

  async handleQuery<T extends QueryType>({
    type,
    params,
    revision,
    epoch,
    member = 0,
    dragged,
  }: Query<T>): Promise<QueryResponse<T>> {
    const [currentModelView, trackedRun] = [this.modelView, this.runTracker?.current];
    const { scoredModel } = this;
    if (!currentModelView || !scoredModel || revision !== this.revision)
      return { isStale: true, durationMs: 0 };
    const hasSameShape = trackedRun?.modelView.shapeKey === currentModelView.shapeKey;
    const snapshot =
      hasSameShape && epoch !== undefined ? trackedRun.timeline.selectNearest(epoch) : undefined;
    const modelView = snapshot && trackedRun ? trackedRun.modelView : currentModelView;
    const inspection = await modelView.getInspectionSession();

    const startTime = performance.now();
    const liveRun = !snapshot && modelView === trackedRun?.modelView ? trackedRun : undefined;
    const memberIndex = Math.min(member, modelView.model.members.length - 1);
    const documentFingerprint = modelView.model.document.fitted?.fingerprint.weights ?? '';
    const hasRunWeights =
      modelView === trackedRun?.modelView ||
      (hasSameShape && trackedRun.run.resultFingerprints.has(documentFingerprint));
    const loadWeights = () => {
      if (snapshot) inspection.loadWeights(selectSnapshot(snapshot, memberIndex));
      else if (!liveRun) inspection.loadWeights({ key: 'document', memberIndex, dragged });
      else {
        const { sliceCount, memberValues } = liveRun.run.loop;
        inspection.loadWeights({
          key: `${sliceCount} ${liveRun.isActive}`,
          memberValues,
          memberIndex,
          dragged,
        });
      }
      return inspection;
    };
    const context: QueryContext = {
      modelView,
      memberIndex,
      get inspection() {
        return loadWeights();
      },
      get weights() {
        return liveRun && !dragged && memberIndex === 0
          ? createViewWeightReader(liveRun.run.session.getLayerViews())
          : loadWeights().reader;
      },
      hasDocumentWeights: !snapshot && !liveRun && !dragged,
      scoredModel,
      trackedRun,
      compatibleRun: hasSameShape ? trackedRun : undefined,
      sourceRun: hasRunWeights ? trackedRun : undefined,
      baseline: this.baseline,
    };
    const result = (await queryHandlers[type](context, params as never)) as QueryResult<T>;
    return { result, durationMs: performance.now() - startTime };
  }
}
