import * as vscode from 'vscode';
import { serializeError } from '../protocol/rpc';
import { WorkerClient } from '../worker/client';
import type { WorkerEvents } from '../worker/protocol';
import { getTableAliases } from './file-tracking/table-aliases';
import { logFailure } from './log';

/** In Restricted Mode, the only directories that may be read. */
export const getAllowedRoots = (): string[] | undefined =>
  vscode.workspace.isTrusted
    ? undefined
    : (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);

/** A read-only file system, such as Git's, is assumed to hold versions of files on the local disk. */
const isOnOtherFileSystem = ({ scheme }: vscode.Uri): boolean =>
  scheme !== 'file' && scheme !== 'untitled' && vscode.workspace.fs.isWritableFileSystem(scheme) !== false;

export function createWorkerClient(
  extensionUri: vscode.Uri,
  getDocumentUri: () => vscode.Uri,
  events: Partial<WorkerEvents> = {},
  onCrash?: () => void,
): WorkerClient {
  const getLocation = () => ({
    documentPath: getDocumentUri().fsPath,
    allowedRoots: getAllowedRoots(),
    isOnOtherFileSystem: isOnOtherFileSystem(getDocumentUri()),
    tableAliases: getTableAliases(getDocumentUri().fsPath),
  });
  return new WorkerClient({
    scriptPath: vscode.Uri.joinPath(extensionUri, 'dist/worker.js').fsPath,
    getLocation,
    events,
    onError: (error, method) => logFailure(getDocumentUri(), `Request ${method}`, serializeError(error)),
    onCrash(error) {
      logFailure(getDocumentUri(), 'Worker', serializeError(error));
      onCrash?.();
    },
  });
}
