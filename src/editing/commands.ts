// Edit commands, applied as pure functions of a document.

import { parseShape } from '../document/templates';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { applyConnectionEdit, type ConnectionEdit } from './connection-edits';
import { applyDraft, createDraft, type EditableNetwork } from './draft';
import { insertLayer, type LayerInsertion } from './insert-layer';
import { applyLayerEdit, type LayerEdit } from './layer-edits';
import { reshapeNetwork } from './reshape-network';
import type { ColumnEdit, SettingEdit, SplitEdit } from './setting-edits';
import type { TableEdit } from './table-edits';

export type NetworkEdit = LayerEdit | LayerInsertion | ConnectionEdit | { kind: 'setShape'; shape: string };

export type DocumentEdit =
  | ColumnEdit
  | SettingEdit
  | SplitEdit
  | TableEdit
  /** Switches to a one-row inline table with a column per input and output, for the user to fill in. */
  | { kind: 'useInlineRows' }
  /** One step of plain gradient descent, for a row of the table or for all training rows, in one member. */
  | { kind: 'applyGradientStep'; row: number; scope: 'row' | 'all'; rate: number; member?: number }
  /** Removes `layers`, so that the algorithm's default layers apply. */
  | { kind: 'useDefaultLayers' }
  /** Fills an empty file from a template's name, or from a shape such as 2-8-8-1. */
  | { kind: 'start'; from: string };

/** One undo step. */
export type EditCommand = DocumentEdit | readonly NetworkEdit[];

function parseHiddenWidths(
  { architecture: { inputCount, output } }: EditableNetwork,
  shape: string,
): number[] {
  const widths = parseShape(shape);
  if (widths[0] === inputCount && widths.at(-1) === output.units) return widths.slice(1, -1);
  throw new InputError(
    'invalid-edit',
    `The data determines the inputs and outputs, so the shape must begin with ${inputCount} and end with ${output.units}.`,
  );
}

/** Applies `edit` to `network`, which is one of `members`. */
export function applyNetworkEdit(
  network: EditableNetwork,
  members: readonly EditableNetwork[],
  edit: NetworkEdit,
  diagnostics: DiagnosticCollector,
): EditableNetwork {
  switch (edit.kind) {
    case 'connect':
    case 'disconnect':
    case 'setWeight':
    case 'setBias':
    case 'reinitialize':
    case 'prune':
      return applyConnectionEdit(network, members, edit, diagnostics);
    case 'insertLayer':
      return insertLayer(network, edit, diagnostics);
    case 'setShape':
      return applyDraft(
        network,
        reshapeNetwork(network, createDraft(network), parseHiddenWidths(network, edit.shape)),
        diagnostics,
      );
    default:
      return applyDraft(
        network,
        applyLayerEdit(network, createDraft(network), edit, diagnostics),
        diagnostics,
      );
  }
}
