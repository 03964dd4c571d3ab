import { createTestEditor } from './editor-session';
import { createTestDocument, XOR } from './networks';

export const createEndpoint = (layer, unit) => ({ layer, unit });
export const createConnectionRef = (from, to) => ({ kind: 'connection', from, to });

export async function openTestEditor(document, directory?) {
  const testEditor = createTestEditor(directory);
  return { ...testEditor, view: await testEditor.showDocument(document) };
}

export const MANUAL_WEIGHTS_DOCUMENT = createTestDocument(
  XOR,
  [
    {
      name: 'h',
      activation: 'tanh',
      weights: [
        [0.5, -2],
        [null, 1],
        [0, 0],
      ],
      bias: [0.1, -0.3, 0],
    },
    { activation: 'sigmoid', from: ['h', 'input'], weights: [[1, -1, 0.25, 0.75, -0.5]], bias: [0.2] },
  ],
  { loss: 'sse', precision: 'f64' },
);
