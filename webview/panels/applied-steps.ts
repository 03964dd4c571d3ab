// Numbers the steps that Step through applies. A step is found by the hash of its weights, so that the number
// follows Undo and Redo, and restarts at 1 when the weights change in any other way.

import { signal } from '@preact/signals';
import type { TraceStepView } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import {
  createPersistedSignal,
  notifyHost,
  pendingEditCount,
  sendEdit,
  sendQuery,
  statusDiagnostic,
  view,
} from '../state/host';
import { createStepQuery } from '../state/query-results';
import { getLearningRate, memberIndex, selectedEpoch, stepperState } from '../state/ui-state';

const MAX_APPLIED_STEPS = 200;
/** An answer key can have hundreds of kilobytes, and is part of the persisted state. */
const MAX_KEPT_ANSWER_KEYS = 3;

interface AppliedStep {
  readonly stepNumber: number;
  readonly before: StepState;
  readonly after: StepState;
  readonly answerKey?: string;
}

interface StepState {
  readonly weightsHash: string;
  readonly trainingRowIndex: number;
}

const appliedSteps = createPersistedSignal<readonly AppliedStep[]>('appliedSteps', []);
/** The step whose update is being applied. The panel displays it until the next step is known. */
export const applyingStep = signal<TraceStepView | undefined>(undefined);

export const updateStepper = (change: Partial<typeof stepperState.value>) =>
  (stepperState.value = { ...stepperState.value, checksGradient: false, ...change });

/** Returns the step whose update gave the weights of `step`. */
export const findPreviousStep = ({ weightsHash }: TraceStepView): AppliedStep | undefined =>
  appliedSteps.value.findLast(({ after }) => after.weightsHash === weightsHash);

export const getStepNumber = (step: TraceStepView): number => (findPreviousStep(step)?.stepNumber ?? 0) + 1;

/** After Undo or Redo, selects the row that the stepper had with these weights. */
export function restoreStepRow(weightsHash: string): void {
  const state = appliedSteps.value
    .flatMap(({ before, after }) => [before, after])
    .findLast((candidate) => candidate.weightsHash === weightsHash);
  if (state) updateStepper({ trainingRowIndex: state.trainingRowIndex });
}

const getQueryTarget = ({ revision }: NetworkView) => ({
  revision,
  epoch: selectedEpoch.value,
  member: memberIndex.value,
});

export async function fetchAnswerKey(network: NetworkView, step: TraceStepView): Promise<string | undefined> {
  const { trainingRowIndex } = step.row;
  const params = { ...createStepQuery(network), trainingRowIndex, stepNumber: getStepNumber(step) };
  return (await sendQuery({ type: 'answerKey', params, ...getQueryTarget(network) })).result;
}

export function saveAnswerKey(stepNumber: number, markdown?: string): void {
  const title = stepNumber === 1 ? 'Answer key' : `Answer key ${stepNumber}`;
  if (markdown) notifyHost('saveFile', { title, markdown });
}

function waitForPendingEdits(): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  return promise.finally(pendingEditCount.subscribe((count) => count === 0 && resolve(undefined)));
}

async function applyAndRecordStep(network: NetworkView, step: TraceStepView): Promise<void> {
  const { row, scope, weightsHash, hasAnswerKey } = step;
  const stepNumber = getStepNumber(step);
  const answerKey = hasAnswerKey ? await fetchAnswerKey(network, step) : undefined;
  const [rate, member] = [getLearningRate(network), memberIndex.value];
  sendEdit({ kind: 'applyGradientStep', row: row.tableRowIndex, scope, rate, member });
  await waitForPendingEdits();
  if (!view.value || statusDiagnostic.value?.severity === 'error') return;
  const trainingRowIndex =
    (row.trainingRowIndex + Number(scope === 'row')) % (network.data?.rowCounts.train ?? 1);
  updateStepper({ phaseIndex: 0, trainingRowIndex });
  const params = createStepQuery(view.value);
  const { result: nextStep } = await sendQuery({ type: 'traceStep', params, ...getQueryTarget(view.value) });
  if (!nextStep) return;
  const before = { weightsHash, trainingRowIndex: row.trainingRowIndex };
  const after = { weightsHash: nextStep.weightsHash, trainingRowIndex };
  appliedSteps.value = [...appliedSteps.value, { stepNumber, before, after, answerKey }]
    .slice(-MAX_APPLIED_STEPS)
    .map((applied, index, { length }) =>
      length - index > MAX_KEPT_ANSWER_KEYS ? { ...applied, answerKey: undefined } : applied,
    );
}

/** Applies the update of `step`, once: a call is ignored until the stepper is back in an update phase. */
export async function applyStep(network: NetworkView, step: TraceStepView): Promise<void> {
  if (applyingStep.value || stepperState.value.phaseIndex === 0) return;
  applyingStep.value = step;
  await applyAndRecordStep(network, step).finally(() => (applyingStep.value = undefined));
}
