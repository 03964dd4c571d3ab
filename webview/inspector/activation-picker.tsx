import { useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ActivationView } from '../../src/protocol/view-types';
import { formatIdentifier } from '../../src/util/setting-labels';
import { Sparkline } from '../charts/inline-charts';
import { Icon } from '../controls';
import { helpText } from '../controls/fields';
import { moveFocusByArrowKey } from '../controls/keyboard';
import { showOptionList } from '../controls/option-list';

const ActivationCurve = ({ activation }: { activation: ActivationView }) => (
  <Sparkline class="curve" values={activation.curve} range={[0, 1]} />
);

/** A custom dropdown, because the toolkit's cannot draw each activation's curve. */
export function ActivationPicker({
  value,
  disabled,
  onChange,
}: {
  value: ActivationView['name'];
  disabled: boolean;
  onChange: (name: ActivationView['name']) => void;
}) {
  const isOpen = useSignal(false);
  const root = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const current = ACTIVATIONS.find(({ name }) => name === value);
  const focusElement = (selector: string) => root.current?.querySelector<HTMLElement>(selector)?.focus();
  useLayoutEffect(() => {
    if (!root.current || !list.current) return;
    const hideList = showOptionList(list.current, root.current);
    focusElement('[aria-selected="true"]');
    return hideList;
  }, [isOpen.value]);

  function closeList(): void {
    focusElement('.picker-button');
    isOpen.value = false;
  }
  function openListByArrowKey(event: KeyboardEvent): void {
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    event.preventDefault();
    isOpen.value = true;
  }
  function onKeyDown(event: KeyboardEvent): void {
    moveFocusByArrowKey(event, '[role="option"]');
    if (event.key !== 'Escape') return;
    event.preventDefault();
    closeList();
  }
  return (
    <div
      class="picker"
      ref={root}
      onFocusOut={({ relatedTarget }) =>
        (isOpen.value &&= root.current?.contains(relatedTarget as Node) ?? false)
      }
    >
      <button
        class="picker-button"
        data-field="activation"
        role="combobox"
        aria-label="activation"
        aria-expanded={isOpen.value}
        disabled={disabled}
        onClick={() => (isOpen.value = !isOpen.value)}
        onKeyDown={openListByArrowKey}
      >
        {current && <ActivationCurve activation={current} />}
        <span class="spacer">{formatIdentifier(value)}</span>
        <Icon name="chevron-down" />
      </button>
      {isOpen.value && (
        <div ref={list} class="picker-options" role="listbox" aria-label="Activations" onKeyDown={onKeyDown}>
          {ACTIVATIONS.map((activation) => (
            <button
              key={activation.name}
              role="option"
              tabIndex={-1}
              aria-selected={activation === current}
              aria-description={activation.description}
              onMouseEnter={({ currentTarget }) => currentTarget.focus()}
              onFocusIn={(event) => {
                event.stopPropagation();
                helpText.value = activation.description;
              }}
              onClick={() => {
                closeList();
                if (activation !== current) onChange(activation.name);
              }}
            >
              <ActivationCurve activation={activation} />
              {formatIdentifier(activation.name)}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
