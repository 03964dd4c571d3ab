// The first rows of the table, or all rows of a small inline table as fields.

import type { ColumnView, DatasetView } from '../../src/protocol/view-types';
import { IconButton } from '../controls';
import { EditField } from '../controls/edit-controls';
import { formatFieldValue, parseFieldValue } from '../controls/field-values';
import { isEditable, sendEdit } from '../state/host';

const getCellClass = ({ role, type }: ColumnView): string => (type === 'number' ? `${role} number` : role);

const PreviewRows = ({ columns }: Pick<DatasetView, 'columns'>) =>
  columns[0].preview.map((_, row) => (
    <tr key={row}>
      {columns.map((column) => (
        <td key={column.name} class={getCellClass(column)}>
          {column.preview[row]}
        </td>
      ))}
    </tr>
  ));

function InlineRows({
  rows,
  columns,
}: Pick<DatasetView, 'columns'> & { rows: readonly (readonly unknown[])[] }) {
  const disabled = !isEditable.value;
  const createRowsEdit = (value: unknown) => ({ kind: 'setSetting', path: ['data', 'rows'], value }) as const;
  const setRows = (value: unknown) => sendEdit(createRowsEdit(value));
  return rows.map((cells, row) => (
    <tr key={row}>
      {cells.map((cell, column) => (
        <td key={column}>
          <EditField
            label={`${columns[column].name} in row ${row + 1}`}
            value={formatFieldValue(cell ?? undefined)}
            createEdit={(text) =>
              createRowsEdit(rows.with(row, cells.with(column, parseFieldValue(text) ?? null)))
            }
          />
        </td>
      ))}
      <td>
        <IconButton
          icon="copy"
          label={`Duplicate row ${row + 1}`}
          disabled={disabled}
          onClick={() => setRows(rows.toSpliced(row, 0, cells))}
        />
        <IconButton
          icon="trash"
          label={`Delete row ${row + 1}`}
          disabled={disabled}
          onClick={() => setRows(rows.toSpliced(row, 1))}
        />
      </td>
    </tr>
  ));
}

export const DataRows = ({ data: { columns, inlineRows } }: { data: DatasetView }) => (
  <section>
    <h2>{inlineRows ? 'Rows' : 'First rows'}</h2>
    <div class="preview" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.name} class={inlineRows ? column.role : getCellClass(column)}>
                {column.name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {inlineRows ? (
            <InlineRows rows={inlineRows} columns={columns} />
          ) : (
            <PreviewRows columns={columns} />
          )}
        </tbody>
      </table>
    </div>
  </section>
);
