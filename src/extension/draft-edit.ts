// The edit for the text that is being typed in a webview. VS Code discards a hidden or closed webview without
// notice, so the host holds the edit from the first keystroke, and applies it once the typing has ended.

import { setImmediate as waitForNextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { DraftEdit, EditResponse } from '../protocol/messages';
import type { DocumentController } from './controllers/document-controller';
import { VIEW_TYPE } from './document-type';
import { escapeUiText, getUriFileName } from './ui-text';

const liveHolders = new Set<DraftEditHolder>();

/** Holds the draft of one panel, and commits it when the document is saved or the panel is hidden or closed. */
export class DraftEditHolder {
  private draft: DraftEdit | null = null;
  private response: EditResponse = Promise.resolve(undefined);
  private isPanelVisible = true;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    panel: vscode.WebviewPanel,
    readonly getController: () => DocumentController,
  ) {
    liveHolders.add(this);
    this.subscriptions = [
      panel.onDidChangeViewState(() => {
        this.isPanelVisible = panel.visible;
        if (!panel.visible) void this.commitLatestDraft();
      }),
      vscode.workspace.onWillSaveTextDocument((event) => {
        // Auto Save after a delay can occur between two keystrokes.
        const isManual = event.reason === vscode.TextDocumentSaveReason.Manual;
        if (isManual && event.document.uri.toString() === getController().uri.toString())
          event.waitUntil(this.commitLatestDraft());
      }),
    ];
  }

  setDraft(draft: DraftEdit | null): void {
    this.draft = draft;
  }

  /** Applies the draft. If it has been committed already, returns the response of that commit. */
  commit(): EditResponse {
    const { draft } = this;
    this.draft = null;
    if (draft) this.response = this.applyDraft(draft);
    return this.response;
  }

  /**
   * For an event of VS Code. The RPC channel dispatches asynchronously, so an event can overtake the drafts
   * that arrive in the same turn of the event loop.
   */
  commitLatestDraft(): EditResponse {
    return this.getController().runWithReference(() => waitForNextTurn().then(() => this.commit()));
  }

  dispose(): void {
    this.isPanelVisible = false;
    void this.commitLatestDraft();
    liveHolders.delete(this);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async applyDraft({ label, command, epoch }: DraftEdit): EditResponse {
    const controller = this.getController();
    const diagnostic = await controller.applyEditCommand(command, epoch);
    // VS Code would reopen the dirty document in an inactive tab, which has no dirty marker until it is shown.
    if (controller.views.panelCount === 0 && (await controller.getDocument()).isDirty)
      await vscode.commands.executeCommand('vscode.openWith', controller.uri, VIEW_TYPE);
    if (diagnostic && !this.isPanelVisible) {
      const outcome = diagnostic.severity === 'error' ? 'was not changed' : 'was changed';
      const message = `${getUriFileName(controller.uri)}: "${label}" ${outcome}. ${diagnostic.message}`;
      void vscode.window.showWarningMessage(escapeUiText(message));
    }
    return diagnostic;
  }
}

/** A command that a key binding runs does not take the focus from the field that is being typed in. */
export async function commitDraftEdits(controller: DocumentController): Promise<void> {
  for (const holder of liveHolders)
    if (holder.getController() === controller) await holder.commitLatestDraft();
}
