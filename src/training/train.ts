import { getTargetValues } from '../data/encoding/encode';
import type { LoadContext } from '../data/load-table';
import { reportLeakage } from '../data/quality/leakage';
import { mapSplits, type SplitName } from '../data/split/split';
import { getAutomaticSplit } from '../data/split/split-choice';
import type { FittedState, NetworkDocument } from '../document/schema';
import { setNestedValue } from '../document/set-value';
import { checkLabels, reportUnpredictedClasses } from '../evaluation/class-diagnostics';
import { computePrimaryMetric, type Metrics } from '../evaluation/metrics';
import { resolvePositiveClass } from '../evaluation/positive-class';
import { countModelParameters } from '../model/ensemble';
import { hasConfigurableUnits } from '../model/layers';
import { loadModel } from '../model/load-model';
import type { ModelWithDataset } from '../model/model';
import { computeFingerprints } from '../model/status';
import { storeWeights } from '../model/weight-storage';
import { areFinite, getParameterArrays, hasWeightValues, type Weights } from '../model/weights';
import type { Diagnostic } from '../util/diagnostics';
import { RunError } from '../util/errors';
import { driveTraining, type DriveOptions } from './driver';
import { computeFoldFingerprint, concatenateScoredRows, type MemberFold } from './ensemble/folds';
import { resolveModelMemberCount } from './ensemble/member-count';
import { planEnsemble } from './ensemble/plan';
import type { LoadedRows } from './load-rows';
import { createDivergenceError, type StopReason, type TrainedNetwork, type TrainingLoop } from './loop';
import type { ModelSession } from './model-session';
import { algorithms } from './optimizers';
import { computeEvaluationMetrics, scoreRows } from './scoring';
import type { TrainingSettings } from './settings';
import { createTrainingLoop, resolveRunSettings, type ThreadOptions } from './setup';
import type { WeightSnapshot } from './timeline';

export const NOT_HELD_OUT_WARNING =
  'The scores are not held out: the rows or their split have changed, and the weights may have trained on what are now validation or test rows. Train from scratch for unbiased scores.';

export interface ScoreReport {
  readonly parameters: number;
  readonly rows: Record<SplitName, number>;
  /** The number of networks in the ensemble, or 1. */
  readonly members: number;
  /** `outOfFold` scores each training row under the member of an ensemble that held it out. */
  readonly metrics: Partial<Record<SplitName | 'outOfFold', Metrics>>;
  /** Whether the validation and test rows are known never to have been trained on. */
  readonly heldOut: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export interface TrainingReport extends ScoreReport {
  readonly epochs: number;
  /** For an ensemble, the latest of its members' best epochs. */
  readonly bestEpoch: number;
  readonly ending: StopReason;
}

export interface TrainingResult {
  readonly report: TrainingReport;
  /** The weights that `changes` stores. */
  readonly members: readonly Weights[];
  /** What the run writes into the document. */
  readonly changes: Required<Pick<NetworkDocument, 'layers' | 'fitted'>>;
}

export interface TrainingOptions extends ThreadOptions {
  readonly fromScratch: boolean;
}

/** Returns the subset of `metrics` that `fitted.scores` stores. */
export function summarizeMetrics({ rows, loss, ...rest }: Metrics): FittedState['scores']['train'] {
  return { rows, loss, ...('accuracy' in rest ? { accuracy: rest.accuracy } : { rmse: rest.rmse }) };
}

interface EnsembleRunInfo {
  /** The labels of `loop.validationResult`. */
  readonly labels: readonly Float64Array[];
  /** Undefined if the members may have trained on their folds. */
  readonly heldOutFolds?: readonly MemberFold[];
  /** The member count, if this run or the one that it continues chose it by default. */
  readonly defaultCount?: number;
}

/** One training run of a document. `trainDocument` takes it from start to finish. */
export class TrainingRun {
  /** `fitted.fingerprint.weights` of each result that `finish` has returned. */
  readonly resultFingerprints = new Set<string>();

