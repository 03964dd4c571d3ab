// Statistics of a layer, neuron or connection, for its card and the inspector. They update during a run.

import { getMaxMagnitude } from '../../src/protocol/graph';
import { formatCount, formatNumber } from '../../src/util/format';
import { pluralize } from '../../src/util/text';
import type {
  ElementDetails,
  LayerDetails,
  NeuronDetails,
  ParameterDetails,
  WeightedConnection,
} from '../../src/protocol/queries';
import {
  FractionBar,
  HeatMapImage,
  HistogramChart,
  PiecewiseLinearChart,
  Sparkline,
} from '../charts/inline-charts';
import { Icon } from '../controls';
import { FieldRow } from '../controls/fields';

const SIGNIFICANT_DIGITS = 4;
const MAX_LISTED_WEIGHTS = 5;
const HEALTH_MESSAGES = {
  dead: 'Dead: its output is the same on every row.',
  saturated: 'Saturated: its output is nearly always at a bound of the activation’s range.',
};

const formatSigned = (value: number): string => (value > 0 ? '+' : '') + formatNumber(value);

export function ValueRow({ label, text, help }: { label: string; text?: string; help?: string }) {
  return text === undefined ? null : (
    <FieldRow label={label} help={help}>
      <output aria-label={label} aria-live="off">
        {text}
      </output>
    </FieldRow>
  );
}

function ParameterRows({
  name,
  parameter: { value, gradient, sampleRowCount = 0, change, history },
  hasValueEditor,
}: {
  name: string;
  parameter: ParameterDetails;
  hasValueEditor: boolean;
}) {
  return (
    <>
      {!hasValueEditor && <ValueRow label={name} text={formatNumber(value, SIGNIFICANT_DIGITS)} />}
      <ValueRow
        label="gradient"
        text={
          gradient === undefined
            ? undefined
            : `${formatNumber(gradient)} on ${pluralize(sampleRowCount, 'row')}`
        }
        help={`The derivative of the training loss with respect to this ${name}`}
      />
      <ValueRow
        label="change"
        text={change === undefined ? undefined : formatSigned(change)}
        help="The change since the start of the latest run"
      />
      {history && history.length > 1 && (
        <FieldRow label="history">
          <Sparkline class="history" values={history} />
        </FieldRow>
      )}
    </>
  );
}

const RankingCells = ({ name, value, scale }: { name: string; value: number; scale: number }) => (
  <>
    <span class="clipped">{name}</span>
    <FractionBar fraction={value / scale} />
    <span class="number">{formatNumber(value)}</span>
  </>
);

export function WeightList({
  title,
  weights,
  onSelect,
}: {
  title: string;
  weights: readonly WeightedConnection[];
  onSelect?: (weight: WeightedConnection) => void;
}) {
  const RowTag = onSelect ? 'button' : 'div';
  return weights.length === 0 ? null : (
    <div class="ranking" role="group" aria-label={title}>
      <h3>{title}</h3>
      {weights.map((entry, index) => (
        <RowTag key={index} class="ranking-row" onClick={() => onSelect?.(entry)}>
          <RankingCells name={entry.name} value={entry.weight} scale={Math.abs(weights[0].weight)} />
        </RowTag>
      ))}
    </div>
  );
}

function CategoryList({ categories }: { categories: NonNullable<NeuronDetails['extremeCategories']> }) {
  const scale = getMaxMagnitude(categories.map(({ value }) => value));
  return (
    <div class="ranking" role="group" aria-label="Highest and lowest categories">
      <h3>Highest and lowest categories</h3>
      {categories.map(({ label, value }) => (
        <div key={label} class="ranking-row">
          <RankingCells name={label} value={value} scale={scale} />
        </div>
      ))}
    </div>
  );
}

function NeuronDetailRows({
  details: {
    bias,
    biasName,
    gain,
    inputs,
    outputs,
    activationStats,
    weightImage,
    piecewiseLinear,
    extremeCategories,
  },
  hasValueEditor,
}: {
  details: NeuronDetails;
  hasValueEditor: boolean;
}) {
  const [title, largestWeights] =
    inputs.length > 0 ? ['Strongest inputs', inputs] : ['Strongest outputs', outputs];
  return (
    <>
      {bias && <ParameterRows name={biasName} parameter={bias} hasValueEditor={hasValueEditor} />}
      {gain && <ParameterRows name={gain.name} parameter={gain} hasValueEditor={false} />}
      {weightImage && (
        <HeatMapImage heatMap={weightImage} label="Incoming weights as an image" maxSize={[112, 112]} />
      )}
      {piecewiseLinear && <PiecewiseLinearChart {...piecewiseLinear} />}
      {extremeCategories && <CategoryList categories={extremeCategories} />}
      {activationStats && (
        <HistogramChart
          histogram={activationStats}
          label={`output on ${pluralize(activationStats.rowCount, 'row')}`}
        />
      )}
      {activationStats?.health && (
        <p class="notice warning">
          <Icon name="warning" /> {HEALTH_MESSAGES[activationStats.health]}
        </p>
      )}
      {!hasValueEditor && <WeightList title={title} weights={largestWeights.slice(0, MAX_LISTED_WEIGHTS)} />}
    </>
  );
}

function LayerDetailRows({
  details: { units, weights, gradientRms, parameterSummary, inputColumns },
}: {
  details: LayerDetails;
}) {
  if (inputColumns)
    return (
      <>
        <ValueRow
          label="values"
          text={`${formatCount(units)}, from ${pluralize(inputColumns.totalCount, 'column')}`}
        />
        {inputColumns.columns.map(({ name, encodingSummary }) => (
          <ValueRow key={name} label={name} text={encodingSummary} />
        ))}
      </>
    );
  if (parameterSummary) return <ValueRow label="learned" text={parameterSummary} />;
  if (!weights) return <ValueRow label="values" text={`${formatCount(units)}, without weights`} />;
  return (
    <>
      <ValueRow
        label="shape"
        text={weights.shape}
        help="Rows × columns of its weights. In a dense layer, neurons × incoming values"
      />
      <ValueRow label="parameters" text={formatCount(weights.parameterCount)} />
      <ValueRow
        label="gradient RMS"
        text={gradientRms === undefined ? undefined : formatNumber(gradientRms)}
        help="The root mean square of its weights’ gradients"
      />
      <HeatMapImage heatMap={weights.heatMap} label="Weight matrix, one row per neuron" />
      <HistogramChart histogram={weights.histogram} label="weights" />
    </>
  );
}

/** @param hasValueEditor Whether adjacent controls already show the values, which are then omitted. */
export function ElementDetailRows({
  details,
  hasValueEditor = false,
}: {
  details: ElementDetails;
  hasValueEditor?: boolean;
}) {
  if (details.kind === 'layer') return <LayerDetailRows details={details} />;
  if (details.kind === 'neuron')
    return <NeuronDetailRows details={details} hasValueEditor={hasValueEditor} />;
  return details.weight ? (
    <ParameterRows name="weight" parameter={details.weight} hasValueEditor={hasValueEditor} />
  ) : (
    <p class="muted">{details.isPruned ? 'This connection is pruned.' : 'This layer has no weight here.'}</p>
  );
}
