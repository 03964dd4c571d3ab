// The one type for errors, warnings and information, from the core to every shell.

import type { DiagnosticCode } from './diagnostic-codes';

export type { DiagnosticCode };

/** Keys and indices from the root of a document. */
export type DocumentPath = readonly (string | number)[];

/** A suggested edit: set `data[key]` to `column`, or add `column` to it. */
export interface QuickFix {
  readonly key: 'ignore' | 'group';
  readonly column: string;
}

/** A span of a document's text. `line` and `column` are 1-based. */
export interface TextRange {
  readonly line: number;
  readonly column: number;
  readonly length?: number;
}

export interface Diagnostic {
  readonly code: DiagnosticCode;
  readonly severity: 'error' | 'warning' | 'info';
  readonly message: string;
  /** The key of the document that it concerns, if any. */
  readonly path?: DocumentPath;
  /** Where that is in the document's text. Set by `toDiagnostic`. */
  readonly range?: TextRange;
  readonly fix?: QuickFix;
  /** True if the condition may bias the reported metrics. */
  readonly affectsValidity?: boolean;
}

/** Formats `['layers', 0, 'units']` as `layers[0].units`. */
export const formatDocumentPath = (path: DocumentPath): string =>
  path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .slice(1);

/** Collects the warnings and information of one operation, without duplicates. Errors are thrown instead. */
export class DiagnosticCollector {
  readonly all: Diagnostic[] = [];

  constructor(private readonly onDiagnostic?: (diagnostic: Diagnostic) => void) {}

  info(code: DiagnosticCode, message: string, path?: DocumentPath): void {
    this.add({ code, severity: 'info', message, ...(path && { path }) });
  }

  warn(code: DiagnosticCode, message: string, path?: DocumentPath): void {
    this.add({ code, severity: 'warning', message, ...(path && { path }) });
  }

  warnAboutValidity(code: DiagnosticCode, message: string, fix?: QuickFix): void {
    this.add({ code, severity: 'warning', message, affectsValidity: true, ...(fix && { fix }) });
  }

  addAll(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) this.add(diagnostic);
  }

  add(diagnostic: Diagnostic): void {
    if (this.all.some(({ message }) => message === diagnostic.message)) return;
    this.all.push(diagnostic);
    this.onDiagnostic?.(diagnostic);
  }
}
