// Handlers for the requests of a graph editor's webview.

import type * as vscode from 'vscode';
import type { HostMethods } from '../protocol/messages';
import type { Diagnostic } from '../util/diagnostics';
import { actionHandlers } from './commands/actions';
import { handleSaveRequest } from './commands/save';
import type { DocumentController } from './controllers/document-controller';
import type { DraftEditHolder } from './draft-edit';
import { logFailure, outputChannel } from './log';
import { openAsText } from './text-diagnostics';

export function createWebviewHandlers(
  panel: vscode.WebviewPanel,
  getController: () => DocumentController,
  draftHolder: DraftEditHolder,
): HostMethods {
  /** Responds after the refresh, so that the webview already has the edited content. */
  async function completeEdit(edit: Promise<Diagnostic | undefined>): Promise<Diagnostic | undefined> {
    const diagnostic = await edit;
    await getController().waitForPendingTasks();
    return diagnostic;
  }

  return {
    replayState() {
      getController().views.replayState(panel);
      void getController().studies.restoreStudies();
    },
    executeQueries: (queries) => getController().worker.request('executeQueries', { queries }),
    runAction: (action) => actionHandlers[action](getController()),
    setThrottle: (seconds) => getController().run.setThrottle(seconds),
    applyEdit: (command, { epoch }) => completeEdit(getController().applyEditCommand(command, epoch)),
    setDraftEdit: (draft) => draftHolder.setDraft(draft),
    commitDraftEdit: () => completeEdit(draftHolder.commit()),
    applyEpochWeights: (epoch) => completeEdit(getController().run.results.applyEpochWeights(epoch)),
    applyTrial: (trialNumber) => completeEdit(getController().studies.applyTrial(trialNumber)),
    restoreRun: (run, checkpointKind) =>
      completeEdit(getController().history.restoreRun(run, checkpointKind)),
    listRuns: () => getController().history.listRuns(),
    deleteRun: (run) => getController().history.deleteRun(run),
    runSearch: (budget) => getController().studies.runSearch(budget),
    crossValidate: (foldCount) => getController().studies.crossValidate(foldCount),
    stopStudy: () => getController().studies.stop(),
    saveFile: (request) => handleSaveRequest(getController().uri, request),
    revealDiagnostic: ({ range }) => openAsText(getController().uri, range),
    logError: (error) => logFailure(getController().uri, 'Webview script', error),
    showLog: () => outputChannel.show(true),
  };
}
