import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import type { EditCommand } from '../../src/protocol/domain';
import type { SettingFieldView } from '../../src/protocol/view-types';
import { formatIdentifier, formatSettingLabel } from '../../src/util/setting-labels';
import { EditDropdown, EditField } from './edit-controls';
import { formatSettingValue, parseSettingValue } from './field-values';

/** The help text of the hovered or focused row. */
export const helpText = signal('');

const DEFAULT_VALUE_PRECISION = 3;

export function FieldRow({
  label,
  help,
  children,
}: {
  label: string;
  help?: string;
  children: ComponentChildren;
}) {
  const showHelp = () => (helpText.value = help ?? '');
  return (
    <div class="row" onMouseEnter={showHelp} onFocusIn={showHelp}>
      <span class="row-label">{label}</span>
      {children}
    </div>
  );
}

function formatDefaultValue({ kind, choices, effectiveValue: value }: SettingFieldView): string {
  if (value === undefined) return choices ? 'automatic' : 'none';
  const isFraction = typeof value === 'number' && !Number.isInteger(value);
  const text = formatSettingValue(
    kind,
    isFraction ? Number(value.toPrecision(DEFAULT_VALUE_PRECISION)) : value,
  );
  return choices ? formatIdentifier(text) : text;
}

/** If the document does not set `field`, the control shows the default value in grey. */
export function SettingControl({
  field,
  createEdit,
}: {
  field: SettingFieldView;
  /** `value` is undefined to restore the default. */
  createEdit: (value: unknown) => EditCommand;
}) {
  const { path, kind, choices, choiceDescriptions, explicitValue, effectiveValue } = field;
  const label = formatSettingLabel(path);
  const defaultText = formatDefaultValue(field);
  const findChoiceIndex = (value: unknown) => choices?.findIndex((choice) => choice === value) ?? -1;
  const help = choiceDescriptions?.[findChoiceIndex(explicitValue ?? effectiveValue)] ?? field.help;
  const showsDefault =
    explicitValue !== undefined && effectiveValue !== undefined && !help.includes('Default:');
  return (
    <FieldRow label={label} help={showsDefault ? `${help}. Default: ${defaultText}` : help}>
      {choices ? (
        <EditDropdown
          label={label}
          value={String(choices[findChoiceIndex(explicitValue)] ?? '')}
          placeholder={defaultText}
          options={[
            ...(field.isRequired ? [] : [['', 'default'] as const]),
            ...choices.map((choice) => [String(choice), formatIdentifier(String(choice))] as const),
          ]}
          createEdit={(option) => createEdit(choices.find((choice) => String(choice) === option))}
        />
      ) : (
        <EditField
          wraps
          label={label}
          value={formatSettingValue(kind, explicitValue)}
          placeholder={defaultText}
          createEdit={(text) => createEdit(parseSettingValue(kind, text))}
        />
      )}
    </FieldRow>
  );
}
