import type * as vscode from 'vscode';

export const getUriFileName = (uri: vscode.Uri): string => uri.path.slice(uri.path.lastIndexOf('/') + 1);

/** Escapes user text: notifications render [text](target) as a link, and labels render $(name) as an icon. */
export const escapeUiText = (text: string): string => text.replace(/(?<=[\]$])\(/g, '\u200b(');
