// Reads committed versions of a document through VS Code's built-in Git extension.

import * as vscode from 'vscode';
import { findWeightFileNames } from '../model/file-names';
import type { CommittedWeights } from '../worker/committed-weights';
import { tryReadFile } from './read-file';

/** The subset of the Git extension's API that is used. */
interface GitExtension {
  readonly enabled: boolean;
  getAPI(version: 1): {
    toGitUri(uri: vscode.Uri, ref: string): vscode.Uri;
    getRepository(uri: vscode.Uri): { state: { onDidChange: vscode.Event<void> } } | null;
  };
}

const getGitExtension = () => vscode.extensions.getExtension<GitExtension>('vscode.git');

export const isGitUri = ({ scheme }: vscode.Uri): boolean => scheme === 'git';

/** Whether `uri` is the version on the left side of a Source Control diff. */
export const isDiffBaseUri = (uri: vscode.Uri): boolean =>
  isGitUri(uri) && (JSON.parse(uri.query) as { ref?: string }).ref === '~';

/** Returns undefined if Git is unavailable or HEAD does not contain the file. */
export async function findHeadUri(uri: vscode.Uri): Promise<vscode.Uri | undefined> {
  const git = await getGitExtension()?.activate();
  const headUri = git?.enabled ? git.getAPI(1).toGitUri(vscode.Uri.file(uri.fsPath), 'HEAD') : undefined;
  return headUri && (await tryReadFile(headUri))?.length ? headUri : undefined;
}

/**
 * Calls `listener` whenever Git has refreshed the status of the repository of `uri`, as after a commit or a
 * checkout. Call this after `uri` has been read, which opens the repository.
 */
export const watchRepository = (uri: vscode.Uri, listener: () => void): vscode.Disposable | undefined =>
  getGitExtension()
    ?.exports.getAPI(1)
    .getRepository(vscode.Uri.file(uri.fsPath))
    ?.state.onDidChange(listener);

/**
 * Reads the weight files that a Git version references, since later runs evict them from the working tree.
 */
export async function readCommittedWeights(
  document: Pick<vscode.TextDocument, 'uri' | 'getText'>,
): Promise<CommittedWeights | undefined> {
  const { uri } = document;
  if (!isGitUri(uri)) return undefined;
  const files = new Map<string, Uint8Array>();
  for (const name of findWeightFileNames(document.getText())) {
    const siblingUri = vscode.Uri.joinPath(uri, '..', name);
    const query = JSON.stringify({ ...(JSON.parse(uri.query) as object), path: siblingUri.fsPath });
    const bytes = await tryReadFile(siblingUri.with({ query }));
    if (bytes) files.set(name, bytes);
  }
  return files;
}
