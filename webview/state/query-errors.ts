// The errors of polled queries, by the area of the editor that displays their results.

import { signal } from '@preact/signals';
import type { Diagnostic } from '../../src/util/diagnostics';

export type EditorArea = 'graph' | 'inspector' | 'panel';

const queryErrors = signal<ReadonlyMap<object, { area: EditorArea; error: Diagnostic }>>(new Map());

export const getQueryError = (area: EditorArea): Diagnostic | undefined =>
  queryErrors.value.values().find((entry) => entry.area === area)?.error;

/** Returns a function that sets or clears the error of one poller. An unchanged error causes no render. */
export function createQueryErrorSetter(area: EditorArea): (error: Diagnostic | undefined) => void {
  const key = {};
  return (error) => {
    if (queryErrors.peek().get(key)?.error.message === error?.message) return;
    const errors = new Map(queryErrors.peek());
    if (error) errors.set(key, { area, error });
    else errors.delete(key);
    queryErrors.value = errors;
  };
}
