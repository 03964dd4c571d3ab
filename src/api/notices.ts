// Serializes diagnostics for `--json` and the library. The keys are documented, and must not follow internal names.

import type { Diagnostic, DiagnosticCode, DocumentPath, QuickFix } from '../util/diagnostics';

/** A warning about the result, or information about a choice that was made automatically. */
export interface Notice {
  readonly code: DiagnosticCode;
  readonly level: 'info' | 'warning';
  readonly text: string;
  /** The key of the document that it concerns, such as `['data', 'scale']`. */
  readonly path?: DocumentPath;
  /** True if the reported scores may be biased, for example by target leakage. */
  readonly isDoubt?: boolean;
  /** The column to name in `data.ignore` or `data.group` to remove the cause. */
  readonly remedy?: QuickFix;
}

export const toNotice = ({ code, severity, message, path, affectsValidity, fix }: Diagnostic): Notice => ({
  code,
  level: severity === 'info' ? 'info' : 'warning',
  text: message,
  ...(path && { path }),
  ...(affectsValidity && { isDoubt: true }),
  ...(fix && { remedy: { key: fix.key, column: fix.column } }),
});

/** `Report` as `--json` prints it. */
export type WithNotices<Report> = Omit<Report, 'diagnostics'> & { readonly notices: readonly Notice[] };

/** Returns `value` as it reads back from JSON: a copy without undefined properties. */
export const toJsonValue = <T extends object>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

export function serializeReport<Report extends { readonly diagnostics: readonly Diagnostic[] }>({
  diagnostics,
  ...report
}: Report): WithNotices<Report> {
  return toJsonValue({ ...report, notices: diagnostics.map(toNotice) });
}
