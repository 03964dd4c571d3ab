import type { EditCommand, LayerPatch, LayerTypeName } from '../../src/protocol/domain';
import { getConnectionError } from '../../src/protocol/graph';
import type { LayerView, NetworkView, SettingFieldView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { Checkbox, IconButton, toDropdownOptions } from '../controls';
import { EditDropdown, EditField, FieldError, useRefusal } from '../controls/edit-controls';
import { requireNumber } from '../controls/field-values';
import { FieldRow } from '../controls/fields';
import { isEditable, sendEdit } from '../state/host';
import {
  findLayerView,
  isHiddenLayer,
  isResizableLayer,
  selectedDetails,
  selectRenamedLayer,
} from '../state/selection';
import { showPage } from '../state/ui-state';
import { ActivationPicker } from './activation-picker';
import { ElementDetailRows } from './details';
import { PruneRow } from './prune-row';
import { SettingGroup, toSettingRow, type SettingRow } from './setting-group';

type LayerSettings = NonNullable<LayerView['settings']>;

interface LayerProps {
  readonly view: NetworkView;
  readonly layer: LayerView;
  readonly settings: LayerSettings;
}

const createPatchEdit = (layer: string, patch: LayerPatch): EditCommand => [
  { kind: 'changeLayer', layer, patch },
];

const NameRow = ({ layer: { name } }: LayerProps) => (
  <FieldRow label="name">
    <EditField
      wraps
      label="name"
      name="name"
      value={name}
      createEdit={(text) => [{ kind: 'renameLayer', layer: name, name: text }]}
      onCommit={selectRenamedLayer}
    />
  </FieldRow>
);

const UnitCountRow = ({ view, layer: { name, units }, settings }: LayerProps) => (
  <FieldRow
    label="neurons"
    help="Adding neurons usually preserves the network’s outputs. The targets determine the output layer’s size"
  >
    {isResizableLayer(view, name) ? (
      <EditField
        wraps
        label="neurons"
        value={String(units)}
        createEdit={(text) => [{ kind: 'resizeLayer', layer: name, units: requireNumber(text) }]}
      />
    ) : (
      `${formatCount(units)}, from the ${settings.hasConfigurableUnits ? 'data' : 'settings'}`
    )}
  </FieldRow>
);

function ActivationRow({ view, layer, settings }: LayerProps) {
  const [refusal, setRefusal] = useRefusal('activation', view.revision);
  return (
    <FieldRow
      label="activation"
      help={ACTIVATIONS.find(({ name }) => name === settings.activation)?.description}
    >
      <ActivationPicker
        value={settings.activation}
        disabled={!isEditable.value}
        onChange={(activation) => sendEdit(createPatchEdit(layer.name, { activation }), setRefusal)}
      />
      <FieldError message={refusal} />
    </FieldRow>
  );
}

const DropoutRow = ({ layer, settings: { dropout } }: LayerProps) => (
  <FieldRow label="dropout" help="The fraction of this layer’s outputs that each training step sets to zero">
    <EditField
      wraps
      label="dropout"
      value={dropout ? String(dropout) : ''}
      placeholder="0"
      createEdit={(text) => createPatchEdit(layer.name, { dropout: requireNumber(text || '0') })}
    />
  </FieldRow>
);

function SourcesRow({ view, layer: { name, from } }: LayerProps) {
  const candidateSources = view.layers
    .map((candidate) => candidate.name)
    .filter((other) => !from.includes(other) && !getConnectionError(view.layers, other, name));
  const to = { layer: name };
  return (
    <FieldRow label="reads from" help="The layers whose outputs are concatenated as this layer’s input">
      <div class="sources">
        {from.map((source, index) => (
          <div key={index} class="source">
            <span>{source}</span>
            {from.length > 1 && (
              <IconButton
                icon="close"
                label={`Disconnect ${source}`}
                disabled={!isEditable.value}
                onClick={() => sendEdit([{ kind: 'disconnect', from: { layer: source }, to }])}
              />
            )}
          </div>
        ))}
        {candidateSources.length > 0 && (
          <EditDropdown
            label="Also read from"
            value=""
            muted
            options={[['', 'add…'], ...toDropdownOptions(candidateSources)]}
            createEdit={(source) => [{ kind: 'connect', from: { layer: source }, to }]}
          />
        )}
      </div>
    </FieldRow>
  );
}

const BiasRow = ({ layer, settings }: LayerProps) => (
  <FieldRow label={settings.biasName} help="Whether each neuron adds a bias to its weighted sum">
    <Checkbox
      label="bias"
      checked={settings.hasBias}
      disabled={!isEditable.value}
      onChange={(hasBias) => sendEdit(createPatchEdit(layer.name, { hasBias }))}
    />
  </FieldRow>
);

const FrozenRow = ({ layer, settings }: LayerProps) => (
  <FieldRow label="frozen" help="Training does not update this layer’s parameters">
    <Checkbox
      label="frozen"
      checked={settings.frozen}
      disabled={!isEditable.value}
      onChange={(frozen) => sendEdit(createPatchEdit(layer.name, { frozen }))}
    />
  </FieldRow>
);

const TieRow = ({ layer, settings: { tiedTo, tieCandidates } }: LayerProps) => (
  <FieldRow label="tied to" help="Shares the weights of an earlier layer that has the same shape">
    <EditDropdown
      label="tied to"
      value={tiedTo ?? ''}
      muted={tiedTo === undefined}
      options={[['', 'none'], ...toDropdownOptions(tieCandidates)]}
      createEdit={(owner) => [{ kind: 'tieLayer', layer: layer.name, owner: owner || undefined }]}
    />
  </FieldRow>
);

function createFieldEdit(
  layer: string,
  { path, effectiveValue }: SettingFieldView,
  value: unknown,
): EditCommand {
  return path[2] === 'kind'
    ? [{ kind: 'changeKind', layer, to: (value ?? effectiveValue) as LayerTypeName }]
    : createPatchEdit(layer, { [path[2]]: value ?? null });
}

function buildLayerRows(props: LayerProps): SettingRow[] {
  const { view, layer, settings } = props;
  const previousLayer = view.layers[view.layers.indexOf(layer) - 1];
  const rows: (SettingRow | false)[] = [
    { key: 'name', content: <NameRow {...props} /> },
    ...settings.fields.map((field) =>
      toSettingRow(field, (value) => createFieldEdit(layer.name, field, value)),
    ),
    { key: 'units', content: <UnitCountRow {...props} /> },
    { key: 'activation', content: <ActivationRow {...props} /> },
    isHiddenLayer(view, layer.name) && { key: 'dropout', content: <DropoutRow {...props} /> },
    { key: 'from', isAdvanced: layer.from.join() === previousLayer.name, content: <SourcesRow {...props} /> },
    settings.supportsBias && { key: 'bias', isAdvanced: settings.hasBias, content: <BiasRow {...props} /> },
    settings.hasParameters && {
      key: 'frozen',
      isAdvanced: !settings.frozen,
      content: <FrozenRow {...props} />,
    },
    settings.hasWeights &&
      settings.tieCandidates.length > 0 && {
        key: 'tiedTo',
        isAdvanced: settings.tiedTo === undefined,
        content: <TieRow {...props} />,
      },
    settings.hasWeights && { key: 'prune', isAdvanced: true, content: <PruneRow layer={layer.name} /> },
  ];
  return rows.filter((row) => row !== false);
}

const SelectedLayerDetails = () =>
  selectedDetails.value ? <ElementDetailRows details={selectedDetails.value} /> : null;

export function LayerInspector({ view, name }: { view: NetworkView; name: string }) {
  const layer = findLayerView(view, name);
  if (!layer?.settings) {
    return (
      <>
        <SelectedLayerDetails />
        <p class="muted">
          The inputs are the table’s columns. Choose them on the{' '}
          <button class="link" onClick={() => showPage('Data')}>
            Data page
          </button>
          .
        </p>
      </>
    );
  }
  return (
    <>
      {/* The key resets the fields when another layer is selected, but not when this one is renamed. */}
      <SettingGroup
        key={view.layers.indexOf(layer)}
        name="layer"
        rows={buildLayerRows({ view, layer, settings: layer.settings })}
      />
      {layer.settings.hasWeights && <h2>Weights</h2>}
      <SelectedLayerDetails />
    </>
  );
}
