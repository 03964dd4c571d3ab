import * as vscode from 'vscode';
import type { EditCommand } from '../../editing/commands';
import type { RunActivity } from '../../protocol/messages';
import type { AppliedTrial } from '../../tuning/apply-trial';
import type { RunOutcome } from '../../worker/handlers/training';
import type { DocumentContext } from './document-context';
import type { RunHistoryController } from './run-history-controller';
import { RunResultController } from './run-result-controller';
import { TaskStatusItem } from './status-item';

const DEFAULT_THROTTLE_SECONDS = 4;

interface ActiveRun {
  /** `queued` until the worker is sent the request, and `loading` until the first step. */
  phase: 'queued' | 'loading' | 'running' | 'finalizing';
  isPaused: boolean;
  /** Trained in place of the document's layers and settings, which the result then also replaces. */
  readonly trial?: AppliedTrial;
  isStopped?: boolean;
  isDiscarded?: boolean;
  /** Resolved to end a run that has taken no step, without waiting for the worker. */
  readonly cancellation: PromiseWithResolvers<undefined>;
  readonly statusItem: TaskStatusItem;
}

const setsLearningRate = (command: EditCommand): boolean =>
  'path' in command && command.path.join() === 'training,learningRate';

/** Controls a document's training: one run at a time, whose result is applied as one undoable edit. */
export class RunController {
  readonly results: RunResultController;
  private activeRun?: ActiveRun;
  private throttleSeconds = DEFAULT_THROTTLE_SECONDS;
  private progress?: string;
  private trainsOnEdit = false;
  private runCompletion: Promise<void> = Promise.resolve();
  /** Resolves when the worker has left the latest run, which for a cancelled run is after `runCompletion`. */
  private workerCompletion: Promise<unknown> = Promise.resolve();
  /** Incremented to cancel a restart that waits for the active run to end. */
  private restartId = 0;

  constructor(
    private readonly context: DocumentContext,
    history: RunHistoryController,
  ) {
    this.results = new RunResultController(context, history, () => this.publishControls());
    this.publishControls();
  }

  get activity(): RunActivity {
    const { activeRun } = this;
    if (!activeRun) return 'idle';
    if (activeRun.phase === 'queued' || activeRun.phase === 'loading') return 'starting';
    return activeRun.isPaused ? 'paused' : 'running';
  }

  private get isReadOnly(): boolean {
    return vscode.workspace.fs.isWritableFileSystem(this.context.uri.scheme) === false;
  }

  /**
   * Starts a run, or resumes a paused one. With `fromScratch`, first stops the active run. Resolves when a new
   * run has ended.
   */
  async train(fromScratch: boolean, singleEpoch = false, trial?: AppliedTrial): Promise<void> {
    const { activeRun, context } = this;
    if (this.isReadOnly) {
      void vscode.window.showInformationMessage(
        'This version is read-only. Open the file itself to train it.',
      );
    } else if (!activeRun) {
      await (this.runCompletion = context.runWithReference(() =>
        this.executeRun(fromScratch, singleEpoch, trial),
      ));
    } else if (fromScratch || activeRun.isStopped || activeRun.phase === 'finalizing') {
      await this.restart(() => this.train(fromScratch, singleEpoch, trial));
    } else {
      this.setPaused(singleEpoch);
      if (singleEpoch) context.worker.send('stepEpoch');
    }
  }

  toggleTrainOnEdit(): void {
    this.trainsOnEdit = !this.trainsOnEdit;
    this.publishControls();
  }

  /** With `trainsOnEdit`, discards the active run and starts a new one from the document's weights. */
  handleEdit(command: EditCommand): void {
    const { activeRun, context } = this;
    if (!this.trainsOnEdit || (activeRun && setsLearningRate(command))) return;
    if (activeRun) activeRun.isDiscarded = true;
    void this.restart(
      () => this.train(false),
      async () => !(await context.getCurrentView())?.untrainableReason,
    );
  }

  setPaused(isPaused: boolean): void {
    if (this.activeRun) this.activeRun.isPaused = isPaused;
    this.sendThrottle();
  }

  setThrottle(seconds: number): void {
    this.throttleSeconds = seconds;
    this.sendThrottle();
  }

