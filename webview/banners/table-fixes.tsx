import type { TableFix } from '../../src/protocol/view-types';
import { Button } from '../controls';
import { controlState, isRunning, pendingEditCount, sendAction, sendEdit } from '../state/host';

/** The buttons stay enabled while the document is invalid, since they are what repairs it. */
export const TableFixButtons = ({
  fixes,
  hasPrimary,
}: {
  fixes: readonly TableFix[];
  hasPrimary?: boolean;
}) =>
  fixes.map((fix, index) => (
    <Button
      key={fix.title}
      primary={hasPrimary && index === 0}
      disabled={controlState.value.readOnly || isRunning.value || pendingEditCount.value > 0}
      onClick={() => ('command' in fix ? sendEdit(fix.command) : sendAction(fix.action))}
    >
      {fix.title}
    </Button>
  ));
