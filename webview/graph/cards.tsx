import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatTraceNumber } from '../../src/protocol/domain';
import type { ElementRef } from '../../src/protocol/graph';
import { IconButton } from '../controls';
import { trackDrag } from '../controls/drag';
import { MemberNote } from '../controls/selectors';
import { ElementDetailRows, ValueRow } from '../inspector/details';
import { view } from '../state/host';
import { useQuery } from '../state/polling';
import { activationOverlay } from '../state/query-results';
import {
  getElementKey,
  hoveredCard,
  isExistingElement,
  pendingConnection,
  pinCard,
  pinnedCards,
  unpinCard,
  type DetailsCard,
} from '../state/selection';

const CARD_OFFSET_PX = 16;

/** The neuron's value in the activation overlay, if one is shown. */
function OverlayValue({ item }: { item: ElementRef }) {
  if (item.kind !== 'neuron' || !activationOverlay.value || !view.value) return null;
  const { neuronQuantity, values } = activationOverlay.value;
  const value = values[view.value.layers.findIndex(({ name }) => name === item.layer)].at(item.unit);
  return value === undefined ? null : (
    <ValueRow label={`${neuronQuantity} here`} text={formatTraceNumber(value)} />
  );
}

/** Positioned right of the card's point if it fits there, else left, and inside the graph's viewport, so that it covers no legend or banner. */
function ElementCard({ card, isPinned }: { card: DetailsCard; isPinned: boolean }) {
  const ref = useRef<HTMLDivElement>(null);
  const response = useQuery('elementDetails', card.item);
  useLayoutEffect(() => {
    const element = ref.current;
    const containerBounds = element?.parentElement?.querySelector('.graph-viewport')?.getBoundingClientRect();
    if (!element || !containerBounds) return;
    element.style.maxHeight = `${containerBounds.height - 8}px`;
    const [x, y] = [containerBounds.left + card.x, containerBounds.top + card.y];
    const left =
      x + CARD_OFFSET_PX + element.offsetWidth < containerBounds.right
        ? x + CARD_OFFSET_PX
        : x - CARD_OFFSET_PX - element.offsetWidth;
    element.style.left = `${Math.max(4, Math.min(left, innerWidth - element.offsetWidth - 4))}px`;
    element.style.top = `${Math.min(Math.max(y + CARD_OFFSET_PX, containerBounds.top + 4), containerBounds.bottom - element.offsetHeight - 4)}px`;
  });
  if (!response?.result) return null;

  const startDrag = (event: PointerEvent) =>
    isPinned && trackDrag(event, (_, { x, y }) => pinCard({ ...card, x: card.x + x, y: card.y + y }));
  return (
    <div
      class={isPinned ? 'card pinned' : 'card hover'}
      role={isPinned ? 'group' : 'tooltip'}
      aria-label={response.result.title}
      ref={ref}
    >
      <div class="heading" onPointerDown={startDrag}>
        <h2>{response.result.title}</h2>
        {isPinned && (
          <IconButton
            icon="close"
            label={`Unpin ${response.result.title}`}
            onClick={() => unpinCard(card.item)}
          />
        )}
      </div>
      <MemberNote />
      <OverlayValue item={card.item} />
      <ElementDetailRows details={response.result} />
      {!isPinned && <p class="muted small">Double-click to pin</p>}
    </div>
  );
}

export function DetailsCards({ hidesHover }: { hidesHover: boolean }) {
  const cards = pinnedCards.value.filter(({ item }) => isExistingElement(item));
  const hover = hidesHover || pendingConnection.value ? undefined : hoveredCard.value;
  const showsHoverCard =
    hover &&
    isExistingElement(hover.item) &&
    cards.every(({ item }) => getElementKey(item) !== getElementKey(hover.item));
  return (
    <>
      {cards.map((card) => (
        <ElementCard key={getElementKey(card.item)} card={card} isPinned />
      ))}
      {showsHoverCard && <ElementCard key="hover" card={hover} isPinned={false} />}
    </>
  );
}