  static async start(
    document: NetworkDocument,
    context: LoadContext,
    options: TrainingOptions,
  ): Promise<TrainingRun> {
    const { diagnostics } = context;
    const loadedModel = await loadModel(document, context, {
      weights: options.fromScratch ? 'reset' : 'optional',
    });
    const { dataset } = loadedModel;
    const spec = {
      ...document.training,
      ensemble: resolveModelMemberCount(loadedModel, options.fromScratch),
    };
    const settings = resolveRunSettings(loadedModel, dataset.train, spec, diagnostics);
    resolvePositiveClass(loadedModel.encoding, document.data.positiveClass);
    if (typeof document.data.test === 'string') checkLabels(loadedModel.encoding, dataset.test, diagnostics);
    reportLeakage(dataset, diagnostics);
    const isContinued = !options.fromScratch && hasWeightValues(loadedModel.weights);
    if (isContinued) diagnostics.info('continued', 'Continuing from the weights in the document.');
    if (!loadedModel.heldOut && dataset.validation.rows.length + dataset.test.rows.length > 0)
      diagnostics.warn('not-held-out', NOT_HELD_OUT_WARNING);
    const plan = planEnsemble(loadedModel, settings.ensemble, options.fromScratch, diagnostics);

    const { loop, rows } = await createTrainingLoop(
      loadedModel,
      dataset,
      settings,
      diagnostics,
      options,
      plan,
    );
    const isDefaultCount = !document.training?.ensemble && !isContinued;
    const keptDefaultCount = document.training?.ensemble ? undefined : document.fitted?.defaultEnsemble;
    const ensemble = plan && {
      labels: getTargetValues(loadedModel.encoding, {
        ...dataset.train,
        rows: concatenateScoredRows(plan.folds),
      }),
      heldOutFolds: plan.areFoldsHeldOut ? plan.folds : undefined,
      defaultCount: isDefaultCount ? settings.ensemble : keptDefaultCount,
    };
    return new TrainingRun(loadedModel, loop, rows, context, ensemble);
  }

  private constructor(
    private loadedModel: ModelWithDataset,
    readonly loop: TrainingLoop,
    private readonly rows: Record<SplitName, LoadedRows>,
    private readonly context: LoadContext,
    private readonly ensemble?: EnsembleRunInfo,
  ) {}

  get settings(): TrainingSettings {
    return this.loop.settings;
  }

  get session(): ModelSession {
    return this.loop.session;
  }

  /** The fold of each member. Undefined for a single network, or if the members may have trained on their folds. */
  get heldOutFolds(): readonly MemberFold[] | undefined {
    return this.ensemble?.heldOutFolds;
  }

  /** The model with its current layers, which an algorithm may have grown, and their initial weights. */
  get network(): ModelWithDataset {
    const { loadedModel, session } = this;
    const { architecture } = session.objective;
    const buildGrownSpecs = () =>
      architecture.layers.map(({ name, kind, settings, from }) => ({
        name,
        kind,
        ...settings,
        from: [...from],
      }));
    return {
      ...loadedModel,
      architecture,
      weights: session.sourceWeights,
      members: this.loop.sourceMembers,
      specs: architecture === loadedModel.architecture ? loadedModel.specs : buildGrownSpecs(),
    };
  }

  /** Applies `learningRate` if the document's value has changed since the run started. */
  syncLearningRate({ training }: NetworkDocument, learningRate: number): void {
    const { document } = this.network;
    // An algorithm without a schedule reads the learning rate only once.
    const isFixed = algorithms[this.settings.algorithm].ignoredSettings.includes('schedule');
    if (isFixed || training?.learningRate === document.training?.learningRate) return;
    const updatedTraining = setNestedValue(document.training, ['learningRate'], training?.learningRate);
    this.loadedModel = { ...this.loadedModel, document: { ...document, training: updatedTraining } };
    this.loop.settings = { ...this.settings, learningRate };
  }

  /** Accuracy or RMSE of `loop.validationResult`. */
  computeValidationMetric(): ReturnType<typeof computePrimaryMetric> | undefined {
    const { validationResult } = this.loop;
    const { labels } = this.ensemble ?? this.rows.validation;
    return validationResult && computePrimaryMetric(this.network.encoding, labels, validationResult.outputs);
  }