  /** Throttling is disabled while no webview is visible. */
  sendThrottle(): void {
    const { activeRun, context } = this;
    const seconds = context.views.hasVisiblePanel ? this.throttleSeconds : 0;
    if (activeRun) context.worker.send('setThrottle', { seconds, paused: activeRun.isPaused });
    this.publishControls();
  }

  stop(): void {
    const { activeRun } = this;
    this.restartId++;
    if (!activeRun) return;
    activeRun.isStopped = true;
    this.context.worker.send('stopTraining');
    // Loading a table is not cancellable. The worker completes it, since it may also be running a search.
    if (this.activity === 'starting') activeRun.cancellation.resolve(undefined);
  }

  /** The document cannot be edited during shutdown, so the best weights so far go to the run history. */
  async saveRunOnShutdown(): Promise<void> {
    const { activeRun, context } = this;
    if (this.activity === 'starting' || !context.worker.thread) return;
    if (activeRun) activeRun.isDiscarded = true;
    this.stop();
    await context.runWithReference(() => context.worker.request('saveLatestRun'));
  }

  handleRunStart(): void {
    if (this.activeRun?.phase === 'loading') this.activeRun.phase = 'running';
    this.publishControls();
    void this.context.refresh();
  }

  handleRunStop(): void {
    if (this.activeRun?.phase === 'running') this.activeRun.phase = 'finalizing';
    this.publishControls();
  }

  showProgress(text: string | undefined): void {
    if (text === this.progress) return;
    this.progress = text;
    this.activeRun?.statusItem.show(this.context.uri, text ?? '');
    this.publishControls();
  }

  /** Stops the active run and then calls `startRun`, unless a stop or another run is requested meanwhile. */
  private restart(startRun: () => Promise<void>, canStart?: () => Promise<boolean>): Promise<void> {
    this.stop();
    const { restartId, runCompletion } = this;
    return this.context.runWithReference(async () => {
      await runCompletion;
      const isAllowed = (await canStart?.()) ?? true;
      if (isAllowed && restartId === this.restartId && !this.activeRun) await startRun();
    });
  }

  private async executeRun(fromScratch: boolean, singleEpoch: boolean, trial?: AppliedTrial): Promise<void> {
    const run: ActiveRun = {
      phase: 'queued',
      trial,
      isPaused: singleEpoch,
      cancellation: Promise.withResolvers(),
      statusItem: new TaskStatusItem('Click to stop training, and keep the best weights so far', () =>
        this.stop(),
      ),
    };
    this.activeRun = run;
    this.results.clear();
    this.showProgress('starting');
    const request = this.workerCompletion.then(() => this.requestRun(run, fromScratch, singleEpoch));
    this.workerCompletion = request.catch(() => undefined);
    try {
      const outcome = await Promise.race([request, run.cancellation.promise]);
      if (outcome && !run.isDiscarded) await this.results.handleOutcome(outcome);
    } catch (error) {
      this.results.handleFailure(error);
    } finally {
      run.statusItem.dispose();
      [this.activeRun, this.progress] = [undefined, undefined];
      this.publishControls();
      void this.workerCompletion.then(() => this.context.refresh());
    }
  }

  private async requestRun(
    run: ActiveRun,
    fromScratch: boolean,
    singleEpoch: boolean,
  ): Promise<RunOutcome | undefined> {
    const { context } = this;
    const document = await context.enqueueTask(() => context.getDocument());
    if (run.isStopped) return undefined;
    run.phase = 'loading';
    this.sendThrottle();
    const retainedResultId = this.results.appliedResultId;
    const outcome = context.worker.request('train', {
      document,
      fromScratch,
      retainedResultId,
      trial: run.trial,
    });
    if (singleEpoch) context.worker.send('stepEpoch');
    return outcome;
  }

  private publishControls(): void {
    const { activity, activeRun, progress, throttleSeconds, trainsOnEdit } = this;
    this.context.views.showControls({
      ...this.results.controls,
      activity,
      progress,
      isPaused: activeRun?.isPaused,
      isFinalizing: activeRun?.phase === 'finalizing',
      throttleSeconds,
      readOnly: this.isReadOnly,
      trainsOnEdit,
    });
  }
}
