const VIEWPORT_MARGIN_PX = 4;
const MAX_LIST_HEIGHT_PX = 300;

/** Sets important lengths, because a `::part` rule overrides the normal inline style of a shadow element. */
function setLengths({ style }: HTMLElement, lengths: Record<string, number>): void {
  for (const [name, length] of Object.entries(lengths)) style.setProperty(name, `${length}px`, 'important');
}

/** Positions `list` below `anchor`, or above it if it does not fit and there is more room. */
function positionList(list: HTMLElement, anchor: HTMLElement): void {
  const { top, bottom, left, width } = anchor.getBoundingClientRect();
  const [roomAbove, roomBelow] = [top - VIEWPORT_MARGIN_PX, innerHeight - bottom - VIEWPORT_MARGIN_PX];
  const maxWidth = innerWidth - 2 * VIEWPORT_MARGIN_PX;
  setLengths(list, { 'min-width': width, 'max-width': maxWidth });
  const fullHeight = Math.min(MAX_LIST_HEIGHT_PX, list.scrollHeight + list.offsetHeight - list.clientHeight);
  const isAbove = fullHeight > roomBelow && roomAbove > roomBelow;
  const maxHeight = Math.min(MAX_LIST_HEIGHT_PX, isAbove ? roomAbove : roomBelow);
  setLengths(list, { 'max-height': maxHeight });
  setLengths(list, {
    top: isAbove ? top - list.offsetHeight : bottom,
    left: Math.min(left, innerWidth - VIEWPORT_MARGIN_PX - list.offsetWidth),
  });
}

/** Shows a dropdown's list in the top layer, where no container clips it. Returns a function that removes it. */
export function showOptionList(list: HTMLElement, anchor: HTMLElement): () => void {
  const updatePosition = () => positionList(list, anchor);
  list.popover = 'manual';
  list.showPopover();
  updatePosition();
  window.addEventListener('scroll', updatePosition, true);
  return () => {
    window.removeEventListener('scroll', updatePosition, true);
    list.popover = null;
  };
}
