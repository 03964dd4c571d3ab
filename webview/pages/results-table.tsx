// The table of the Runs and Tune pages: a row per run or trial, and a column per score and differing setting.

import type { ComponentChildren, HTMLAttributes } from 'preact';
import { formatSettingLabel } from '../../src/util/setting-labels';
import { findDifferingKeys, type SettingTexts } from '../../src/util/setting-text';

const NUMBER_PATTERN = /^-?\d[\d,]*(\.\d+)?(e[+-]\d+)?$/;
/** A longer value wraps, and is clamped to a few lines. */
const MAX_UNWRAPPED_LENGTH = 28;

export interface Column<Row> {
  readonly heading: string;
  readonly isNumeric?: boolean;
  readonly renderCell: (row: Row) => ComponentChildren;
}

export interface ColumnGroup<Row> {
  readonly title?: string;
  readonly columns: readonly Column<Row>[];
}

function SettingValue({ text }: { text?: string }) {
  if (text === undefined) return <span class="muted">–</span>;
  if (text.length <= MAX_UNWRAPPED_LENGTH) return <>{text}</>;
  return (
    <div class="long-value" title={text}>
      {text}
    </div>
  );
}

/** Returns one column for each setting that differs between `rows`. */
export function createSettingColumns<Row>(
  rows: readonly Row[],
  getSettings: (row: Row) => SettingTexts,
): ColumnGroup<Row> {
  const settingsByRow = new Map(rows.map((row) => [row, getSettings(row)]));
  const allSettings = [...settingsByRow.values()];
  return {
    title: 'settings that differ',
    columns: findDifferingKeys(allSettings).map((key) => ({
      heading: formatSettingLabel(key.split('.')),
      isNumeric: allSettings.some((settings) => NUMBER_PATTERN.test(settings[key] ?? '')),
      renderCell: (row) => <SettingValue text={settingsByRow.get(row)?.[key]} />,
    })),
  };
}

/** `rowHeader` and the actions stay in view while the other columns scroll. */
export function ResultsTable<Row>({
  label,
  rows,
  rowHeader,
  groups,
  renderActions,
  getRowProps,
}: {
  label: string;
  rows: readonly Row[];
  rowHeader: Column<Row>;
  groups: readonly ColumnGroup<Row>[];
  renderActions: (row: Row) => ComponentChildren;
  getRowProps: (row: Row) => HTMLAttributes<HTMLTableRowElement> & { key: string | number };
}) {
  const nonEmptyGroups = groups.filter(({ columns }) => columns.length > 0);
  const columns = nonEmptyGroups.flatMap((group) =>
    group.columns.map((column, index) => ({
      ...column,
      className: [column.isNumeric && 'number', index === 0 && 'group-start'].filter(Boolean).join(' '),
    })),
  );
  return (
    <div class="results-table" role="region" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr class="column-groups">
            <td />
            {nonEmptyGroups.map(({ title, columns: { length } }, index) => (
              <th key={index} class="group-start" scope="colgroup" colSpan={length}>
                {title && <div>{title}</div>}
              </th>
            ))}
            <td />
          </tr>
          <tr class="column-headings">
            <th scope="col">{rowHeader.heading}</th>
            {columns.map(({ heading, className }, index) => (
              <th key={index} class={className} scope="col">
                {heading}
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr {...getRowProps(row)}>
              <th scope="row">{rowHeader.renderCell(row)}</th>
              {columns.map(({ className, renderCell }, index) => (
                <td key={index} class={className}>
                  {renderCell(row)}
                </td>
              ))}
              <td>{renderActions(row)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
