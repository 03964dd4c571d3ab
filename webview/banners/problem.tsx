// The error that makes a document invalid, with the actions that fix it.

import type { TableFix } from '../../src/protocol/view-types';
import { formatDocumentPath, type Diagnostic } from '../../src/util/diagnostics';
import { Button, Icon } from '../controls';
import { controlState, isRunning, notifyHost, sendAction } from '../state/host';
import { Banner, ShowLogButton, UNEXPECTED_ERROR_CODES } from './banner';
import { TableFixButtons } from './table-fixes';

/** The optional keys of `data` that a change to the files can make invalid. */
const RESETTABLE_KEYS = ['validation', 'test', 'positiveClass', 'group', 'time'];

/** Returns the fixes of an error in `data`, the most likely first. */
function listTableFixes({ code, path = [] }: Diagnostic): TableFix[] {
  if (path[0] !== 'data') return [];
  const key = String(path[1]);
  if (key === 'file') return [{ title: 'Find the Table…', action: 'findTable' }];
  if (code === 'unknown-column') {
    const matchFix: TableFix = { title: 'Match Columns…', action: 'matchColumns' };
    return key === 'targets'
      ? [matchFix]
      : [matchFix, { title: 'Remove from the Settings', command: { kind: 'mapColumns', columnMapping: [] } }];
  }
  if (key === 'targets') return [{ title: 'Choose Another Target…', action: 'chooseTargets' }];
  return RESETTABLE_KEYS.includes(key)
    ? [{ title: 'Reset the Setting', command: { kind: 'setSetting', path: ['data', key] } }]
    : [];
}

function ProblemButtons({ problem }: { problem: Diagnostic }) {
  const { readOnly } = controlState.value;
  const fixes = readOnly ? [] : listTableFixes(problem);
  return (
    <>
      <TableFixButtons fixes={fixes} hasPrimary />
      {/^layers\[\d+\]\.(?:weights|bias)$/.test(formatDocumentPath(problem.path ?? [])) && !readOnly && (
        <Button disabled={isRunning.value} onClick={() => sendAction('trainFromScratch')}>
          Train from Scratch
        </Button>
      )}
      <Button primary={fixes.length === 0} onClick={() => notifyHost('revealDiagnostic', problem)}>
        {!problem.range ? 'Open as Text' : `Go to Line ${problem.range.line}`}
      </Button>
      {UNEXPECTED_ERROR_CODES.includes(problem.code) && <ShowLogButton />}
    </>
  );
}

export const ProblemBanner = ({ problem }: { problem: Diagnostic }) => (
  <Banner severity="error" message={problem.message}>
    <ProblemButtons problem={problem} />
  </Banner>
);

/** Replaces the editor if the document has had no valid version. */
export const ProblemPage = ({ problem }: { problem: Diagnostic }) => (
  <div class="splash problem" role="alert">
    <h1>
      <Icon name="error" /> This network cannot be shown
    </h1>
    <p>{problem.message}</p>
    <ProblemButtons problem={problem} />
  </div>
);
