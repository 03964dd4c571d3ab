import { useEffect, useRef } from 'preact/hooks';
import type { TraceNotation } from '../../src/protocol/domain';
import type { TraceStepView } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import { Button, Dropdown, IconButton } from '../controls';
import { formatRowLabel } from '../controls/selectors';
import { isEditable } from '../state/host';
import { stepResult } from '../state/query-results';
import { focusedElement, getElementKey } from '../state/selection';
import { getLearningRate, memberLabel, stepperState } from '../state/ui-state';
import {
  applyingStep,
  applyStep,
  fetchAnswerKey,
  findPreviousStep,
  getStepNumber,
  restoreStepRow,
  saveAnswerKey,
  updateStepper,
} from './applied-steps';
import { StepFormulas } from './step-formulas';
import { StepInputs } from './step-inputs';
import { StepTables } from './step-tables';

const NOTATIONS: {
  [Key in keyof TraceNotation]: [label: string, choices: Record<TraceNotation[Key], string>];
} = {
  form: ['Form', { scalar: 'scalar form', matrix: 'matrix form' }],
  letters: ['Letters for sum and output', { na: 'n, a', ab: 'a, b' }],
  deltas: ['What deltas are derivatives of', { error: 'δ of the loss', output: 'δ of the output' }],
};

function NotationSelectors() {
  const { notation } = stepperState.value;
  return (
    <div class="notation">
      {(Object.keys(NOTATIONS) as (keyof TraceNotation)[]).map((key) => (
        <Dropdown
          key={key}
          label={NOTATIONS[key][0]}
          value={notation[key]}
          options={Object.entries(NOTATIONS[key][1])}
          onChange={(value) => updateStepper({ notation: { ...notation, [key]: value } })}
        />
      ))}
    </div>
  );
}

function StepControls({ view, result }: { view: NetworkView; result: TraceStepView }) {
  const { phases, phaseIndex, row, hasAnswerKey } = result;
  const { trainingRowIndex = row.trainingRowIndex } = stepperState.value;
  const stepNumber = getStepNumber(result);
  const rowCount = view.data?.rowCounts.train ?? 1;
  const createRowStepHandler = (offset: number) => () =>
    updateStepper({
      trainingRowIndex: (Math.min(trainingRowIndex, rowCount - 1) + offset + rowCount) % rowCount,
    });
  return (
    <div class="panel-bar">
      <span class="control-group">
        <h2 class="step-number" aria-live="polite">
          Step {stepNumber}
        </h2>
        <IconButton
          icon="save"
          label={hasAnswerKey ? 'Save this step as an answer key' : 'Too large for an answer key'}
          disabled={!hasAnswerKey}
          onClick={() =>
            void fetchAnswerKey(view, result).then((markdown) => saveAnswerKey(stepNumber, markdown))
          }
        />
      </span>
      <span class="control-group phase-selector">
        <IconButton
          icon="debug-step-back"
          label="Step back"
          disabled={phaseIndex === 0}
          onClick={() =>
            updateStepper({ phaseIndex: Math.min(phaseIndex, stepperState.value.phaseIndex) - 1 })
          }
        />
        <Dropdown
          label="Phase"
          value={String(phaseIndex)}
          options={phases.map(({ title }, index) => [String(index), `${index + 1}. ${title}`])}
          onChange={(value) => updateStepper({ phaseIndex: Number(value) })}
        />
        <IconButton
          icon="debug-step-over"
          label="Step forward"
          disabled={phaseIndex === phases.length - 1}
          onClick={() =>
            updateStepper({ phaseIndex: Math.min(phases.length - 1, stepperState.value.phaseIndex + 1) })
          }
        />
      </span>
      <span class="control-group">
        <IconButton
          icon="chevron-left"
          label="Previous training row"
          disabled={rowCount === 1}
          onClick={createRowStepHandler(-1)}
        />
        <span class="muted">{formatRowLabel(row.sourceLocation)}</span>
        <IconButton
          icon="chevron-right"
          label="Next training row"
          disabled={rowCount === 1}
          onClick={createRowStepHandler(1)}
        />
      </span>
    </div>
  );
}

