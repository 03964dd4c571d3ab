// Hovers, completions, quick fixes and code lenses for a network that is open as text.

import * as vscode from 'vscode';
import { escapeMarkdown } from '../util/escape';
import type { Method, RequestParams, Result } from '../worker/handlers';
import type { DocumentRegistry } from './controllers/document-registry';
import { NETWORK_GLOB } from './document-type';
import { DIAGNOSTIC_SOURCE } from './text-diagnostics';
import { escapeUiText } from './ui-text';

const NETWORK_SELECTOR: vscode.DocumentSelector = { pattern: NETWORK_GLOB };

const createRange = (document: vscode.TextDocument, start: number, end: number) =>
  new vscode.Range(document.positionAt(start), document.positionAt(end));

export function registerLanguageFeatures(registry: DocumentRegistry): vscode.Disposable {
  /** Ignores errors: a document is often invalid during editing, and its diagnostic already reports that. */
  function tryRequest<M extends Method>(
    { uri }: vscode.TextDocument,
    method: M,
    ...params: RequestParams<M>
  ): Promise<Result<M> | undefined> {
    const controller = registry.getOrCreateController(uri);
    return controller
      .runWithReference(() => controller.worker.request(method, ...params))
      .catch(() => undefined);
  }
  const createOffsetRequest = (document: vscode.TextDocument, position: vscode.Position) => ({
    document,
    offset: document.offsetAt(position),
  });

  async function provideHover(document: vscode.TextDocument, position: vscode.Position) {
    const content = await tryRequest(document, 'provideHover', createOffsetRequest(document, position));
    if (!content) return undefined;
    const { title, lines, svg } = content;
    const markdown = new vscode.MarkdownString('#### ').appendMarkdown(escapeMarkdown(title));
    markdown.appendMarkdown(`\n${lines.map(escapeMarkdown).join('  \n')}`);
    if (svg)
      markdown.appendMarkdown(`\n\n![](data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')})`);
    return new vscode.Hover(markdown);
  }

  async function provideCompletionItems(document: vscode.TextDocument, position: vscode.Position) {
    const result = await tryRequest(document, 'provideCompletions', createOffsetRequest(document, position));
    return result?.names.map((name, index) => ({
      label: escapeUiText(JSON.stringify(name)),
      insertText: JSON.stringify(name),
      filterText: JSON.stringify(name),
      kind: result.kind === 'layer' ? vscode.CompletionItemKind.Module : vscode.CompletionItemKind.Field,
      detail: result.kind,
      sortText: String(index).padStart(6, '0'),
      range: createRange(document, result.start, result.end),
    }));
  }

  async function provideCodeActions(
    document: vscode.TextDocument,
    _: vscode.Range,
    context: vscode.CodeActionContext,
  ) {
    const diagnostics = context.diagnostics.filter(({ source }) => source === DIAGNOSTIC_SOURCE);
    const result =
      diagnostics.length > 0 ? await tryRequest(document, 'provideQuickFixes', { document }) : undefined;
    const createQuickFix = (title: string, effect: Pick<vscode.CodeAction, 'edit' | 'command'>) =>
      Object.assign(new vscode.CodeAction(escapeUiText(title), vscode.CodeActionKind.QuickFix), {
        diagnostics,
        ...effect,
      });
    const actions = (result?.fixes ?? []).map(({ title, edit: { offset, length, content } }) => {
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, createRange(document, offset, offset + length), content);
      return createQuickFix(title, { edit });
    });
    const title = 'Find the table…';
    return result?.isMissingFile
      ? [createQuickFix(title, { command: { title, command: 'mlp.findTable', arguments: [document.uri] } })]
      : actions;
  }

  async function provideCodeLenses({ uri }: vscode.TextDocument) {
    const view = await registry.findController(uri)?.getCurrentView();
    return Object.entries({
      ...(!view?.untrainableReason && { train: 'Train', trainFromScratch: 'Train from Scratch' }),
      openAsGraph: 'Open as Graph',
    }).map(
      ([name, title]) =>
        new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), {
          title,
          command: `mlp.${name}`,
          arguments: [uri],
        }),
    );
  }

  return vscode.Disposable.from(
    vscode.languages.registerHoverProvider(NETWORK_SELECTOR, { provideHover }),
    vscode.languages.registerCompletionItemProvider(NETWORK_SELECTOR, { provideCompletionItems }, '"'),
    vscode.languages.registerCodeActionsProvider(
      NETWORK_SELECTOR,
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.languages.registerCodeLensProvider(NETWORK_SELECTOR, { provideCodeLenses }),
  );
}
