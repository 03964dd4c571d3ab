import type { RowPrediction } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import { formatNumber, formatPercent, groupDigits } from '../../src/util/format';
import { pluralize } from '../../src/util/text';
import { FractionBar } from '../charts/inline-charts';
import { measureText } from '../charts/measure-text';
import { Button, Icon, IconButton } from '../controls';
import { formatRowLabel, getDisplayedSplit, getSplitRowCount, SplitSelector } from '../controls/selectors';
import { rowPrediction } from '../state/query-results';
import { getClassColor } from '../state/theme';
import { memberLabel, rawInputs } from '../state/ui-state';
import { DrawingHelp, DrawingPad, DrawingTools } from './drawing-pad';
import { InputField } from './input-field';
import { PixelImage } from './pixel-image';

const MAX_FLAGS = 5;
const LABEL_FONT_SIZE_PX = 13;

interface ResultProps {
  readonly view: NetworkView;
  readonly result: RowPrediction;
}

function PredictedValues({ view, result: { predicted, outOfFoldPredicted, row } }: ResultProps) {
  const formatValue = (text: string) => (view.classes || !Number(text) ? text : groupDigits(text));
  return view.targets.map((name, index) => (
    <p key={name}>
      <span class="muted">{name}</span>{' '}
      <output aria-label={`Predicted ${name}`}>{formatValue(predicted[index])}</output>
      {row && <span class="muted"> actual {formatValue(row.actual[index])}</span>}
      {outOfFoldPredicted && (
        <span class="muted"> · out-of-fold {formatValue(outOfFoldPredicted[index])}</span>
      )}
    </p>
  ));
}

function OutputImages({ result: { outputImage, predicted, outOfFoldPredicted, row } }: ResultProps) {
  const images = { predicted, 'out-of-fold': outOfFoldPredicted, actual: row?.actual };
  return (
    outputImage && (
      <div class="output-images">
        {Object.entries(images).map(
          ([name, cells]) =>
            cells && (
              <figure key={name}>
                <PixelImage layout={outputImage} cells={cells} label={`The ${name} image`} />
                <figcaption class="muted">{name}</figcaption>
              </figure>
            ),
        )}
      </div>
    )
  );
}

function ClassOutputs({ view, result: { classes } }: ResultProps) {
  const isProbability = ['softmax', 'sigmoid'].includes(view.layers.at(-1)?.settings?.activation ?? '');
  return (
    classes && (
      <div class="class-outputs">
        {classes.map(({ classIndex, output }) => (
          <div key={classIndex} class="ranking-row">
            <span>{view.classes?.[classIndex]}</span>
            <FractionBar fraction={output} color={getClassColor(classIndex)} />
            <span class="number">{isProbability ? formatPercent(output) : formatNumber(output)}</span>
          </div>
        ))}
      </div>
    )
  );
}

const PredictionNotes = ({ view, result: { flags } }: ResultProps) => (
  <>
    {memberLabel.value && (
      <p class="muted small">Predicted by all members. The graph shows {memberLabel.value}.</p>
    )}
    {view.status === 'untrained' && (
      <p class="muted small">The weights are random: they are not trained yet.</p>
    )}
    {view.hasPendingEncoding && (
      <p class="muted small">
        This previews the changed columns. Predict and Evaluate use the trained ones until the next run.
      </p>
    )}
    {flags.slice(0, MAX_FLAGS).map((flag) => (
      <p key={flag} class="notice warning small">
        <Icon name="warning" /> {flag}
      </p>
    ))}
  </>
);

function RowPicker({ view, result: { inputImage, row: displayedRow } }: ResultProps) {
  const split = getDisplayedSplit(view);
  const rowCount = getSplitRowCount(view, split);
  const { row, cells } = rawInputs.value;
  const createRowStepHandler = (offset: number) => () =>
    (rawInputs.value = {
      row: { split, index: row?.split === split ? (row.index + offset + rowCount) % rowCount : 0 },
      cells: [],
    });
  return (
    <div class="panel-bar">
      {inputImage && <DrawingTools />}
      <Button disabled={!row && cells.length === 0} onClick={() => (rawInputs.value = { cells: [] })}>
        {inputImage ? 'Clear' : 'Reset'}
      </Button>
      <SplitSelector view={view} />
      <span class="control-group">
        <IconButton
          icon="chevron-left"
          label="Previous row"
          disabled={rowCount === 0}
          onClick={createRowStepHandler(-1)}
        />
        <IconButton
          icon="chevron-right"
          label="Next row"
          disabled={rowCount === 0}
          onClick={createRowStepHandler(1)}
        />
        <span class="muted">
          {inputImage && !displayedRow
            ? 'Start from a row'
            : `${formatRowLabel(displayedRow?.sourceLocation ?? 'Typical values')}${cells.length > 0 ? ', changed' : ''}`}
        </span>
      </span>
    </div>
  );
}

/** Has a control for each input that is not a pixel. */
function InputFields({ view: { inputs }, result: { cells, inputImage } }: ResultProps) {
  const pixelIndices = new Set(inputImage?.indices);
  const fieldIndices = [...cells.keys()].filter((index) => !pixelIndices.has(index));
  const listedIndices = fieldIndices.filter((index) => index < inputs.length);
  const omittedCount = fieldIndices.length - listedIndices.length;
  const labelWidth = Math.max(
    0,
    ...listedIndices.map((index) => measureText(inputs[index].column, LABEL_FONT_SIZE_PX)),
  );
  return fieldIndices.length === 0 ? null : (
    <div
      class="input-fields"
      style={{ '--name-width': `clamp(40px, ${Math.ceil(labelWidth)}px, min(220px, 28cqw))` }}
    >
      {listedIndices.map((index) => (
        <InputField key={inputs[index].column} input={inputs[index]} cell={cells[index]} />
      ))}
      {omittedCount > 0 && (
        <p class="muted">And {pluralize(omittedCount, 'more input')}, with the values of the selected row.</p>
      )}
    </div>
  );
}

export function TryItPanel({ view }: { view: NetworkView }) {
  const result = rowPrediction.value;
  if (result?.cells.length !== view.inputCount) return null;
  const { inputImage, outputImage, cells } = result;
  const props = { view, result };
  return (
    <div class={inputImage ? 'try-it-panel has-image' : 'try-it-panel'}>
      {inputImage && <DrawingPad key={cells.length} layout={inputImage} cells={cells} />}
      <RowPicker {...props} />
      <InputFields {...props} />
      <div class="prediction">
        <OutputImages {...props} />
        <div class="prediction-summary">
          {!outputImage && <PredictedValues {...props} />}
          <PredictionNotes {...props} />
          {inputImage && <DrawingHelp layout={inputImage} />}
        </div>
        <ClassOutputs {...props} />
      </div>
    </div>
  );
}
