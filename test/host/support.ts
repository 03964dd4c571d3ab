import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { waitUntil } from '../support/wait-until';

export const workspaceDirectory = vscode.workspace.workspaceFolders[0].uri.fsPath;
export const extension = vscode.extensions.getExtension('mlp-studio.mlp-studio');
export const executeCommand = (command, ...args) => vscode.commands.executeCommand(command, ...args);

export const MOONS = { generate: { name: 'moons' }, targets: ['class'] };
export const SHORT_DOCUMENT = {
  data: MOONS,
  layers: [{ units: 3 }, {}],
  training: { algorithm: 'adam', learningRate: 0.05, epochs: 10 },
};
export const ENDLESS_DOCUMENT = { data: MOONS, training: { algorithm: 'adam', epochs: 1e9 } };
/** Too many weights to store inline, so they go to a weight file. */
export const LARGE_LAYERS = [{ units: 120 }, { units: 120 }, {}];
export const TABLE_CSV = `x,y\n${Array.from({ length: 40 }, (_, row) => `${row},${row / 7}\n`).join('')}`;
let documentCount = 0;

export const getWorkspaceUri = (name) => vscode.Uri.file(join(workspaceDirectory, name));
export const findController = (uri) => extension.exports.studio?.registry.findController(uri);
export const parseText = (document) => JSON.parse(document.getText());
export const readSavedDocument = (name) => JSON.parse(readFileSync(getWorkspaceUri(name).fsPath, 'utf8'));
export const listWeightFiles = (name) =>
  readdirSync(join(workspaceDirectory, name)).filter((fileName) => fileName.endsWith('.safetensors'));
export const getDiagnostics = (uri) =>
  vscode.languages.getDiagnostics(uri).filter(({ source }) => source === 'mlp');
export const findPosition = (document, substring) =>
  document.positionAt(document.getText().indexOf(substring) + 1);

export function writeWorkspaceFile(name, contents) {
  const uri = getWorkspaceUri(name);
  mkdirSync(dirname(uri.fsPath), { recursive: true });
  writeFileSync(
    uri.fsPath,
    typeof contents === 'string' ? contents : JSON.stringify({ version: 1, ...contents }, undefined, 2),
  );
  return uri;
}

export async function openText(content, name = `network${++documentCount}.mlp.json`) {
  return (await vscode.window.showTextDocument(writeWorkspaceFile(name, content), { preview: false }))
    .document;
}

export async function openGraph(uri) {
  await executeCommand('mlp.openAsGraph', uri);
  await waitUntil(() => findController(uri)?.views.content, 'the graph');
  findController(uri).run.setThrottle(0);
  return findController(uri);
}

/** Queries the worker, since the status bar shows the epoch only once a second. */
export function waitForFirstEpoch(controller) {
  return waitUntil(async () => {
    const revision = controller.views.content?.view?.revision;
    if (controller.run.activity !== 'running' || revision === undefined) return false;
    const [{ result }] = await controller.worker.request('executeQueries', {
      queries: [{ type: 'progress', params: {}, revision }],
    });
    return result?.epoch > 0;
  }, 'an epoch');
}

/** Starts training from the palette, and waits for its first epochs. */
export async function startEndlessRun(content = ENDLESS_DOCUMENT, name?) {
  const document = await openText(content, name);
  const completion = executeCommand('mlp.train');
  const controller = await waitUntil(() => findController(document.uri), 'the controller');
  await waitForFirstEpoch(controller);
  return { document, controller, completion };
}

export async function closeAllEditors() {
  for (const controller of extension.exports.studio.registry.allControllers)
    await controller.run.results.resolvePendingResult(false);
  await waitUntil(async () => {
    await executeCommand('workbench.action.revertAndCloseActiveEditor');
    return vscode.window.tabGroups.all.every(({ tabs }) => tabs.length === 0);
  }, 'the editors to close');
  await waitUntil(
    () => extension.exports.studio.registry.allControllers.length === 0,
    'the controllers to be released',
  );
}
