import { computed, signal } from '@preact/signals';
import type { ElementRef, Endpoint, Point } from '../../src/protocol/graph';
import type { LayerView, NetworkView } from '../../src/protocol/view-types';
import { createPersistedSignal, view } from './host';
import { createQuerySignal } from './polling';
import { activePage } from './ui-state';

export type { Point };
export { formatElementName } from '../../src/protocol/graph';

/** An element's details card, with its position relative to the graph container. */
export interface DetailsCard extends Point {
  readonly item: ElementRef;
}

export const findLayerView = ({ layers }: NetworkView, name: string): LayerView | undefined =>
  layers.find((layer) => layer.name === name);

export const isHiddenLayer = (network: NetworkView, name: string): boolean =>
  network.layers.slice(1, -1).some((layer) => layer.name === name);

export const isResizableLayer = (network: NetworkView, name: string): boolean =>
  isHiddenLayer(network, name) && findLayerView(network, name)?.settings?.hasConfigurableUnits === true;

export function getElementKey(item: ElementRef): string {
  const endpoints: Endpoint[] = item.kind === 'connection' ? [item.from, item.to] : [item];
  return JSON.stringify(endpoints.map(({ layer, unit }) => [layer, unit]));
}

export const toElementRef = ({ layer, unit }: Endpoint): ElementRef =>
  unit === undefined ? { kind: 'layer', layer } : { kind: 'neuron', layer, unit };

/** An edit can delete an element that is selected, hovered or pinned. */
export function isExistingElement(item: ElementRef, network = view.value): boolean {
  const hasEndpoint = ({ layer, unit = 0 }: Endpoint) =>
    unit < ((network && findLayerView(network, layer)?.units) ?? 0);
  if (item.kind !== 'connection') return hasEndpoint(item);
  return (
    hasEndpoint(item.from) &&
    hasEndpoint(item.to) &&
    network !== undefined &&
    (findLayerView(network, item.to.layer)?.from.includes(item.from.layer) ?? false)
  );
}

const storedSelection = createPersistedSignal<readonly ElementRef[]>('selection', []);
export const selection = computed(() => storedSelection.value.filter((item) => isExistingElement(item)));
/** The most recently selected element, where keyboard navigation starts. */
export const focusedElement = computed(() => selection.value.at(-1));
export const hoveredCard = signal<DetailsCard | undefined>(undefined);
export const pinnedCards = createPersistedSignal<readonly DetailsCard[]>('pinned', []);

export const isSelected = (item: ElementRef): boolean =>
  selection.value.some((other) => getElementKey(other) === getElementKey(item));
export const setSelection = (...items: ElementRef[]): void => void (storedSelection.value = items);
const getSelectionWithout = (item: ElementRef) =>
  selection.value.filter((other) => getElementKey(other) !== getElementKey(item));
export const addToSelection = (item: ElementRef): void => setSelection(...getSelectionWithout(item), item);
export const toggleSelected = (item: ElementRef): void =>
  setSelection(...getSelectionWithout(item), ...(isSelected(item) ? [] : [item]));

/**
 * Adds the new name `layer` to the selection, so the layer stays selected whether or not the rename succeeds.
 */
export function selectRenamedLayer(layer: string): void {
  if (!isExistingElement({ kind: 'layer', layer }))
    setSelection(...selection.value, { kind: 'layer', layer });
}

export function unpinCard(item: ElementRef): void {
  pinnedCards.value = pinnedCards.value.filter((card) => getElementKey(card.item) !== getElementKey(item));
}

export function pinCard(card: DetailsCard): void {
  unpinCard(card.item);
  pinnedCards.value = [...pinnedCards.value, card];
}

const detailsResponse = createQuerySignal('elementDetails', () =>
  selection.value.length === 1 && activePage.value === 'Design' ? { params: selection.value[0] } : undefined,
);

/** The details of the selected element. Undefined unless exactly one is selected. */
export const selectedDetails = computed(() => {
  const [items, response] = [selection.value, detailsResponse.value];
  return items.length === 1 && response && getElementKey(response.query.params) === getElementKey(items[0])
    ? response.result
    : undefined;
});

/** The connection being created. With the keyboard, `pointer` is unset and the target is `focusedElement`. */
export const pendingConnection = signal<{ from: Endpoint; to?: Endpoint; pointer?: Point } | undefined>(
  undefined,
);
