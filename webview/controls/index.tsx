// The basic controls. Only this directory imports the UI toolkit.

import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeDropdown,
  vsCodeOption,
  vsCodeProgressRing,
  vsCodeTextArea,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { h, type ComponentChildren } from 'preact';

export { Dropdown, toDropdownOptions } from './dropdown';
export { TextField } from './text-field';

provideVSCodeDesignSystem().register(
  vsCodeButton(),
  vsCodeCheckbox(),
  vsCodeDropdown(),
  vsCodeOption(),
  vsCodeProgressRing(),
  vsCodeTextArea(),
  vsCodeTextField(),
);

interface ControlProps {
  readonly label: string;
  readonly disabled?: boolean;
}

const getInputElement = (event: Event) => event.currentTarget as HTMLInputElement;

export const Icon = ({ name }: { name: string }) => (
  <span class={`codicon codicon-${name}`} aria-hidden="true" />
);

export const Spinner = () => h('vscode-progress-ring', {});

export function Button({
  children,
  primary,
  // Passing undefined would leave the element disabled.
  disabled = false,
  ...rest
}: {
  children: ComponentChildren;
  primary?: boolean;
  disabled?: boolean;
  onClick: () => void;
}) {
  return h('vscode-button', { ...rest, disabled, appearance: primary ? 'primary' : 'secondary' }, children);
}

export function IconButton({
  icon,
  label,
  disabled,
  pressed,
  onClick,
}: ControlProps & { icon: string; pressed?: boolean; onClick: () => void }) {
  return h(
    'vscode-button',
    { appearance: 'icon', title: label, 'aria-label': label, 'aria-pressed': pressed, disabled, onClick },
    <Icon name={icon} />,
  );
}

export function Checkbox({
  label,
  checked,
  disabled,
  children,
  onChange,
}: ControlProps & { checked: boolean; children?: ComponentChildren; onChange: (checked: boolean) => void }) {
  // The toolkit also fires `change` when `checked` is set programmatically.
  const handleChange = (event: Event) => getInputElement(event).checked !== checked && onChange(!checked);
  return h('vscode-checkbox', { checked, disabled, 'aria-label': label, onChange: handleChange }, children);
}

/** `onInput` fires while the thumb moves, and `onChange` when it is released. */
export function Slider({
  label,
  onInput,
  onChange,
  ...range
}: ControlProps & {
  min: number;
  max: number;
  step?: number;
  value: number;
  'aria-valuetext'?: string;
  onInput: (value: number) => void;
  onChange?: () => void;
}) {
  return (
    <input
      type="range"
      aria-label={label}
      {...range}
      onInput={({ currentTarget }) => onInput(currentTarget.valueAsNumber)}
      onChange={onChange}
    />
  );
}
