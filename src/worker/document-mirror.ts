// A worker mirrors its document's text and receives only the edits. Sending a long text with every request
// would block the extension host.

import type { TextEdit } from '../document/serialize';

/** The subset of `vscode.TextDocument` that is needed. Each change increments `version`. */
export interface VersionedDocument {
  readonly version: number;
  getText(): string;
}

/** The full text, or sequential edits: each offset refers to the text after the preceding edits. */
export type TextUpdate = string | readonly TextEdit[];

export const applyTextUpdate = (text: string, update: TextUpdate): string =>
  typeof update === 'string'
    ? update
    : update.reduce(
        (previousText, { offset, length, content }) =>
          previousText.slice(0, offset) + content + previousText.slice(offset + length),
        text,
      );

/** Tracks, on the host, which document version a worker thread has. */
export class DocumentMirror {
  private document?: VersionedDocument;
  private version = 0;

  constructor(private readonly sendUpdate: (update: TextUpdate) => void) {}

  syncDocument(document: VersionedDocument): void {
    if (document === this.document && document.version === this.version) return;
    [this.document, this.version] = [document, document.version];
    this.sendUpdate(document.getText());
  }

  /** After a missed version, edits are ignored until the next `syncDocument`. */
  forwardEdits(document: VersionedDocument, edits: readonly TextEdit[]): void {
    if (document !== this.document || document.version !== this.version + 1) return;
    this.version++;
    this.sendUpdate(edits);
  }
}
