import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import type { EditCommand } from '../../src/protocol/domain';
import type { SettingFieldView } from '../../src/protocol/view-types';
import { Icon } from '../controls';
import { SettingControl } from '../controls/fields';
import { createPersistedSignal } from '../state/host';

export interface SettingRow {
  readonly key: string;
  /** Whether the row belongs under Advanced. A setting that the document sets does not. */
  readonly isAdvanced?: boolean;
  readonly content: ComponentChildren;
}

const expandedSections = createPersistedSignal<readonly string[]>('expandedSections', []);

/** A section that is collapsed at first. `id` identifies it in the webview's state. */
export function Disclosure({
  id,
  title,
  children,
}: {
  id: string;
  title: ComponentChildren;
  children: ComponentChildren;
}) {
  const isExpanded = expandedSections.value.includes(id);
  const toggleSection = () =>
    (expandedSections.value = isExpanded
      ? expandedSections.value.filter((other) => other !== id)
      : [...expandedSections.value, id]);
  return (
    <>
      <button class="disclosure" data-section={id} aria-expanded={isExpanded} onClick={toggleSection}>
        <Icon name={isExpanded ? 'chevron-down' : 'chevron-right'} />
        {title}
      </button>
      {isExpanded && children}
    </>
  );
}

export const toSettingRow = (
  field: SettingFieldView,
  createEdit = (value: unknown): EditCommand => ({ kind: 'setSetting', path: field.path, value }),
): SettingRow => ({
  key: field.path.join(),
  isAdvanced: field.tier === 'advanced' && field.explicitValue === undefined,
  content: <SettingControl field={field} createEdit={createEdit} />,
});

const renderRows = (rows: readonly SettingRow[]) =>
  rows.map(({ key, content }) => <div key={key}>{content}</div>);

/** Shows the advanced rows in a section of their own. */
export function SettingGroup({ name, rows }: { name: string; rows: readonly SettingRow[] }) {
  const id = `${name}-advanced`;
  // While Advanced is expanded, a row stays in place when it is set or cleared, and so keeps the focus.
  const advancedKeys = useMemo(
    () => new Set(rows.filter(({ isAdvanced }) => isAdvanced).map(({ key }) => key)),
    [expandedSections.value.includes(id) ? rows.map(({ key }) => key).join() : rows],
  );
  return (
    <>
      {renderRows(rows.filter(({ key }) => !advancedKeys.has(key)))}
      {advancedKeys.size > 0 && (
        <Disclosure id={id} title="Advanced">
          {renderRows(rows.filter(({ key }) => advancedKeys.has(key)))}
        </Disclosure>
      )}
    </>
  );
}
