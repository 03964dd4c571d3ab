// UI state of this webview, which is not stored in the document.

import { computed, effect, signal } from '@preact/signals';
import type { EditCommand } from '../../src/protocol/domain';
import type { ElementRef } from '../../src/protocol/graph';
import type { PageName } from '../../src/protocol/messages';
import type { DraggedParameter, RawInputs, ScoredSplit, TraceStepParams } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import {
  activity,
  createPersistedSignal,
  pageRequest,
  pendingEditCount,
  predictions,
  selectedEpoch,
  sendEdit,
  view,
} from './host';

/** In tab order. */
export const pageNames = computed((): PageName[] => [
  'Design',
  'Data',
  'Evaluate',
  'Runs',
  'Tune',
  ...(predictions.value ? (['Predictions'] as const) : []),
]);
const storedPage = createPersistedSignal('page', '');
export const activePage = computed(
  () => pageNames.value.find((name) => name === storedPage.value) ?? 'Design',
);
export const showPage = (name: PageName): void => void (storedPage.value = name);

/** The docked panels of the Design page, in tab order. */
export const PANEL_NAMES = ['Loss', 'Response', 'Try it', 'Step through'] as const;
export type PanelName = (typeof PANEL_NAMES)[number];

/** May name a panel of another version of the extension, in which case the default panel is shown. */
const storedPanel = createPersistedSignal('panel', '');
export const activePanel = computed((): PanelName => {
  const stored = PANEL_NAMES.find((name) => name === storedPanel.value);
  if (stored) return stored;
  if (view.value?.data?.rowCounts.train === 1) return 'Step through';
  return (view.value?.inputCount ?? Infinity) <= 2 ? 'Response' : 'Loss';
});
export const isPanelVisible = (name: PanelName): boolean =>
  activePage.value === 'Design' && activePanel.value === name;

export function showPanel(name: PanelName): void {
  storedPanel.value = name;
  showPage('Design');
}

export { selectedEpoch };
/** The member count of the latest run, whose weights the timeline displays. */
export const runMemberCount = signal(1);
export const memberCount = computed(() =>
  selectedEpoch.value === undefined ? (view.value?.memberCount ?? 1) : runMemberCount.value,
);
const selectedMemberIndex = createPersistedSignal('member', 0);
/** The member of an ensemble that the graph, the inspector and Step through display. */
export const memberIndex = computed(() => Math.min(selectedMemberIndex.value, memberCount.value - 1));
/** Empty for a single network. */
export const memberLabel = computed(() =>
  memberCount.value > 1 ? `member ${memberIndex.value + 1} of ${memberCount.value}` : '',
);

export function stepMember(offset: number): void {
  selectedMemberIndex.value = (memberIndex.value + offset + memberCount.value) % memberCount.value;
}

/** The split that the user selected. Undefined for the default: validation, else out-of-fold. */
export const selectedSplit = signal<ScoredSplit | undefined>(undefined);
/** Whether a comparison colours connections by their weight delta. */
export const isColoredByChange = createPersistedSignal('showsChange', true);
export const isLogScale = createPersistedSignal('logScale', true);
export const rawInputs = createPersistedSignal<RawInputs>('rawInputs', { cells: [] });
/** The state of the Step through panel. */
export const stepperState = createPersistedSignal<
  Omit<TraceStepParams, 'selected' | 'learningRate' | 'batchSize'>
>('stepper', {
  phaseIndex: 0,
  notation: { letters: 'na', form: 'scalar', deltas: 'error' },
  checksGradient: false,
});

/** The learning rate for a manual gradient descent step if the training algorithm has none. */
const FALLBACK_LEARNING_RATE = 1;

function getTrainingSetting({ fields }: NetworkView, key: string): unknown {
  const field = fields.training.find(({ path }) => path[1] === key);
  return field?.explicitValue ?? field?.effectiveValue;
}

export const getLearningRate = (view: NetworkView): number =>
  Number(getTrainingSetting(view, 'learningRate') ?? FALLBACK_LEARNING_RATE);
export const getBatchSize = (view: NetworkView): number =>
  Number(getTrainingSetting(view, 'batchSize')) || Number.MAX_SAFE_INTEGER;

export const draggedParameter = signal<DraggedParameter | undefined>(undefined);

/** Returns the edit that sets the weight of a connection or the bias of a neuron. */
export function createParameterEdit(item: ElementRef, value: number): EditCommand {
  const member = memberIndex.value;
  if (item.kind === 'connection') return [{ kind: 'setWeight', from: item.from, to: item.to, value, member }];
  return item.kind === 'neuron'
    ? [{ kind: 'setBias', layer: item.layer, unit: item.unit, value, member }]
    : [];
}

export function commitDraggedParameter(): void {
  const dragged = draggedParameter.value;
  if (dragged) sendEdit(createParameterEdit(dragged.element, dragged.value));
}

effect(() => {
  // The dragged value is displayed until the host has applied its edit.
  if (pendingEditCount.value === 0) draggedParameter.value = undefined;
});
effect(() => {
  if (activity.value === 'starting') selectedEpoch.value = undefined;
});
effect(() => {
  if (pageRequest.value) showPage(pageRequest.value.name);
});
