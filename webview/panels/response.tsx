import { useMemo } from 'preact/hooks';
import { formatNeuronName } from '../../src/protocol/graph';
import type { ResponseSurface } from '../../src/protocol/queries';
import type { InputView, NetworkView } from '../../src/protocol/view-types';
import { formatCount, formatGroupedNumber } from '../../src/util/format';
import { createResponseRows } from '../charts/csv-rows';
import { createPaddedAxis, type Axis } from '../charts/plot';
import { ResponseHeatMap, ResponseLineChart } from '../charts/response-charts';
import { SaveChartButtons } from '../charts/save-buttons';
import { ClassLegend, IndexSelector, MemberNote, SPLIT_LABELS, SplitSelector } from '../controls/selectors';
import { canTrain, createPersistedSignal } from '../state/host';
import { useQuery } from '../state/polling';
import { memberLabel, rawInputs, selectedSplit, showPanel } from '../state/ui-state';
import { LossPanel } from './loss';

const xInputIndex = createPersistedSignal<number | undefined>('responseAcross', undefined);
const yInputIndex = createPersistedSignal<number | undefined>('responseUp', undefined);
const gateLayerIndex = createPersistedSignal('responseLayer', -1);
const targetIndex = createPersistedSignal('responseTarget', 0);

/** Orders the default axes: numbers, then categories, then constant columns. */
const getAxisRank = ({ min, max, labelCount }: InputView): number => (min === max ? 2 : labelCount ? 1 : 0);

function ResponseLegend({
  classes,
  response,
  range,
}: {
  classes?: readonly string[];
  response: ResponseSurface;
  range: Axis;
}) {
  const { thresholdLines, centers, contributions } = response.overlays;
  return (
    <>
      {classes && (
        <span class="class-keys">
          <ClassLegend classes={classes} />
        </span>
      )}
      {thresholdLines.length > 0 && <span class="key boundary">threshold</span>}
      {centers.length > 0 && <span>× centre</span>}
      {contributions.length > 0 && <span class="key contribution">neuron contribution</span>}
      {memberLabel.value && thresholdLines.length + centers.length + contributions.length > 0 && (
        <span class="muted">of {memberLabel.value}</span>
      )}
      {!classes && response.axes.length === 1 && (
        <span class="key network">{memberLabel.value ? 'ensemble' : 'network'}</span>
      )}
      {!classes && response.axes.length === 2 && (
        <span class="color-scale">
          <span class="color-scale-title">{range.title}</span>
          {formatGroupedNumber(range.min)} <span class="ramp" /> {formatGroupedNumber(range.max)}
        </span>
      )}
      {response.points.map(({ split }) => (
        <span key={split} class={split === 'train' ? 'key dot' : 'key dot outlined'}>
          {SPLIT_LABELS[split]} {split !== 'outOfFold' ? 'row' : classes ? 'error' : 'prediction'}
        </span>
      ))}
    </>
  );
}

function ResponseChart({ view }: { view: NetworkView }) {
  const { inputs, inputCount, targets } = view;
  const columns = useMemo(() => inputs.map(({ column }) => column), [inputs]);
  const defaultIndices = [...inputs.keys()].sort((a, b) =>
    inputCount > 2 ? getAxisRank(inputs[a]) - getAxisRank(inputs[b]) : 0,
  );
  const selectedIndices = [
    xInputIndex.value ?? defaultIndices[0],
    yInputIndex.value ?? defaultIndices.at(1) ?? -1,
  ].map((index) => Math.min(index, inputs.length - 1));
  const axisInputs = [...new Set(selectedIndices)].filter((index) => index >= 0);
  const displayedTarget = Math.min(targetIndex.value, targets.length - 1);
  const gateLayers = view.layers.slice(0, -1).filter(({ settings }) => settings?.activation === 'softmax');
  const gateLayer =
    gateLayerIndex.value < 0
      ? undefined
      : gateLayers.at(Math.min(gateLayerIndex.value, gateLayers.length - 1));
  const classes = gateLayer
    ? Array.from({ length: gateLayer.units }, (_, unit) =>
        formatNeuronName(view, { layer: gateLayer.name, unit }),
      )
    : view.classes;
  const response = useQuery('responseSurface', {
    inputIndices: axisInputs,
    fixedInputs: rawInputs.value,
    split: selectedSplit.value,
    targetIndex: displayedTarget,
    gateLayer: gateLayer?.name,
  })?.result;
  const labelArrays = response?.points.map(({ labels }) => labels) ?? [];
  const range = createPaddedAxis(
    targets[displayedTarget],
    ...labelArrays,
    response && (axisInputs.length === 1 || labelArrays.length === 0) ? response.values : [],
  );
  return (
    <>
      <div class={axisInputs.length === 1 ? 'response-plot wide' : 'response-plot'}>
        {response &&
          (response.axes.length === 1 ? (
            <ResponseLineChart response={response} range={range} />
          ) : (
            <ResponseHeatMap response={response} range={range} classCount={classes?.length ?? 1} />
          ))}
      </div>
      <div class="side-keys">
        {inputCount > 2 && (
          <IndexSelector
            label="Input on the x axis"
            names={columns}
            index={xInputIndex}
            defaultIndex={selectedIndices[0]}
          />
        )}
        {inputCount > 2 && (
          <IndexSelector
            label="Input on the y axis"
            names={columns}
            index={yInputIndex}
            defaultIndex={selectedIndices[1]}
            noneLabel="(one input only)"
          />
        )}
        {targets.length > 1 && <IndexSelector label="Target" names={targets} index={targetIndex} />}
        {gateLayers.length > 0 && (
          <IndexSelector
            label="Layer to show"
            names={gateLayers.map(({ name }) => name)}
            index={gateLayerIndex}
            noneLabel="the output"
          />
        )}
        {gateLayer && <MemberNote />}
        <SplitSelector view={view} />
        {response && <ResponseLegend classes={classes} response={response} range={range} />}
        {response && (
          <SaveChartButtons
            title="Response"
            containerSelector=".response-panel"
            contentSelector=".plot, .side-keys > span:not(.save-chart)"
            getRows={() => createResponseRows(response, gateLayer?.name ?? targets[displayedTarget], classes)}
          />
        )}
        {response?.axes.map(
          ({ column, type, labels, labelCount = 0 }) =>
            labels &&
            labels.length < labelCount && (
              <p key={column} class="muted small">
                {column}: {labels.length} of {formatCount(labelCount)} {type === 'text' ? 'words' : 'values'}
              </p>
            ),
        )}
        {inputCount > axisInputs.length && (
          <p class="muted small">
            Other inputs are as in{' '}
            <button class="link" onClick={() => showPanel('Try it')}>
              Try it
            </button>
            .
          </p>
        )}
      </div>
    </>
  );
}

export const ResponsePanel = ({ view }: { view: NetworkView }) => (
  <div class="response-panel">
    <ResponseChart view={view} />
    {canTrain.value && (
      <div class="side-panel">
        <LossPanel view={view} isCompact />
      </div>
    )}
  </div>
);
