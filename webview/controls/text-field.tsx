import { h } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { pendingEditCount } from '../state/host';

/**
 * A text field that tracks `value`, except while the user is typing, an edit is pending or `isInvalid` is set. A
 * field that edits the document is an `EditField`.
 */
export function TextField({
  label,
  name,
  value,
  placeholder,
  disabled,
  wraps,
  isInvalid = false,
  commitsOnEnterOnly,
  onInput,
  onChange,
}: {
  label: string;
  name?: string;
  value: string;
  placeholder?: string;
  disabled?: boolean;
  /** Grows in height to show a long value whole. */
  wraps?: boolean;
  isInvalid?: boolean;
  /** For a field that runs a command: only Enter calls `onChange`. */
  commitsOnEnterOnly?: boolean;
  /** Called for each keystroke, and with `value` for Escape. */
  onInput?: (text: string) => void;
  /** Called when the typing ends: at Enter or Ctrl+S, or when the field loses the focus or is removed. */
  onChange: (text: string) => void;
}) {
  const ref = useRef<HTMLInputElement>(null);
  /** Undefined unless the user is typing. */
  const typedText = useRef<string | undefined>(undefined);
  const hasNoPendingEdits = pendingEditCount.value === 0;
  useLayoutEffect(() => {
    if (ref.current && hasNoPendingEdits && !isInvalid && typedText.current === undefined)
      ref.current.value = value;
  });

  function commitText(): void {
    const text = typedText.current;
    typedText.current = undefined;
    if (text !== undefined) onChange(text);
  }
  const endTyping = useRef<(() => void) | undefined>(undefined);
  endTyping.current = commitsOnEnterOnly ? undefined : commitText;
  useLayoutEffect(() => () => endTyping.current?.(), []);

  function handleInput({ currentTarget }: Event): void {
    typedText.current = (currentTarget as HTMLInputElement).value.replaceAll('\n', ' ').trim();
    onInput?.(typedText.current);
  }
  function onKeyDown(event: KeyboardEvent): void {
    const field = event.currentTarget as HTMLInputElement;
    // On Windows, AltGr sets both `ctrlKey` and `altKey`.
    const shortcutKey =
      (event.ctrlKey || event.metaKey) && !event.altKey ? event.key.toLowerCase() : undefined;
    // Otherwise VS Code would handle Ctrl+Z and Ctrl+Y as undo and redo of the document.
    if (typedText.current !== undefined && (shortcutKey === 'z' || shortcutKey === 'y'))
      event.stopPropagation();
    if (shortcutKey === 'a' && !event.shiftKey) {
      // VS Code would select all a moment later, and so also any text typed by then.
      event.stopPropagation();
      event.preventDefault();
      field.select();
    }
    if (shortcutKey === 's') endTyping.current?.();
    if (event.key === 'Enter' && !event.isComposing) {
      event.preventDefault();
      commitText();
    }
    if (event.key === 'Escape') {
      field.value = value;
      typedText.current = undefined;
      onInput?.(value);
    }
  }
  return h(
    wraps ? 'vscode-text-area' : 'vscode-text-field',
    {
      ref,
      // The toolkit renders `value` one frame late, and would prepend it to any text typed by then.
      initialValue: value,
      placeholder,
      disabled,
      ...(wraps && { rows: 1, spellcheck: false }),
      class: isInvalid ? 'is-invalid' : '',
      ariaInvalid: String(isInvalid),
      'data-field': name,
      onInput: handleInput,
      onFocus: ({ currentTarget }: Event) =>
        typedText.current === undefined && (currentTarget as HTMLInputElement).select(),
      // The field stays the active element if the user only switches to another window, perhaps in mid-value.
      onBlur: ({ currentTarget }: Event) => document.activeElement !== currentTarget && endTyping.current?.(),
      onKeyDown,
    },
    label,
  );
}
