import { basename } from 'node:path';
import * as vscode from 'vscode';
import { EXPORT_FORMATS, type ExportFormat } from '../../export/formats';
import { getFileStem } from '../../model/file-names';
import type { DocumentController } from '../controllers/document-controller';
import { showError } from '../notifications';
import { escapeUiText } from '../ui-text';

async function pickExportTarget({
  uri,
}: DocumentController): Promise<{ format: ExportFormat; path: string } | undefined> {
  const items = (Object.keys(EXPORT_FORMATS) as ExportFormat[]).map((format) => ({
    format,
    label: EXPORT_FORMATS[format].title,
    description: EXPORT_FORMATS[format].detail,
  }));
  const selection = await vscode.window.showQuickPick(items, { placeHolder: 'Export the network as' });
  if (!selection) return undefined;
  const { title, extension } = EXPORT_FORMATS[selection.format];
  const target = await vscode.window.showSaveDialog({
    title: `Export as ${title}`,
    defaultUri: vscode.Uri.joinPath(uri, '..', `${getFileStem(uri.fsPath)}.${extension}`),
    filters: { [title]: [extension] },
  });
  return target && { format: selection.format, path: target.fsPath };
}

export function runExportCommand(controller: DocumentController): Promise<void> {
  return controller.runWithReference(async () => {
    const target = await pickExportTarget(controller);
    if (!target) return;
    try {
      const { files, notices } = await controller.worker.request('exportModel', {
        document: await controller.getDocument(),
        ...target,
      });
      const message = `Wrote ${files.map((path) => basename(path)).join(' and ')}.`;
      const warning = notices.find(({ code }) => code === 'stale');
      void (warning
        ? vscode.window.showWarningMessage(escapeUiText(`${message} ${warning.text}`))
        : vscode.window.showInformationMessage(escapeUiText(message)));
    } catch (error) {
      showError(controller.uri, error);
    }
  });
}
