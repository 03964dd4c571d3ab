import { effect } from '@preact/signals';
import { formatCount } from '../../src/util/format';
import { Button, IconButton } from '../controls';
import { editDisabledReason, isRunning, selectedEpoch, sendApplyEpochWeights } from '../state/host';
import { trainingProgress } from '../state/query-results';

// The worker retains the snapshot that a view displays. If it was dropped before that, select the nearest one,
// as the worker does.
effect(() => {
  const snapshotEpochs = trainingProgress.value?.snapshotEpochs ?? [];
  const epoch = selectedEpoch.peek();
  if (epoch === undefined) return;
  selectedEpoch.value = [...snapshotEpochs].sort((a, b) => Math.abs(a - epoch) - Math.abs(b - epoch)).at(0);
});

/** Replaces the readout while the timeline shows an earlier epoch, so that dragging it shifts no layout. */
export function EpochActions({ epoch }: { epoch: number }) {
  const epochLabel = `epoch ${formatCount(epoch)}`;
  const description = `${isRunning.value ? 'Ends the run, and writes' : 'Writes'} the weights of ${epochLabel} to the document`;
  return (
    <span class="epoch-actions">
      <span class="readout">at {epochLabel}</span>
      <span title={editDisabledReason.value ?? description}>
        <Button
          primary
          disabled={editDisabledReason.value !== undefined}
          onClick={() => sendApplyEpochWeights(epoch)}
        >
          Keep These Weights
        </Button>
      </span>
      <IconButton
        icon="close"
        label="Back to the current weights"
        onClick={() => (selectedEpoch.value = undefined)}
      />
    </span>
  );
}
