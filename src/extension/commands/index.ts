import * as vscode from 'vscode';
import type { DocumentController } from '../controllers/document-controller';
import type { DocumentRegistry } from '../controllers/document-registry';
import { VIEW_TYPE } from '../document-type';
import { commitDraftEdits } from '../draft-edit';
import { openAsText } from '../text-diagnostics';
import { actionHandlers } from './actions';
import { runImportCommand } from './import';
import { createNetworkFromData, createNetworkFromTemplate } from './new-network';
import { openExample } from './open-example';
import { getActiveNetworkUri, pickNetwork } from './pickers';

export type CommandHandlers = Record<string, (...args: unknown[]) => unknown>;

const toUri = (argument: unknown): vscode.Uri | undefined =>
  argument instanceof vscode.Uri ? argument : undefined;

/** Creates a command that acts on its URI argument, else the active network, else one that the user picks. */
const createUriCommand =
  (handler: (uri: vscode.Uri, otherArgument?: vscode.Uri) => unknown) =>
  async (uriArgument: unknown, otherArgument: unknown) => {
    const uri = toUri(uriArgument) ?? getActiveNetworkUri() ?? (await pickNetwork());
    if (uri) await handler(uri, toUri(otherArgument));
  };

export function createCommandHandlers(
  context: vscode.ExtensionContext,
  registry: DocumentRegistry,
): CommandHandlers {
  const createDocumentCommand = (
    action: (controller: DocumentController, otherUri?: vscode.Uri) => Promise<void> | void,
  ) =>
    createUriCommand((uri, otherUri) => {
      const controller = registry.getOrCreateController(uri);
      return controller.runWithReference(async () => {
        await commitDraftEdits(controller);
        await action(controller, otherUri);
      });
    });

  /** Creates a command that acts on the active network's run, or on all runs if that network is idle. */
  const createRunCommand =
    (action: (controller: DocumentController) => Promise<void> | void) => async (uriArgument: unknown) => {
      const busyControllers = registry.allControllers.filter(
        ({ run, studies }) => run.activity !== 'idle' || studies.isBusy,
      );
      const uri = toUri(uriArgument) ?? getActiveNetworkUri();
      const targetControllers = busyControllers.filter(
        (controller) => uri && controller === registry.findController(uri),
      );
      for (const controller of targetControllers.length > 0 || toUri(uriArgument)
        ? targetControllers
        : busyControllers)
        await action(controller);
    };

  return {
    'mlp.newNetwork': createNetworkFromTemplate,
    'mlp.newFromData': (table) => createNetworkFromData(registry, toUri(table)),
    'mlp.import': (model, destination) =>
      runImportCommand(context.extensionUri, toUri(model), toUri(destination)),
    'mlp.openExample': (name) => openExample(context, name),
    'mlp.train': createDocumentCommand(actionHandlers.train),
    'mlp.trainFromScratch': createDocumentCommand(actionHandlers.trainFromScratch),
    'mlp.pause': createRunCommand(actionHandlers.pause),
    'mlp.stop': createRunCommand(({ run, studies }) => (run.activity === 'idle' ? studies : run).stop()),
    'mlp.evaluate': createDocumentCommand(actionHandlers.evaluate),
    'mlp.predict': createDocumentCommand(actionHandlers.predict),
    'mlp.tune': createDocumentCommand((controller) =>
      controller.showPage('Tune').then(() => controller.studies.runSearch()),
    ),
    'mlp.export': createDocumentCommand(actionHandlers.export),
    'mlp.saveFigure': createDocumentCommand(actionHandlers.saveFigure),
    'mlp.compare': createDocumentCommand(actionHandlers.compare),
    'mlp.findTable': createDocumentCommand(actionHandlers.findTable),
    'mlp.openAsText': createUriCommand((uri) => openAsText(uri)),
    'mlp.openAsGraph': createUriCommand((uri) =>
      vscode.commands.executeCommand('vscode.openWith', uri, VIEW_TYPE),
    ),
  };
}
