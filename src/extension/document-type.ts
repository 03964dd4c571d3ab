// Identifies network documents and their editor. Included in both extension bundles.

import type * as vscode from 'vscode';

export const VIEW_TYPE = 'mlp.graph';
export const NETWORK_GLOB = '**/*.mlp.json';

export const isNetworkUri = (uri: vscode.Uri): boolean => uri.path.endsWith('.mlp.json');
