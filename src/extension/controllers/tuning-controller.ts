import * as vscode from 'vscode';
import type { EditorContent, SearchBudget, StudiesState } from '../../protocol/messages';
import { isScoredTrial } from '../../tuning/leaderboard';
import type { StudyKind } from '../../tuning/study-history';
import type { Diagnostic } from '../../util/diagnostics';
import { reportFailure } from '../log';
import { showErrorDiagnostic } from '../notifications';
import { escapeUiText, getUriFileName } from '../ui-text';
import type { DocumentContext } from './document-context';
import { RunController } from './run-controller';
import { TaskStatusItem } from './status-item';

/** A running search is saved at this interval, so that its trials outlast a window reload. */
const SAVE_INTERVAL_MS = 2000;

const hasScores = ({ search, crossValidation }: StudiesState, kind: StudyKind): boolean =>
  kind === 'search' ? (search?.result?.trials.some(isScoredTrial) ?? false) : !!crossValidation?.result;

/** Controls a document's search and cross-validation. Only one runs at a time, since each uses all cores. */
export class TuningController {
  private state: StudiesState = {};
  private isStopped = false;
  private statusItem?: TaskStatusItem;
  /** The `sourceKey` of the latest content. */
  private sourceKey?: string;
  private lastSaveTime = -Infinity;

  constructor(
    private readonly context: DocumentContext,
    private readonly run: RunController,
  ) {}

  get isBusy(): boolean {
    return this.state.running !== undefined;
  }

  async runSearch(budget?: SearchBudget): Promise<void> {
    const { context } = this;
    if (this.isBusy) return;
    await context.runWithReference(async () => {
      let bestLayersLabel: string | undefined;
      await this.runStudy('search', async (document) => {
        const response = await context.worker.request('runSearch', { document, budget });
        ({ bestLayersLabel } = response);
        return { result: response.result };
      });
      if (bestLayersLabel && !context.views.hasVisiblePanel) await this.notifyBestTrial(bestLayersLabel);
    });
  }

  async crossValidate(foldCount: number): Promise<void> {
    const { worker } = this.context;
    if (this.isBusy) return;
    await this.runStudy('crossValidation', async (document) => ({
      result: await worker.request('crossValidate', { document, foldCount }),
    }));
  }

  stop(): void {
    if (!this.isBusy) return;
    this.isStopped = true;
    this.context.worker.send('stopStudy');
  }

  /** Shows the saved search and cross-validation, unless there are newer ones. */
  async restoreStudies(): Promise<void> {
    const { context } = this;
    // A failure is logged by the worker's client, and leaves the pages empty.
    const saved = await context
      .enqueueTask(() => context.worker.request('loadStudies'))
      .catch(() => undefined);
    const { search = saved?.search, crossValidation = saved?.crossValidation } = this.state;
    if (search !== this.state.search || crossValidation !== this.state.crossValidation)
      this.setState({ ...this.state, search, crossValidation });
  }

  /** Trains a trial from scratch. The document gets its layers, settings and weights in one edit. */
  applyTrial(trialNumber: number): Promise<Diagnostic | undefined> {
    const trial = this.state.search?.result?.trials.find((candidate) => candidate.number === trialNumber);
    if (this.run.activity !== 'idle')
      return Promise.resolve({ code: 'invalid-edit', severity: 'error', message: 'Stop the run first.' });
    if (trial) void this.run.train(true, false, trial);
    return Promise.resolve(undefined);
  }

  /** An error is obsolete once the text or the table has changed. */
  handleRefresh({ sourceKey }: EditorContent): void {
    if (sourceKey === this.sourceKey) return;
    this.sourceKey = sourceKey;
    for (const kind of ['search', 'crossValidation'] as const)
      if (this.state[kind]?.error)
        this.setState({ ...this.state, [kind]: { ...this.state[kind], error: undefined } });
  }

  updateStudy<Kind extends StudyKind>(kind: Kind, changes: StudiesState[Kind]): void {
    this.setState({ ...this.state, [kind]: { ...this.state[kind], ...changes } });
    this.statusItem?.show(this.context.uri, kind === 'search' ? 'tuning' : 'cross-validating');
    if (performance.now() - this.lastSaveTime >= SAVE_INTERVAL_MS) this.saveStudy(kind);
  }

  private setState(state: StudiesState): void {
    this.state = state;
    this.context.views.showStudies(state);
  }

  /** Does nothing if the study has no scores. A failure is logged, and the study remains in memory. */
  private saveStudy(kind: StudyKind): void {
    const { context, state } = this;
    if (!hasScores(state, kind)) return;
    this.lastSaveTime = performance.now();
    const study = { ...state[kind], error: undefined };
    context.enqueueTask(() => context.worker.request('saveStudy', { kind, study })).catch(() => undefined);
  }

  /** A study that is stopped or fails before it has scores leaves the previous one's. */
  private runStudy<Kind extends StudyKind>(
    kind: Kind,
    execute: (document: vscode.TextDocument) => Promise<StudiesState[Kind]>,
  ): Promise<void> {
    const previousState = this.state;
    const { context } = this;
    [this.state, this.isStopped] = [{ ...this.state, running: kind, [kind]: undefined }, false];
    this.statusItem = new TaskStatusItem('Click to stop', () => this.stop());
    const task = async () => {
      try {
        this.updateStudy(kind, {});
        await context.refresh();
        const document = await context.getDocument();
        this.updateStudy(kind, { fingerprints: context.views.content?.view?.fingerprints });
        if (!this.isStopped) this.updateStudy(kind, await execute(document));
      } catch (error) {
        if (this.isStopped) return;
        const diagnostic = reportFailure(context.uri, error);
        this.updateStudy(kind, { error: diagnostic });
        if (!context.views.hasVisiblePanel) showErrorDiagnostic(context.uri, diagnostic);
      } finally {
        this.saveStudy(kind);
        const keepsPrevious = !hasScores(this.state, kind) && hasScores(previousState, kind);
        const study = keepsPrevious
          ? { ...previousState[kind], error: this.state[kind]?.error }
          : this.state[kind];
        this.statusItem?.dispose();
        this.statusItem = undefined;
        this.setState({ ...this.state, running: undefined, [kind]: study });
      }
    };
    return context.runWithReference(task);
  }

  private async notifyBestTrial(layersLabel: string): Promise<void> {
    const { uri } = this.context;
    const message = `The search for ${getUriFileName(uri)} has ended. The best network is ${layersLabel}.`;
    if (await vscode.window.showInformationMessage(escapeUiText(message), 'Show the Trials'))
      await this.context.showPage('Tune');
  }
}
