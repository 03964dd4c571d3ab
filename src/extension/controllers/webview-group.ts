import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import type { ControlsState, EditorContent, StudiesState, WebviewMethods } from '../../protocol/messages';
import type { Notify } from '../../protocol/rpc';
import type { PredictionsView } from '../../worker/predictions-view';
import type { EvaluationTable } from '../../worker/scored-model';

type NotifyWebview = Notify<WebviewMethods>;

/**
 * The webview panels of one document, and their latest state, which is replayed to panels that open later.
 */
export class WebviewGroup {
  content?: EditorContent;
  controls?: ControlsState;
  predictions?: PredictionsView;
  evaluationTable?: EvaluationTable;
  private contentId = '';
  private studies?: StudiesState;
  private readonly panels = new Map<vscode.WebviewPanel, NotifyWebview>();
  private sendPendingNotification?: (notify: NotifyWebview) => void;

  get panelCount(): number {
    return this.panels.size;
  }

  get hasVisiblePanel(): boolean {
    return this.panels.keys().some(({ visible }) => visible);
  }

  addPanel(panel: vscode.WebviewPanel, notify: NotifyWebview): void {
    this.panels.set(panel, notify);
  }

  removePanel(panel: vscode.WebviewPanel): void {
    this.panels.delete(panel);
  }

  hasPanel(panel: vscode.WebviewPanel): boolean {
    return this.panels.has(panel);
  }

  adoptPanels({ panels }: WebviewGroup): void {
    for (const [panel, notify] of panels) {
      this.addPanel(panel, notify);
      this.replayState(panel);
    }
    panels.clear();
  }

  replayState(panel: vscode.WebviewPanel): void {
    const notify = this.panels.get(panel);
    if (!notify) return;
    if (this.controls) notify('setControls', this.controls);
    if (this.content) notify('setContent', this.content, this.contentId);
    if (this.studies) notify('setStudies', this.studies);
    if (this.predictions) notify('setPredictions', this.predictions);
    if (this.evaluationTable) notify('setEvaluation', { table: this.evaluationTable });
    this.sendPendingNotification?.(notify);
    this.sendPendingNotification = undefined;
  }

  readonly notifyAll: NotifyWebview = (method, ...args) => {
    for (const notify of this.panels.values()) notify(method, ...args);
  };

  /** Notifies the active panel, else a visible one, else the next one that becomes ready. */
  readonly notifyOne: NotifyWebview = (method, ...args) => {
    const entries = [...this.panels];
    const entry = entries.find(([{ active }]) => active) ?? entries.find(([{ visible }]) => visible);
    if (entry) entry[1](method, ...args);
    else this.sendPendingNotification = (notify) => notify(method, ...args);
  };

  showControls(controls: ControlsState): void {
    this.controls = controls;
    this.notifyAll('setControls', controls);
  }

  showContent(content: EditorContent): void {
    [this.content, this.contentId] = [content, randomUUID()];
    this.notifyAll('setContent', content, this.contentId);
  }

  showStudies(studies: StudiesState): void {
    this.studies = studies;
    this.notifyAll('setStudies', studies);
  }

  /** Without `table`, the Evaluate page scores the document's own splits. */
  showEvaluation(table?: EvaluationTable): void {
    this.evaluationTable = table;
    this.notifyAll('setEvaluation', { table });
  }

  showPredictions(predictions: PredictionsView): void {
    this.predictions = predictions;
    this.notifyAll('setPredictions', predictions);
  }
}
