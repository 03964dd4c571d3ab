// Request handlers that start and control a run.

import { randomUUID } from 'node:crypto';
import { parseDocument } from '../../document/parse';
import type { NetworkDocument } from '../../document/schema';
import { describeRun } from '../../evaluation/format-report';
import { openHistory } from '../../run-history/history-index';
import { createRunRecorder } from '../../run-history/runs';
import type { DriveOptions } from '../../training/driver';
import { trainDocument, type TrainingReport } from '../../training/train';
import { PendingTrial, type AppliedTrial } from '../../tuning/apply-trial';
import type { Diagnostic } from '../../util/diagnostics';
import { RunError } from '../../util/errors';
import { formatCount, formatPrimaryMetric } from '../../util/format';
import { createRunResult } from '../run-result-store';
import type { RunTracker } from '../run-tracker';
import type { ThrottleSettings } from '../training-throttle';
import type { RunState, WorkerSession } from '../worker-session';

/** Each status bar update makes VS Code recompute its window layout, so updates are infrequent. */
const PROGRESS_INTERVAL_MS = 1000;

interface TrainParams {
  readonly text: string;
  readonly fromScratch: boolean;
  readonly trial?: AppliedTrial;
  /** The earlier result that can still be reset. All others are deleted when this run has a result. */
  readonly retainedResultId?: string;
}

export interface RunOutcome {
  readonly resultId: string;
  /** `fitted.fingerprint.weights` of the result. */
  readonly weightsFingerprint: string;
  readonly summary: string;
  readonly warnings: readonly Diagnostic[];
}

function formatSummary(report: TrainingReport): string {
  const { metrics, heldOut } = report;
  const [splitLabel, scores] = (
    [
      ['Test', metrics.test],
      ['Validation', metrics.validation],
      ['Out-of-fold', metrics.outOfFold],
    ] as const
  ).find(([, splitScores]) => splitScores) ?? ['Training', metrics.train];
  if (!scores) return describeRun(report);
  const qualifier = heldOut || splitLabel === 'Training' ? '' : ' (not held out)';
  return `${describeRun(report)} ${splitLabel} ${formatPrimaryMetric(scores)}${qualifier}.`;
}

function createThrottleOptions({ throttle, notifyHost }: WorkerSession): DriveOptions {
  let lastReportTime = -Infinity;
  return {
    getEpochLimit: (loop) => throttle.getEpochLimit(loop),
    onProgress({ epoch, maxEpochCount }, isThrottled) {
      throttle.isUnthrottled = !isThrottled;
      if (performance.now() - lastReportTime < PROGRESS_INTERVAL_MS) return;
      lastReportTime = performance.now();
      notifyHost('onProgress', `epoch ${formatCount(epoch)} of ${formatCount(maxEpochCount)}`);
    },
  };
}

/** Returns undefined if the run is stopped before its first epoch completes. */
async function executeRun(
  session: WorkerSession,
  state: RunState,
  document: NetworkDocument,
  { fromScratch, retainedResultId, trial }: TrainParams,
): Promise<RunOutcome | undefined> {
  const { editor, throttle, notifyHost } = session;
  const pendingTrial = (editor.pendingTrial = trial && new PendingTrial(document, trial));
  let tracker: RunTracker | undefined;
  const pendingHistory = openHistory(session.location.documentPath);
  let recordRun: ReturnType<typeof createRunRecorder>;
  try {
    const result = await trainDocument(editor.applyPendingTrial(document), session.createLoadContext(), {
      ...createThrottleOptions(session),
      fromScratch,
      threads: session.threads,
      stopSignal: state.abortController.signal,
      onStart(run) {
        // The host has already ended a run that was stopped while loading.
        if (state.abortController.signal.aborted) return;
        recordRun = createRunRecorder(run, fromScratch);
        tracker = editor.trackRun(run, () => notifyHost('onRunStart'));
        notifyHost('onRunStart');
      },
      onStop() {
        throttle.isUnthrottled = false;
        notifyHost('onRunStop');
        tracker?.recordLastEpoch();
      },
    });
    tracker?.recordBestEpoch();
    let savePromise: Promise<void> | undefined;
    state.save = () => (savePromise ??= pendingHistory.then((history) => recordRun(result, history)));

    const [{ report, changes }, { resultId }] = [result, state];
    await session.runResults.deleteAllExcept(retainedResultId);
    await session.runResults.set(resultId, createRunResult(document, changes, pendingTrial?.settings));
    return {
      resultId,
      weightsFingerprint: changes.fitted.fingerprint.weights,
      summary: formatSummary(report),
      warnings: report.diagnostics.filter(({ severity }) => severity === 'warning'),
    };
  } catch (error) {
    if (error instanceof RunError && error.code === 'stopped') return undefined;
    throw error;
  } finally {
    throttle.isUnthrottled = false;
    tracker?.deactivate();
  }
}

export const trainingHandlers = {
  /** Sets `latestRun` synchronously, so that a stop request during loading applies to this run. */
  train(session: WorkerSession, params: TrainParams) {
    const document = parseDocument(params.text);
    const state: RunState = {
      resultId: randomUUID(),
      abortController: new AbortController(),
      dataSpec: document.data,
    };
    session.latestRun = state;
    session.editor.releaseRun();
    session.throttle.reset();
    const outcome = executeRun(session, state, document, params);
    state.completion = outcome.catch(() => undefined);
    return outcome;
  },

  stopTraining: ({ latestRun }: WorkerSession) => latestRun?.abortController.abort(),

  stepEpoch: ({ throttle }: WorkerSession) => throttle.stepEpoch(),

  setThrottle({ throttle }: WorkerSession, { seconds, paused }: ThrottleSettings) {
    throttle.settings = { seconds, paused };
  },
};
