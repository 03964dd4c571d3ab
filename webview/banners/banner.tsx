import type { ComponentChildren } from 'preact';
import type { Diagnostic } from '../../src/util/diagnostics';
import { Button, Icon } from '../controls';
import { notifyHost } from '../state/host';
import { getQueryError, type EditorArea } from '../state/query-errors';

type BannerProps = Pick<Diagnostic, 'severity' | 'message'> & { children?: ComponentChildren };

export function Banner({ severity, message, children }: BannerProps) {
  return (
    <div class={`banner notice ${severity}`} role={severity === 'error' ? 'alert' : 'status'}>
      <Icon name={severity} />
      <span>{message}</span>
      {children}
    </div>
  );
}

export const ShowLogButton = () => <Button onClick={() => notifyHost('showLog')}>Show Log</Button>;

/** Shown while a query of `area` is failing. */
export function QueryErrorBanner({ area }: { area: EditorArea }) {
  const error = getQueryError(area);
  return error ? (
    <Banner severity="error" message={`This ${area} could not be updated: ${error.message}`}>
      <ShowLogButton />
    </Banner>
  ) : null;
}

/** The codes of errors that are not caused by the user's input, so that the log has the details. */
export const UNEXPECTED_ERROR_CODES = ['internal-error', 'thread-failed'];