  /**
   * Ends the run and scores it. A large network's weights file is written here.
   * @param snapshot The weights to store. Default: those of the best epoch, else of the last.
   * @param options `calibrate`: whether to calibrate an ensemble's probabilities.
   */
  async finish(snapshot?: WeightSnapshot, { calibrate = true } = {}): Promise<TrainingResult> {
    const { settings, loop, context, heldOutFolds } = this;
    if (loop.epoch === 0)
      throw new RunError('stopped', 'Stopped before the first epoch was complete, so nothing has changed.');
    const stopReason = loop.finish();
    const { network } = this;
    const { architecture, encoding, heldOut } = network;
    const { nonConvergenceMessage } = algorithms[settings.algorithm];
    if (nonConvergenceMessage && stopReason === 'epochs')
      context.diagnostics.warn('not-converged', nonConvergenceMessage);
    if (snapshot) loop.restoreValues(snapshot.memberValues);
    const trainedNetwork = loop.createTrainedNetwork(calibrate);
    const { members } = trainedNetwork;
    if (!getParameterArrays(members.flat()).every(areFinite))
      throw createDivergenceError(loop.epoch, settings);
    const metrics = this.scoreNetwork(trainedNetwork);
    const { train, validation, test, outOfFold } = metrics;
    reportUnpredictedClasses([train, validation, test], context.diagnostics);

    const specs = network.specs.map((spec, index) => {
      const { units, activation } = architecture.layers[index];
      return { ...spec, ...(hasConfigurableUnits(spec) && { units }), activation };
    });
    const progress = { epochs: loop.epoch, bestEpoch: snapshot?.epoch ?? loop.bestEpoch };
    const fingerprints = computeFingerprints(network, members);
    this.resultFingerprints.add(fingerprints.weights);
    return {
      members,
      changes: {
        layers: await storeWeights(specs, architecture, members, settings.precision, context.fileAccessor),
        fitted: {
          ...encoding,
          training: settings,
          fingerprint: {
            ...fingerprints,
            folds: heldOutFolds && computeFoldFingerprint(network.dataset, heldOutFolds),
          },
          defaultTest: network.dataset.defaults.testFraction,
          defaultSplit: getAutomaticSplit(network.dataset.splitChoice),
          defaultEnsemble: this.ensemble?.defaultCount,
          heldOut,
          ...progress,
          scores: {
            train: summarizeMetrics(train),
            validation: validation && summarizeMetrics(validation),
            test: test && summarizeMetrics(test),
            outOfFold: outOfFold && summarizeMetrics(outOfFold),
          },
        },
      },
      report: {
        ...progress,
        ending: stopReason,
        members: members.length,
        parameters: countModelParameters({ architecture, members }),
        rows: mapSplits((splitName) => this.rows[splitName].count),
        metrics,
        heldOut,
        diagnostics: context.diagnostics.all,
      },
    };
  }

  dispose(): Promise<void> {
    return this.loop.dispose();
  }

  /** Also checks for divergence in the last step, whose loss no epoch has computed. */
  private scoreNetwork({ session, outOfFold }: TrainedNetwork) {
    const { loop, settings, rows } = this;
    const { encoding, document } = this.loadedModel;
    const { positiveClass } = document.data;
    const evaluation = session.evaluate(rows.train);
    loop.checkLoss(evaluation.meanLoss, loop.epoch);
    return {
      train: computeEvaluationMetrics(evaluation, encoding, rows.train, settings, positiveClass),
      validation: scoreRows(session, encoding, rows.validation, settings, positiveClass),
      test: scoreRows(session, encoding, rows.test, settings, positiveClass),
      outOfFold:
        outOfFold && computeEvaluationMetrics(outOfFold, encoding, outOfFold, settings, positiveClass),
    };
  }
}

export interface TrainDocumentOptions extends TrainingOptions, DriveOptions {
  /** Called before the first step. */
  readonly onStart?: (run: TrainingRun) => void;
  /** Called after the last step, while the run still has the weights of its last epoch. */
  readonly onStop?: (run: TrainingRun) => void;
}

/** Trains a document and scores it. Its threads have ended when this returns or throws. */
export async function trainDocument(
  document: NetworkDocument,
  context: LoadContext,
  options: TrainDocumentOptions,
): Promise<TrainingResult> {
  const run = await TrainingRun.start(document, context, options);
  try {
    options.onStart?.(run);
    await driveTraining(run.loop, options);
    options.onStop?.(run);
    return await run.finish();
  } finally {
    await run.dispose();
  }
}
