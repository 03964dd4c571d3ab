// The inspector for one neuron or one connection.

import { useRef } from 'preact/hooks';
import type { ConnectionRef, ElementRef } from '../../src/protocol/graph';
import type { WeightedConnection } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import { formatCount, formatNumber } from '../../src/util/format';
import { ceilToNiceNumber } from '../charts/ticks';
import { Button, Slider, TextField } from '../controls';
import { EditField, FieldError, useRefusal } from '../controls/edit-controls';
import { parseNumberInput, requireNumber } from '../controls/field-values';
import { FieldRow } from '../controls/fields';
import { getZoomCommands } from '../graph/viewport';
import { isEditable, sendEdit } from '../state/host';
import { findLayerView, getElementKey, selectedDetails, setSelection } from '../state/selection';
import { commitDraggedParameter, createParameterEdit, draggedParameter } from '../state/ui-state';
import { ElementDetailRows, WeightList } from './details';

const SLIDER_STEP_COUNT = 100;

const selectConnection = ({ from, to }: ConnectionRef) => setSelection({ kind: 'connection', from, to });

/** The slider's range is at least 2.5 times `value`, and stays fixed during a drag. */
function ValueEditor({ name, item, value }: { name: string; item: ElementRef; value?: number }) {
  const sliderLimit = useRef(1);
  const draggedValue =
    draggedParameter.value && getElementKey(draggedParameter.value.element) === getElementKey(item)
      ? draggedParameter.value.value
      : undefined;
  if (draggedValue === undefined)
    sliderLimit.current = ceilToNiceNumber(Math.max(2, 2.5 * Math.abs(value ?? 0)));
  const displayedValue = draggedValue ?? value;
  return (
    <>
      <FieldRow label={name} help="Type a number, or drag the slider">
        <EditField
          wraps
          label={name}
          name={item.kind === 'neuron' ? 'bias' : name}
          value={displayedValue === undefined ? '' : formatNumber(displayedValue, 6)}
          placeholder="pruned"
          createEdit={(text) => createParameterEdit(item, requireNumber(text))}
        />
      </FieldRow>
      {displayedValue !== undefined && (
        <Slider
          label={`Slide the ${name}`}
          min={-sliderLimit.current}
          max={sliderLimit.current}
          step={sliderLimit.current / SLIDER_STEP_COUNT}
          value={displayedValue}
          disabled={!isEditable.value}
          onInput={(newValue) => (draggedParameter.value = { element: item, value: newValue })}
          onChange={commitDraggedParameter}
        />
      )}
    </>
  );
}

export function NeuronInspector({ item }: { item: ElementRef }) {
  const details = selectedDetails.value;
  if (details?.kind !== 'neuron') return null;
  const renderWeightList = (title: string, weights: WeightedConnection[]) => (
    <WeightList title={title} weights={weights} onSelect={selectConnection} />
  );
  return (
    <>
      {details.bias && (
        <ValueEditor
          key={getElementKey(item)}
          name={details.biasName}
          item={item}
          value={details.bias.value}
        />
      )}
      <ElementDetailRows details={details} hasValueEditor />
      {renderWeightList('Strongest inputs', details.inputs)}
      {renderWeightList('Strongest outputs', details.outputs)}
    </>
  );
}

/** Selects another connection by the 1-based number of the neuron at its `side`. */
function EndpointRow({
  view,
  item,
  side,
}: {
  view: NetworkView;
  item: ConnectionRef;
  side: keyof ConnectionRef;
}) {
  const { layer, unit } = item[side];
  const label = `${side} neuron`;
  const units = findLayerView(view, layer)?.units ?? 1;
  const [refusal, setRefusal] = useRefusal(label, unit);
  function selectUnit(text: string): void {
    const number = parseNumberInput(text);
    if (Number.isInteger(number) && number >= 1 && number <= units)
      selectConnection({ ...item, [side]: { layer, unit: number - 1 } });
    else setRefusal(`Expected a whole number from 1 to ${formatCount(units)}.`);
  }
  return (
    <FieldRow label={label} help={`Of the ${formatCount(units)} in ${layer}`}>
      <TextField
        wraps
        label={label}
        value={String(unit + 1)}
        isInvalid={refusal !== undefined}
        onInput={() => setRefusal(undefined)}
        onChange={selectUnit}
      />
      <FieldError message={refusal} />
    </FieldRow>
  );
}

export function ConnectionInspector({
  view,
  item,
}: {
  view: NetworkView;
  item: Extract<ElementRef, { kind: 'connection' }>;
}) {
  const details = selectedDetails.value?.kind === 'connection' ? selectedDetails.value : undefined;
  const isInHeatMap = view.links.some(
    ({ from, to, renderMode }) =>
      renderMode === 'heatMap' &&
      view.layers[from].name === item.from.layer &&
      view.layers[to].name === item.to.layer,
  );
  return (
    <>
      {details && (details.weight ?? details.isPruned) && (
        <ValueEditor key={getElementKey(item)} name="weight" item={item} value={details.weight?.value} />
      )}
      {details && <ElementDetailRows details={details} hasValueEditor />}
      {details?.isPruned && (
        <Button
          disabled={!isEditable.value}
          onClick={() => sendEdit([{ kind: 'connect', from: item.from, to: item.to }])}
        >
          Connect
        </Button>
      )}
      {isInHeatMap && (
        <>
          <h2>In the heat map</h2>
          <EndpointRow view={view} item={item} side="from" />
          <EndpointRow view={view} item={item} side="to" />
          {getZoomCommands(item).map(({ title, run }) => (
            <Button key={title} onClick={run}>
              {title}
            </Button>
          ))}
        </>
      )}
    </>
  );
}
