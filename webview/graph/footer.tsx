// The row under the graph: the member switch, the legend, a hint and the viewport's buttons.

import type { NetworkView } from '../../src/protocol/view-types';
import { formatNumber } from '../../src/util/format';
import { IconButton } from '../controls';
import { controlState, sendAction } from '../state/host';
import { activationOverlay, weightDeltaFrame, weightFrame } from '../state/query-results';
import { focusedElement, formatElementName, pendingConnection, toElementRef } from '../state/selection';
import type { Command } from './commands';
import { MemberSwitch } from './member-switch';
import { connectionError } from './renderer';

function Legend({ view }: { view: NetworkView }) {
  const linkIndex = view.links.findIndex(
    ({ renderMode, to }) => renderMode === 'lines' && view.layers[to].settings?.hasWeights,
  );
  const {
    linkQuantity = weightDeltaFrame.value ? 'change' : 'weight',
    weightFrame: frame = weightDeltaFrame.value ?? weightFrame.value,
  } = activationOverlay.value ?? {};
  const scale =
    linkQuantity === 'signal'
      ? ''
      : linkIndex < 0
        ? 'max'
        : formatNumber(frame?.links.at(linkIndex)?.scale ?? 1, 2);
  return (
    <span class="legend">
      <span class="legend-quantity">{linkQuantity}</span> −{scale} <span class="wedge negative" />0
      <span class="wedge positive" /> +{scale}
    </span>
  );
}

function InteractionHint({ view }: { view: NetworkView }) {
  const { from, pointer } = pendingConnection.value ?? {};
  const instruction = pointer
    ? 'Release on a neuron or a layer’s name.'
    : 'Move to a neuron or a layer, and press Enter.';
  const hints = controlState.value.readOnly
    ? ['This version is read-only.']
    : focusedElement.value?.kind === 'connection'
      ? ['Drag to change the weight.']
      : ['Right-click for actions.', 'Drag between neurons to connect.'];
  const message =
    connectionError.value ??
    (from && `Connecting ${formatElementName(view, toElementRef(from))}. ${instruction}`);
  return (
    <span class={connectionError.value ? 'interaction-hint failed' : 'interaction-hint'} role="status">
      {message ? <span class="clipped">{message}</span> : hints.map((hint) => <span key={hint}>{hint}</span>)}
    </span>
  );
}

export const GraphFooter = ({
  view,
  viewportCommands,
}: {
  view: NetworkView;
  viewportCommands: readonly Command[];
}) => (
  <footer class="graph-footer muted">
    <MemberSwitch />
    <Legend view={view} />
    {view.comparison && (
      <button class="link" onClick={() => sendAction('stopComparing')}>
        Stop Comparing
      </button>
    )}
    <InteractionHint view={view} />
    <IconButton
      icon="device-camera"
      label="Save the network as PNG"
      disabled={view.status === 'untrained'}
      onClick={() => sendAction('saveFigure')}
    />
    {viewportCommands.map(({ title, icon = '', run }) => (
      <IconButton key={title} icon={icon} label={title} onClick={run} />
    ))}
  </footer>
);
