import type { NetworkView, SettingFieldView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { formatIdentifier, formatSettingLabel } from '../../src/util/setting-labels';
import { pluralize } from '../../src/util/text';
import { Button } from '../controls';
import { EditField } from '../controls/edit-controls';
import { FieldRow } from '../controls/fields';
import { isEditable, sendAction, sendEdit } from '../state/host';
import { showPage } from '../state/ui-state';
import { PruneRow } from './prune-row';
import { Disclosure, SettingGroup, toSettingRow } from './setting-group';

function ShapeRow({ view: { layers } }: { view: NetworkView }) {
  const isSequential = layers.slice(1).every(({ from }, index) => from.join() === layers[index].name);
  return (
    <FieldRow
      label="shape"
      help="Inputs, each hidden layer, outputs. Typing a shape makes the network sequential"
    >
      <EditField
        wraps
        label="shape"
        value={isSequential ? layers.map(({ units }) => units).join('-') : ''}
        placeholder="not sequential"
        createEdit={(shape) => (shape ? [{ kind: 'setShape', shape }] : undefined)}
      />
    </FieldRow>
  );
}

/** Names the settings that the document sets and the algorithm ignores, with a button that removes them. */
function IgnoredSettings({ fields }: { fields: readonly SettingFieldView[] }) {
  const labels = fields.filter(({ tier }) => tier === 'ignored').map(({ path }) => formatSettingLabel(path));
  if (labels.length === 0) return null;
  const usedSettings = Object.fromEntries(
    fields
      .filter(({ tier, explicitValue }) => tier !== 'ignored' && explicitValue !== undefined)
      .map(({ path, explicitValue }) => [path[1], explicitValue]),
  );
  const { algorithm = 'adam' } = usedSettings as { algorithm?: string };
  return (
    <p class="ignored-settings muted">
      Not used by {formatIdentifier(algorithm)}: {labels.join(', ')}.{' '}
      <button
        class="link"
        disabled={!isEditable.value}
        onClick={() => sendEdit({ kind: 'setSetting', path: ['training'], value: usedSettings })}
      >
        Remove
      </button>
    </p>
  );
}

export function NetworkInspector({ view }: { view: NetworkView }) {
  const { training, data } = view.fields;
  const trainingRows = training.filter(({ tier }) => tier !== 'ignored').map((field) => toSettingRow(field));
  const pruneRow = { key: 'prune', isAdvanced: true, content: <PruneRow /> };
  return (
    <>
      <div class="title">
        <h2>Network</h2>
        <span class="muted">
          {view.memberCount > 1 && `${formatCount(view.memberCount)} × `}
          {pluralize(view.parameterCount, 'parameter')}
        </span>
      </div>
      {view.description && <p class="description">{view.description}</p>}
      <ShapeRow view={view} />
      <SettingGroup
        name="training"
        rows={view.status === 'untrained' ? trainingRows : [...trainingRows, pruneRow]}
      />
      <IgnoredSettings fields={training} />
      <Disclosure id="data" title="Data">
        <div class="actions">
          <Button disabled={!isEditable.value} onClick={() => sendAction('chooseData')}>
            Choose Table…
          </Button>
          <Button onClick={() => showPage('Data')}>Edit Columns</Button>
        </div>
        <SettingGroup name="data" rows={data.map((field) => toSettingRow(field))} />
      </Disclosure>
    </>
  );
}
