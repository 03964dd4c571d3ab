// Query results that the graph draws and the panels share.

import { computed, effect } from '@preact/signals';
import type { NetworkView } from '../../src/protocol/view-types';
import type { TraceStepParams } from '../../src/protocol/queries';
import { activity, view } from './host';
import { createQuerySignal, getResultIfShapeMatches } from './polling';
import { focusedElement } from './selection';
import {
  activePage,
  getBatchSize,
  getLearningRate,
  isColoredByChange,
  isPanelVisible,
  memberIndex,
  rawInputs,
  runMemberCount,
  stepperState,
} from './ui-state';

const hasNeuronMaps = computed(() => (view.value?.inputCount ?? Infinity) <= 2);
const isTryItPanelOpen = computed(() => isPanelVisible('Try it'));
const isGraphVisible = computed(() => activePage.value === 'Design');
const frameResponse = createQuerySignal('weightFrame', () =>
  isGraphVisible.value ? { params: undefined } : undefined,
);
const progressResponse = createQuerySignal('progress', () => ({ params: undefined }));
const neuronMapsResponse = createQuerySignal('neuronMaps', () =>
  hasNeuronMaps.value && isGraphVisible.value ? { params: undefined } : undefined,
);
const isStepPanelOpen = computed(() => isPanelVisible('Step through'));
export const createStepQuery = (network: NetworkView): TraceStepParams => ({
  ...stepperState.value,
  selected: focusedElement.value,
  learningRate: getLearningRate(network),
  batchSize: getBatchSize(network),
});
const stepResponse = createQuerySignal('traceStep', () =>
  isStepPanelOpen.value && view.value ? { params: createStepQuery(view.value) } : undefined,
);
const predictionResponse = createQuerySignal('rowPrediction', () =>
  isTryItPanelOpen.value ? { params: rawInputs.value } : undefined,
);
const isComparing = computed(() => isColoredByChange.value && view.value?.comparison?.hasWeights === true);
const weightDeltaResponse = createQuerySignal('weightDeltas', () =>
  isComparing.value && isGraphVisible.value ? { params: undefined } : undefined,
);

/** The view has the first member's frame. For another member, the previous frame stays until the next arrives. */
export const weightFrame = computed(
  () =>
    (frameResponse.value?.query.revision === view.value?.revision
      ? frameResponse.value?.result
      : memberIndex.value > 0
        ? getResultIfShapeMatches(frameResponse.value)
        : undefined) ?? view.value?.weightFrame,
);
/** The weight deltas to draw during a comparison. Undefined while an activation overlay is shown. */
export const weightDeltaFrame = computed(() =>
  isComparing.value && !activationOverlay.value
    ? getResultIfShapeMatches(weightDeltaResponse.value)
    : undefined,
);
export const trainingProgress = computed(() => progressResponse.value?.result);
effect(() => void (runMemberCount.value = trainingProgress.value?.memberCount ?? 1));
/** Read with `peek` during a run, so that they update with the next frame and trigger no extra repaint. */
export const neuronMaps = computed(() =>
  hasNeuronMaps.value
    ? getResultIfShapeMatches(
        activity.value === 'running' && frameResponse.value
          ? neuronMapsResponse.peek()
          : neuronMapsResponse.value,
      )
    : undefined,
);
export const rowPrediction = computed(() => predictionResponse.value?.result);
export const stepResult = computed(() => getResultIfShapeMatches(stepResponse.value));
export const activationOverlay = computed(
  () =>
    (isTryItPanelOpen.value
      ? getResultIfShapeMatches(predictionResponse.value)
      : isStepPanelOpen.value
        ? stepResult.value
        : undefined
    )?.overlay,
);
