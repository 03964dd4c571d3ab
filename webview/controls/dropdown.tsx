import { Dropdown as DropdownElement } from '@vscode/webview-ui-toolkit';
import { h } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { pendingEditCount } from '../state/host';
import { showOptionList } from './option-list';

/** The keys that move the toolkit's selection: arrows, Home, End and type-ahead. */
const SELECTION_KEY_PATTERN = /^(ArrowUp|ArrowDown|Home|End|\S)$/u;

const isShortcut = ({ ctrlKey, metaKey, altKey }: KeyboardEvent): boolean => ctrlKey || metaKey || altKey;

// Bypasses the dropdown's type-ahead for shortcuts: otherwise Ctrl+S would select "SGD".
// eslint-disable-next-line @typescript-eslint/unbound-method
const { keydownHandler } = DropdownElement.prototype;
DropdownElement.prototype.keydownHandler = function (event) {
  return isShortcut(event) || keydownHandler.call(this, event);
};

/** Keeps the list of `element` in the top layer while it is open. Returns a function that stops this. */
function observeOpenState(element: DropdownElement): () => void {
  let hideList: (() => void) | undefined;
  const observer = new MutationObserver(() => {
    hideList?.();
    hideList = element.open ? showOptionList(element.listbox, element) : undefined;
    if (element.open) element.firstSelectedOption.scrollIntoView({ block: 'nearest' });
  });
  observer.observe(element, { attributeFilter: ['open'] });
  return () => {
    observer.disconnect();
    hideList?.();
  };
}

/**
 * Calls `onChange` only for a choice: a click on an option, or Enter or Space in the open list. A key that moves
 * the selection opens the list, and closing it in any other way restores `value`.
 */
export function Dropdown({
  label,
  value,
  options,
  placeholder,
  disabled,
  muted,
  onChange,
}: {
  label: string;
  value: string;
  options: readonly (readonly [value: string, text: string])[];
  /** Shown in grey in place of the option's text while `value` is empty. */
  placeholder?: string;
  disabled?: boolean;
  muted?: boolean;
  onChange: (value: string) => void;
}) {
  const ref = useRef<DropdownElement>(null);
  const isChoosing = useRef(false);
  const key = options.join();
  const hasNoPendingEdits = pendingEditCount.value === 0;
  // The toolkit selects the first option once its options load, overriding any earlier `value`.
  useEffect(() => {
    if (ref.current && hasNoPendingEdits && !ref.current.open) ref.current.value = value;
  }, [value, hasNoPendingEdits, key]);
  useEffect(() => (ref.current ? observeOpenState(ref.current) : undefined), [key]);

  function onKeyDownCapture(event: KeyboardEvent): void {
    const element = event.currentTarget as DropdownElement;
    isChoosing.current = element.open && ['Enter', ' '].includes(event.key);
    // The toolkit would close the list at Tab without a `change` event, and keep showing the highlighted option.
    if (event.key === 'Tab' && element.open) [element.open, element.value] = [false, value];
    if (!disabled && !isShortcut(event) && SELECTION_KEY_PATTERN.test(event.key)) element.open = true;
  }
  function handleChange(event: Event): void {
    const element = event.currentTarget as DropdownElement;
    if (!isChoosing.current) element.value = value;
    else if (element.value !== value) onChange(element.value);
  }
  const showsPlaceholder = value === '' && placeholder !== undefined;
  return h(
    'vscode-dropdown',
    {
      ref,
      key,
      class: muted === true || showsPlaceholder ? 'is-default' : '',
      disabled,
      'aria-label': label,
      onKeyDownCapture,
      onClickCapture: ({ target }: MouseEvent) =>
        (isChoosing.current = (target as Element).localName === 'vscode-option'),
      onFocusOutCapture: () => (isChoosing.current = false),
      onChange: handleChange,
    },
    options.map(([option, text]) => h('vscode-option', { value: option }, text)),
    showsPlaceholder && <div slot="selected-value">{placeholder}</div>,
  );
}

export const toDropdownOptions = (values: readonly string[]) =>
  values.map((value) => [value, value] as const);
