// The names of the input columns and of the outputs, beside their nodes.

import {
  LABEL_MARGIN_PX,
  type ElementRef,
  type InputSlot,
  type NodeBounds,
  type SlotGroup,
} from '../../src/protocol/graph';
import { formatCount } from '../../src/util/format';
import { Icon } from '../controls';
import { toPixelStyle } from '../controls/pixel-style';
import type { Command } from './commands';
import { toggleExpanded } from './layout-state';
import type { NetworkGeometry } from './paint-state';

const formatToggleTitle = ({ name, isExpanded }: SlotGroup): string =>
  `${isExpanded ? 'Fold' : 'Expand'} ${name}`;

/** Returns the commands that expand or fold the groups of slots that contain `item`. */
export function getColumnCommands(geometry: NetworkGeometry, item: ElementRef | undefined): Command[] {
  if (item?.kind !== 'neuron') return [];
  const layerIndex = geometry.getLayerIndex(item.layer);
  if (!geometry.view.layers[layerIndex].featureOffsets) return [];
  const { group, parentGroup } = geometry.layout.slots[geometry.getNodeIndex(layerIndex, item.unit)];
  return [group, parentGroup].flatMap((candidate) =>
    candidate
      ? {
          title: formatToggleTitle(candidate),
          key: candidate === group ? 'E' : undefined,
          run: () => toggleExpanded(candidate.key),
        }
      : [],
  );
}

function InputLabel({ slot: { label, group, featureCount } }: { slot: InputSlot }) {
  if (!group)
    return (
      <span class="clipped" title={label}>
        {label}
      </span>
    );
  return (
    <button
      tabIndex={-1}
      title={formatToggleTitle(group)}
      aria-expanded={group.isExpanded}
      onClick={() => toggleExpanded(group.key)}
    >
      <span class="clipped">{label}</span>
      <Icon name={group.isExpanded ? 'chevron-down' : 'chevron-right'} />
      {!group.isExpanded && label === group.key && (
        <span class="muted small">{formatCount(featureCount)}</span>
      )}
    </button>
  );
}

export function NodeLabels({ geometry: { view, layout } }: { geometry: NetworkGeometry }) {
  const [inputBounds, outputBounds] = [
    layout.layerBounds[0],
    layout.layerBounds[layout.layerBounds.length - 1],
  ];
  const { collapsed, labels = [] } = view.layers[view.layers.length - 1];
  const getStyle = (left: number, { top, height }: NodeBounds) =>
    toPixelStyle({ left, top: top + height / 2, maxWidth: layout.labelWidth });
  return (
    <>
      {layout.slots.map((slot, index) => (
        <div
          key={`input ${index}`}
          class="node-label input"
          style={getStyle(inputBounds.left - LABEL_MARGIN_PX, inputBounds.nodes[index])}
        >
          <InputLabel slot={slot} />
        </div>
      ))}
      {(collapsed ? [] : labels).map((label, unit) => (
        <div
          key={`output ${unit}`}
          class="node-label output"
          style={getStyle(outputBounds.left + outputBounds.width + LABEL_MARGIN_PX, outputBounds.nodes[unit])}
        >
          <span class="clipped" title={label}>
            {label}
          </span>
        </div>
      ))}
    </>
  );
}
