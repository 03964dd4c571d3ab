import { useEffect } from 'preact/hooks';
import type { ElementRef } from '../../src/protocol/graph';
import type { NetworkView } from '../../src/protocol/view-types';
import { pluralize } from '../../src/util/text';
import { QueryErrorBanner } from '../banners/banner';
import { Button, IconButton } from '../controls';
import { helpText } from '../controls/fields';
import { MemberNote } from '../controls/selectors';
import { getSelectionCommands } from '../graph/commands';
import { formatElementName, selectedDetails, selection, setSelection } from '../state/selection';
import { ComparisonInspector } from './comparison';
import { LayerInspector } from './layer';
import { NetworkInspector } from './network';
import { ConnectionInspector, NeuronInspector } from './parameters';

function ElementInspector({ view, item }: { view: NetworkView; item: ElementRef }) {
  if (item.kind === 'layer') return <LayerInspector view={view} name={item.layer} />;
  return item.kind === 'neuron' ? (
    <NeuronInspector item={item} />
  ) : (
    <ConnectionInspector view={view} item={item} />
  );
}

function SelectionInspector({ view, items }: { view: NetworkView; items: readonly ElementRef[] }) {
  const commands = getSelectionCommands(view, items);
  return (
    <>
      <div class="heading">
        <h2>
          {items.length > 1
            ? `${pluralize(items.length, 'item')} selected`
            : (selectedDetails.value?.title ?? formatElementName(view, items[0]))}
        </h2>
        <IconButton icon="close" label="Back to the network" onClick={() => setSelection()} />
      </div>
      <div class="actions">
        {commands.map(({ title, icon, run }) =>
          items.length > 1 ? (
            <Button key={title} onClick={run}>
              {title}
            </Button>
          ) : (
            icon && <IconButton key={title} icon={icon} label={title} onClick={run} />
          ),
        )}
      </div>
      <MemberNote suffix="Changes to the design apply to all members." />
      {items.length === 1 ? (
        <ElementInspector view={view} item={items[0]} />
      ) : (
        <p class="muted">
          {items
            .slice(0, 40)
            .map((item) => formatElementName(view, item))
            .join(', ')}
        </p>
      )}
    </>
  );
}

const HelpFooter = () => (
  <p class="help muted small">
    {helpText.value || 'Hover over a setting for help. Grey values are defaults.'}
  </p>
);

/** Escape returns the focus to the graph. */
function onKeyDown({ key, defaultPrevented }: KeyboardEvent): void {
  if (key === 'Escape' && !defaultPrevented) document.querySelector<HTMLElement>('.graph-viewport')?.focus();
}

export function Inspector({ view }: { view: NetworkView }) {
  const items = selection.value;
  useEffect(() => () => void (helpText.value = ''), []);
  return (
    <aside
      class="inspector"
      aria-label="Inspector"
      onKeyDown={onKeyDown}
      onMouseLeave={() => (helpText.value = '')}
    >
      <div class="inspector-content">
        <QueryErrorBanner area="inspector" />
        {items.length > 0 ? (
          <SelectionInspector view={view} items={items} />
        ) : view.comparison ? (
          <ComparisonInspector comparison={view.comparison} />
        ) : (
          <NetworkInspector view={view} />
        )}
      </div>
      <HelpFooter />
    </aside>
  );
}
