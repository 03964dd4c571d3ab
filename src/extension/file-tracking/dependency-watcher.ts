import { dirname } from 'node:path';
import * as vscode from 'vscode';

/** Calls `onChange` when a table or weight file that a document reads is modified, created or deleted. */
export class DependencyWatcher {
  private readonly paths = new Set<string>();
  private readonly watchersByDirectory = new Map<string, vscode.FileSystemWatcher>();

  constructor(private readonly onChange: () => void) {}

  watchPath(path: string): void {
    const { fsPath } = vscode.Uri.file(path);
    this.paths.add(fsPath);
    const directory = dirname(fsPath);
    if (this.watchersByDirectory.has(directory)) return;
    // A file name may contain glob characters, so the whole directory is watched.
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(vscode.Uri.file(directory), '*'),
    );
    for (const subscribe of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) {
      subscribe((changedUri) => {
        if (this.paths.has(changedUri.fsPath)) this.onChange();
      });
    }
    this.watchersByDirectory.set(directory, watcher);
  }

  clear(): void {
    for (const watcher of this.watchersByDirectory.values()) watcher.dispose();
    this.watchersByDirectory.clear();
    this.paths.clear();
  }
}
