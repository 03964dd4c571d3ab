import type { EditorAction } from '../../src/protocol/messages';
import { Button, Icon, IconButton } from '../controls';
import { TabList } from '../controls/tab-list';
import {
  canTrain,
  controlState,
  editDisabledReason,
  isRunning,
  selectedEpoch,
  sendAction,
  view,
} from '../state/host';
import { activePage, pageNames, showPage } from '../state/ui-state';
import { EpochActions } from './epoch-actions';
import { Readout, StatusBadge } from './readout';

interface ActionButtonProps {
  readonly icon: string;
  readonly label: string;
  readonly action: EditorAction;
  readonly pressed?: boolean;
  /** The first string disables the button, and is added to its tooltip. */
  readonly disabledReasons?: readonly (string | false | undefined)[];
}

function ActionButton({ label, action, disabledReasons = [], ...rest }: ActionButtonProps) {
  const reason = disabledReasons.find(Boolean);
  return (
    <IconButton
      {...rest}
      label={reason ? `${label}\n${reason}` : label}
      disabled={Boolean(reason)}
      onClick={() => sendAction(action)}
    />
  );
}

function RunButtons() {
  const { activity, canReset, isFinalizing, isPaused, readOnly, trainsOnEdit } = controlState.value;
  const isTraining = isRunning.value && !isPaused;
  const readOnlyReason = readOnly ? editDisabledReason.value : undefined;
  const trainDisabledReason = isFinalizing ? 'The run has ended, and is being scored' : readOnlyReason;
  return (
    <div class="run-buttons" role="toolbar" aria-label="Training">
      <span title={trainDisabledReason}>
        <Button
          primary
          disabled={trainDisabledReason !== undefined}
          onClick={() => sendAction(isTraining ? 'pause' : 'train')}
        >
          <Icon name={isTraining ? 'debug-pause' : 'play'} />
          <span class="primary-label">{isTraining ? 'Pause' : isPaused ? 'Resume' : 'Train'}</span>
        </Button>
      </span>
      <ActionButton
        icon="debug-step-over"
        label="Train one epoch"
        action="stepEpoch"
        disabledReasons={[
          trainDisabledReason,
          activity === 'starting' && 'The run is starting',
          isTraining && 'Pause the run first',
        ]}
      />
      <ActionButton
        icon="debug-stop"
        label="Stop, and keep the best weights"
        action="stop"
        disabledReasons={[!isRunning.value && 'No run is in progress']}
      />
      <ActionButton
        icon="discard"
        label="Reset to the weights before the last run"
        action="reset"
        disabledReasons={[
          editDisabledReason.value,
          isRunning.value && 'Stop the run first',
          !canReset && 'Only the unedited result of a run in this editor can be reset',
        ]}
      />
      <ActionButton
        icon="debug-rerun"
        label="Train from scratch"
        action="trainFromScratch"
        disabledReasons={[editDisabledReason.value, view.value?.untrainableReason]}
      />
      <ActionButton
        icon="zap"
        label="Live mode: train again after each edit"
        action="toggleTrainOnEdit"
        pressed={trainsOnEdit}
        disabledReasons={[readOnlyReason]}
      />
    </div>
  );
}

const UntrainableNote = () => (
  <span class="run-buttons muted" role="note" tabIndex={0} title={view.value?.untrainableReason}>
    <Icon name="info" />
    Not trainable
  </span>
);

function OutputButtons() {
  const disabledReasons = [
    isRunning.value && 'Stop the run first',
    selectedEpoch.value !== undefined &&
      'Keep the weights of this epoch first, or go back to the current ones',
    view.value?.status === 'untrained' && 'The network has no trained weights',
  ];
  return (
    <div class="output-buttons">
      <ActionButton icon="git-compare" label="Compare with…" action="compare" />
      <ActionButton icon="table" label="Predict" action="predict" disabledReasons={disabledReasons} />
      <ActionButton icon="export" label="Export" action="export" disabledReasons={disabledReasons} />
    </div>
  );
}

export const Toolbar = () => (
  <header class="toolbar">
    <TabList label="Pages" names={pageNames.value} activeName={activePage.value} onSelect={showPage} />
    {canTrain.value || isRunning.value ? <RunButtons /> : <UntrainableNote />}
    <div class="run-status">
      <StatusBadge />
      {selectedEpoch.value === undefined ? <Readout /> : <EpochActions epoch={selectedEpoch.value} />}
    </div>
    <OutputButtons />
  </header>
);
