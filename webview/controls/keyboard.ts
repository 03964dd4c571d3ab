export const getKeyName = ({ key, altKey }: KeyboardEvent): string =>
  (altKey ? 'Alt+' : '') +
  ({ Backspace: 'Delete', '=': '+' }[key] ??
    (key.length === 1 ? key.toUpperCase() : key.replace('Arrow', '')));

/** On an arrow key, moves the focus to the next or previous element that matches `selector`. */
export function moveFocusByArrowKey(event: KeyboardEvent, selector: string): void {
  const items = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
  const step = { Down: 1, Right: 1, Up: -1, Left: -1 }[getKeyName(event)];
  if (step === undefined) return;
  event.preventDefault();
  items.at((items.indexOf(document.activeElement as HTMLElement) + step) % items.length)?.focus();
}
