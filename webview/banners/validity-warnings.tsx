// Shows, above the graph, changes to the table, warnings that the metrics may be biased, and excluded columns.

import type { ComponentChildren } from 'preact';
import type { EditCommand } from '../../src/protocol/domain';
import type { NetworkView } from '../../src/protocol/view-types';
import type { Diagnostic, QuickFix } from '../../src/util/diagnostics';
import { formatTruncatedList, quoteString } from '../../src/util/text';
import { Button, Icon, IconButton } from '../controls';
import { createPersistedSignal, isEditable, sendEdit } from '../state/host';
import { activePage, showPage } from '../state/ui-state';
import { TableFixButtons } from './table-fixes';

const MAX_LISTED_EXCLUDED_COLUMNS = 4;

const dismissedWarnings = createPersistedSignal<string[]>('dismissedWarnings', []);

const isActiveValidityWarning = ({ affectsValidity, message }: Diagnostic): boolean =>
  affectsValidity === true && !dismissedWarnings.value.includes(message);

/** Whether the diagnostic is shown above the graph, in which case the tab bar omits it. */
export const isShownAboveGraph = (diagnostic: Diagnostic, { tableChange }: NetworkView): boolean =>
  isActiveValidityWarning(diagnostic) || diagnostic.message === tableChange?.message;

const QUICK_FIXES: Record<
  QuickFix['key'],
  { title: string; createCommand: (column: string) => EditCommand }
> = {
  ignore: {
    title: 'Ignore the Column',
    createCommand: (column) => ({ kind: 'setRole', column, role: 'ignored' }),
  },
  group: {
    title: 'Split by the Column',
    createCommand: (value) => ({ kind: 'setSetting', path: ['data', 'group'], value }),
  },
};

const QuickFixButton = ({ fix: { key, column } }: { fix: QuickFix }) => (
  <Button disabled={!isEditable.value} onClick={() => sendEdit(QUICK_FIXES[key].createCommand(column))}>
    {QUICK_FIXES[key].title}
  </Button>
);

function DismissibleWarning({
  severity,
  message,
  children,
}: Pick<Diagnostic, 'severity' | 'message'> & { children?: ComponentChildren }) {
  return dismissedWarnings.value.includes(message) ? null : (
    <div class={`validity-warning notice ${severity}`} role="status">
      <Icon name={severity} />
      <span>{message}</span>
      {children}
      <IconButton
        icon="close"
        label="Dismiss"
        onClick={() => (dismissedWarnings.value = [...dismissedWarnings.value, message])}
      />
    </div>
  );
}

export function ValidityWarningList({ view: { diagnostics, data, tableChange } }: { view: NetworkView }) {
  // That page lists the excluded columns, and shows `tableChange` itself if there is no table.
  const isDataPage = activePage.value === 'Data';
  const excludedColumns =
    data?.unexpectedExclusions.map(({ name, reason }) => `${quoteString(name)} (${reason})`) ?? [];
  return (
    <div class="validity-warnings">
      {tableChange && (data ?? !isDataPage) && (
        <DismissibleWarning severity={tableChange.severity} message={tableChange.message}>
          <TableFixButtons fixes={tableChange.fixes} />
        </DismissibleWarning>
      )}
      {diagnostics.filter(isActiveValidityWarning).map(({ severity, message, fix }) => (
        <DismissibleWarning key={message} severity={severity} message={message}>
          {fix && <QuickFixButton fix={fix} />}
        </DismissibleWarning>
      ))}
      {excludedColumns.length > 0 && !isDataPage && (
        <DismissibleWarning
          severity="info"
          message={`Excluded from the inputs: ${formatTruncatedList(excludedColumns, MAX_LISTED_EXCLUDED_COLUMNS)}.`}
        >
          <Button onClick={() => showPage('Data')}>Show the Columns</Button>
        </DismissibleWarning>
      )}
    </div>
  );
}