function PreviousStepNote({ result }: { result: TraceStepView }) {
  const previousStep = findPreviousStep(result);
  if (!previousStep) return null;
  const { stepNumber, answerKey } = previousStep;
  return (
    <span class="muted">
      Step {stepNumber} is applied.{' '}
      {answerKey && (
        // This link replaces the Apply button, and must ignore the second click of a double-click on it.
        <button class="link" onClick={({ detail }) => detail <= 1 && saveAnswerKey(stepNumber, answerKey)}>
          Save the answer key of step {stepNumber}
        </button>
      )}
    </span>
  );
}

function PhaseActions({ view, result }: { view: NetworkView; result: TraceStepView }) {
  const { phases, phaseIndex, scope } = result;
  const { kind } = phases[phaseIndex];
  if (kind === 'derivative')
    return (
      <Button
        disabled={stepperState.value.checksGradient}
        onClick={() => updateStepper({ checksGradient: true })}
      >
        Check by Finite Differences
      </Button>
    );
  if (kind !== 'update')
    return kind === 'error' && phaseIndex === phases.length - 1 ? (
      <span class="muted">A step activation has no gradient, so there is no backward pass.</span>
    ) : (
      <PreviousStepNote result={result} />
    );
  return (
    <>
      <span class="step-rate muted">learning rate γ = {getLearningRate(view)}</span>
      <Dropdown
        label="Rows of the update"
        value={scope}
        options={[
          ['row', 'for this row'],
          ['all', 'for all rows'],
        ]}
        onChange={(value) => updateStepper({ scope: value as TraceStepView['scope'] })}
      />
      <Button primary disabled={!isEditable.value} onClick={() => void applyStep(view, result)}>
        Apply to All Layers
      </Button>
    </>
  );
}

/**
 * Moves the stepper to the selected layer: to the same kind of phase, or else to its forward phase.
 * A selected connection goes to the derivative phase, unless the current phase is the update.
 */
function useSyncPhaseWithSelection(view: NetworkView, result?: TraceStepView): void {
  const item = focusedElement.value;
  useEffect(() => {
    if (!item || !result) return;
    const layer =
      view.layers.findIndex(
        ({ name }) => name === (item.kind === 'connection' ? item.to.layer : item.layer),
      ) - 1;
    const { kind } = result.phases[result.phaseIndex];
    const preferredKind =
      item.kind === 'connection' && kind !== 'update' ? 'derivative' : kind === 'error' ? 'forward' : kind;
    const phaseIndex = [preferredKind, 'forward']
      .map((candidateKind) =>
        result.phases.findIndex((other) => other.layerIndex === layer && other.kind === candidateKind),
      )
      .find((index) => index >= 0);
    if (phaseIndex !== undefined) updateStepper({ phaseIndex });
  }, [item && getElementKey(item)]);
}

function useSyncRowWithWeights(weightsHash?: string): void {
  const previousHash = useRef(weightsHash);
  useEffect(() => {
    if (!weightsHash) return;
    if (previousHash.current && previousHash.current !== weightsHash) restoreStepRow(weightsHash);
    previousHash.current = weightsHash;
  }, [weightsHash]);
}

export function StepThroughPanel({ view }: { view: NetworkView }) {
  const result = applyingStep.value ?? stepResult.value;
  useSyncPhaseWithSelection(view, result);
  useSyncRowWithWeights(result?.weightsHash);
  if (!view.data)
    return <div class="empty muted">Stepping through needs the table. Choose it on the Data page.</div>;
  const layer = result && view.layers.at(result.phases[result.phaseIndex].layerIndex + 1);
  if (!result || !layer) return null;
  return (
    <div class="step-panel" data-form={stepperState.value.notation.form}>
      <StepControls view={view} result={result} />
      <div class="formulas">
        <div class="formula-heading">
          <h3>{result.subject}</h3>
          {memberLabel.value && <span class="muted">{memberLabel.value} alone</span>}
          <span class="spacer" />
          <PhaseActions view={view} result={result} />
        </div>
        <StepFormulas formulas={result.formulas} />
      </div>
      <NotationSelectors />
      <div class="step-values">
        <StepInputs traceInputs={result.traceInputs} view={view} />
        <StepTables layer={layer.name} result={result} />
      </div>
    </div>
  );
}
