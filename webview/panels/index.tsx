// The dock of the Design page, with the panels that act on the graph.

import { effect } from '@preact/signals';
import type { JSX } from 'preact';
import type { NetworkView } from '../../src/protocol/view-types';
import { isShownAboveGraph } from '../banners/validity-warnings';
import { Icon, IconButton } from '../controls';
import { trackDrag } from '../controls/drag';
import { getKeyName } from '../controls/keyboard';
import { TabList } from '../controls/tab-list';
import { createPersistedSignal } from '../state/host';
import { activePanel, PANEL_NAMES, showPage, showPanel, type PanelName } from '../state/ui-state';
import { LossPanel } from './loss';
import { ResponsePanel } from './response';
import { StepThroughPanel } from './step-through';
import { TabPanel } from './tab-panel';
import { ThrottleSlider } from './throttle-slider';
import { TryItPanel } from './try-it';

const PANELS: Record<PanelName, (props: { view: NetworkView }) => JSX.Element | null> = {
  Loss: LossPanel,
  Response: ResponsePanel,
  'Try it': TryItPanel,
  'Step through': StepThroughPanel,
};
/** The graph's share of the editor's height. The banners and the dock divide the rest. */
const GRAPH_HEIGHT_PERCENT = { min: 15, reduced: 35, initial: 61, max: 90, step: 5 };

const graphHeight = createPersistedSignal('graphHeight', GRAPH_HEIGHT_PERCENT.initial);
effect(() => document.body.style.setProperty('--graph-height', `${graphHeight.value}vh`));

function Sash() {
  const { min, max, step } = GRAPH_HEIGHT_PERCENT;
  const setHeight = (percent: number) => (graphHeight.value = Math.max(min, Math.min(max, percent)));
  const onPointerDown = (event: PointerEvent) => {
    const initialHeight = graphHeight.value;
    trackDrag(event, (_, { y }) => setHeight(initialHeight + (100 * y) / innerHeight));
  };
  const onKeyDown = (event: KeyboardEvent) =>
    setHeight(graphHeight.value + ({ Up: -step, Down: step }[getKeyName(event)] ?? 0));
  return (
    <div
      class="sash"
      role="separator"
      aria-label="Height of the graph"
      aria-valuenow={Math.round(graphHeight.value)}
      tabIndex={0}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
    />
  );
}

function DockSizeButton() {
  const { reduced, initial } = GRAPH_HEIGHT_PERCENT;
  const isEnlarged = graphHeight.value < initial;
  return (
    <IconButton
      icon={isEnlarged ? 'chevron-down' : 'chevron-up'}
      label={isEnlarged ? 'Restore the panel’s size' : 'Enlarge the panel'}
      onClick={() => (graphHeight.value = isEnlarged ? initial : reduced)}
    />
  );
}

function WarningsLink({ view }: { view: NetworkView }) {
  const warnings = view.diagnostics.filter(
    (diagnostic) => diagnostic.severity === 'warning' && !isShownAboveGraph(diagnostic, view),
  );
  return warnings.length === 0 ? null : (
    <button
      class="notice warning"
      title={warnings.map(({ message }) => message).join('\n')}
      onClick={() => showPage('Data')}
    >
      <Icon name="warning" /> {warnings.length > 1 ? `${warnings.length} warnings: ` : ''}
      {warnings[0].message}
    </button>
  );
}

export function Dock({ view }: { view: NetworkView }) {
  const name = activePanel.value;
  const Panel = PANELS[name];
  return (
    <section class="dock">
      <Sash />
      <div class="tab-bar">
        <TabList label="Panels" names={PANEL_NAMES} activeName={name} onSelect={showPanel} />
        <WarningsLink view={view} />
        <ThrottleSlider />
        <DockSizeButton />
      </div>
      <TabPanel area="panel" name={name}>
        <Panel view={view} />
      </TabPanel>
    </section>
  );
}
