import type * as vscode from 'vscode';
import type { TextEdit } from '../../document/serialize';
import type { PageName } from '../../protocol/messages';
import type { NetworkView } from '../../protocol/view-types';
import type { Diagnostic } from '../../util/diagnostics';
import type { WorkerClient } from '../../worker/client';
import type { WebviewGroup } from './webview-group';

export type ComputeEdit = (document: vscode.TextDocument) => Promise<TextEdit | undefined>;

export const EDIT_REJECTED: Diagnostic = {
  code: 'file-unwritable',
  severity: 'error',
  message: 'The file could not be changed.',
};

/** The services of a `DocumentController` that its run, run history and tuning controllers use. */
export interface DocumentContext {
  readonly uri: vscode.Uri;
  readonly worker: WorkerClient;
  readonly views: WebviewGroup;
  getDocument(): Promise<vscode.TextDocument>;
  /** Waits for pending refreshes. Returns undefined if no editor has shown the document, or it is invalid. */
  getCurrentView(): Promise<NetworkView | undefined>;
  /** Whether the file no longer exists and no editor shows it. */
  isDeleted(): Promise<boolean>;
  /** Prevents disposal of the document's controller until `task` settles. */
  runWithReference<T>(task: () => Promise<T>): Promise<T>;
  /** Runs tasks serially, so that each sees the edits of the previous one. */
  enqueueTask<T>(task: () => Promise<T>): Promise<T>;
  /** Applies the result of `computeEdit` as one undo step. Returns false if there is no edit or it fails. */
  applyTextEdit(computeEdit: ComputeEdit): Promise<boolean>;
  /** Updates the webviews and diagnostics from the document's current text. */
  refresh(): Promise<void>;
  /** Also opens the graph editor if none is visible. */
  showPage(name: PageName): Promise<void>;
}
