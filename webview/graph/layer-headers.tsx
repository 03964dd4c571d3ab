import { formatLayerDetail, MAX_HEADER_WIDTH_PX, type LayerBounds } from '../../src/protocol/graph';
import type { LayerView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { Icon, IconButton } from '../controls';
import { toPixelStyle } from '../controls/pixel-style';
import { isEditable, sendEdit } from '../state/host';
import { isHiddenLayer, isSelected, setSelection } from '../state/selection';
import type { NetworkGeometry } from './paint-state';

function LayerHeader({
  geometry,
  layer,
  bounds,
}: {
  geometry: NetworkGeometry;
  layer: LayerView;
  bounds: LayerBounds;
}) {
  const { name, units, settings } = layer;
  const item = { kind: 'layer', layer: name } as const;
  const canResize =
    isHiddenLayer(geometry.view, name) &&
    settings?.hasConfigurableUnits &&
    isEditable.value &&
    !geometry.layout.isCompact;
  const createResizeHandler = (delta: number) => () =>
    sendEdit([{ kind: 'changeUnitCount', layer: name, delta }]);
  return (
    <div
      class="layer-header"
      style={toPixelStyle({ left: bounds.x, top: bounds.headerTop, maxWidth: MAX_HEADER_WIDTH_PX })}
    >
      {/* The graph handles pointer selection, so this handles only keyboard clicks (`detail` is 0). */}
      <button
        class="layer-name"
        tabIndex={-1}
        aria-label={`Layer ${name}`}
        aria-pressed={isSelected(item)}
        onClick={({ detail }) => detail === 0 && setSelection(item)}
      >
        {settings?.frozen && <Icon name="lock-small" />}
        {settings?.tiedTo !== undefined && <Icon name="link" />}
        {name}
      </button>
      <div class="layer-detail muted small clipped">{formatLayerDetail(layer)}</div>
      <div class="layer-size">
        {canResize && (
          <IconButton
            icon="remove"
            label={`Remove a neuron from ${name}`}
            disabled={units === 1}
            onClick={createResizeHandler(-1)}
          />
        )}
        <span class="units">{formatCount(units)}</span>
        {canResize && (
          <IconButton icon="add" label={`Add a neuron to ${name}`} onClick={createResizeHandler(1)} />
        )}
      </div>
    </div>
  );
}

/** Each layer's name and size above its neurons, preceded by a button that inserts a layer. */
export function LayerHeaders({ geometry }: { geometry: NetworkGeometry }) {
  const { layerBounds } = geometry.layout;
  return geometry.view.layers.map((layer, index) => {
    const bounds = layerBounds[index];
    const previousColumn = layerBounds.find(({ column }) => column === bounds.column - 1);
    return (
      <div key={layer.name}>
        {previousColumn && isEditable.value && (
          <div
            class={geometry.layout.isCompact ? 'insert-layer compact' : 'insert-layer'}
            data-next-layer={layer.name}
            style={toPixelStyle({ left: (previousColumn.x + bounds.x) / 2, top: bounds.headerTop + 33 })}
          >
            <IconButton
              icon="diff-added"
              label={`Insert a layer before ${layer.name}`}
              onClick={() => sendEdit([{ kind: 'insertLayer', layer: layer.name }])}
            />
          </div>
        )}
        <LayerHeader geometry={geometry} layer={layer} bounds={bounds} />
      </div>
    );
  });
}
