import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { escapeUiText, getUriFileName } from '../ui-text';

/** A status bar item for a long-running task. Clicking it stops that task, and no other of its document. */
export class TaskStatusItem {
  private readonly item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  private readonly stopCommand: vscode.Disposable;

  constructor(tooltip: string, stopTask: () => void) {
    const commandId = `_mlp.stopTask.${randomUUID()}`;
    this.stopCommand = vscode.commands.registerCommand(commandId, stopTask);
    [this.item.tooltip, this.item.command] = [tooltip, commandId];
  }

  show(networkUri: vscode.Uri, text: string): void {
    // An animated icon would repaint the window 60 times per second, taking CPU time from training.
    this.item.text = `$(pulse) ${escapeUiText(`${getUriFileName(networkUri)}: ${text}`)}`;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
    this.stopCommand.dispose();
  }
}
