// Controls that edit the document, and show a refusal beside themselves.

import { useSignal } from '@preact/signals';
import type { ComponentProps } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { EditCommand } from '../../src/protocol/domain';
import { InputError } from '../../src/util/errors';
import {
  commitDraftEdit,
  getEditedEpoch,
  isEditable,
  notifyHost,
  sendEdit,
  showErrorStatus,
  view,
} from '../state/host';
import { Dropdown, Icon, TextField } from '.';

/** Returns the edit for `text`, or undefined for none. Throws an `InputError` to refuse `text`. */
type CreateEdit = (text: string) => EditCommand | undefined;

export const FieldError = ({ message }: { message: string | undefined }) =>
  message === undefined ? null : (
    <p class="field-error" role="alert">
      <Icon name="error" />
      {message}
    </p>
  );

/** Holds a control's refusal until `resetKey` changes. Without the control, the status banner shows it. */
export function useRefusal(label: string, resetKey: unknown) {
  const message = useSignal<string | undefined>(undefined);
  const isMounted = useRef(true);
  const setRefusal = (text: string | undefined) => {
    if (isMounted.current) message.value = text;
    else if (text) showErrorStatus('invalid-value', `"${label}" was not changed. ${text}`);
  };
  useLayoutEffect(() => setRefusal(undefined), [resetKey]);
  useLayoutEffect(
    () => () => {
      isMounted.current = false;
      setRefusal(message.peek());
    },
    [],
  );
  return [message.value, setRefusal] as const;
}

/** Calls `parse`, and returns either its result or the message of its `InputError`. */
export function tryParse<T>(parse: () => T): { result?: T; error?: string } {
  try {
    return { result: parse() };
  } catch (error) {
    if (error instanceof InputError) return { error: error.message };
    throw error;
  }
}

/**
 * A text field that edits the document. Each keystroke only replaces the draft that the host holds, so one typed
 * value is one undo step, and is not lost if this page is discarded.
 */
export function EditField({
  createEdit,
  onCommit,
  ...props
}: Pick<ComponentProps<typeof TextField>, 'label' | 'name' | 'value' | 'placeholder' | 'wraps'> & {
  createEdit: CreateEdit;
  onCommit?: (text: string) => void;
}) {
  const { label, value } = props;
  const [refusal, setRefusal] = useRefusal(label, value);
  const sentDraftJson = useRef<string | undefined>(undefined);

  function sendDraft(command: EditCommand | undefined): void {
    const draft = command && { label, command, epoch: getEditedEpoch() };
    const json = JSON.stringify(draft);
    if (json !== sentDraftJson.current) notifyHost('setDraftEdit', draft ?? null);
    sentDraftJson.current = json;
  }
  function updateDraft(text: string) {
    const parsed = tryParse(() => (text === value ? undefined : createEdit(text)));
    setRefusal(undefined);
    sendDraft(parsed.result);
    return parsed;
  }
  function commitText(text: string): void {
    // The document may have changed since the last keystroke.
    const { result, error } = updateDraft(text);
    sentDraftJson.current = undefined;
    setRefusal(error);
    if (!result) return;
    commitDraftEdit(setRefusal);
    onCommit?.(text);
  }
  return (
    <>
      <TextField
        {...props}
        disabled={!isEditable.value}
        isInvalid={refusal !== undefined}
        onInput={updateDraft}
        onChange={commitText}
      />
      <FieldError message={refusal} />
    </>
  );
}

export function EditDropdown({
  createEdit,
  disabled,
  ...props
}: Omit<ComponentProps<typeof Dropdown>, 'onChange'> & { createEdit: (value: string) => EditCommand }) {
  const [refusal, setRefusal] = useRefusal(props.label, view.value?.revision);
  return (
    <>
      <Dropdown
        {...props}
        disabled={disabled === true || !isEditable.value}
        onChange={(value) => sendEdit(createEdit(value), setRefusal)}
      />
      <FieldError message={refusal} />
    </>
  );
}
