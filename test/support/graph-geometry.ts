import { GraphGeometry } from '../../src/graph/geometry';
import { computeGraphLayout } from '../../src/graph/layout';
import { createArray } from './core';
import { createTestDocument } from './networks';
import { openTestEditor } from './view-fixtures';

export const GRAPH_SIZE = { width: 690, height: 440 };

/** Opens `document`, and lays its graph out as the editor does. */
export async function openGraph(document, { size = GRAPH_SIZE, expandedKeys = [], orders = undefined } = {}) {
  const editor = await openTestEditor(document);
  const layout = computeGraphLayout(editor.view, size, { expandedKeys });
  return {
    ...editor,
    layout,
    geometry: new GraphGeometry(editor.view, layout, orders ?? editor.view.neuronOrders),
  };
}

/** Returns a document on inline rows with the numeric inputs `columns`. */
export function createNumericDocument(columns, layers) {
  const rows = createArray(4, (row) =>
    createArray(columns.length + 1, (column) => Math.sin(7 * row + column)),
  );
  return createTestDocument({ columns: [...columns, 'y'], rows, targets: ['y'] }, layers);
}
