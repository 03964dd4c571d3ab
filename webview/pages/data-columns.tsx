// The Data page's table with one row per column.

import type { ColumnRole, ColumnType } from '../../src/protocol/domain';
import type { ColumnView, DatasetView, DistributionView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { formatTruncatedList, pluralize } from '../../src/util/text';
import { Bars } from '../charts/inline-charts';
import { Dropdown, toDropdownOptions } from '../controls';
import { isEditable, sendEdit } from '../state/host';

const TYPE_OPTIONS = toDropdownOptions([
  'number',
  'category',
  'boolean',
  'date',
  'text',
] satisfies ColumnType[]);
const INFERRED_OPTION = 'inferred';
const ROLE_OPTIONS = toDropdownOptions(['input', 'target', 'ignored'] satisfies ColumnRole[]);
const HEADINGS = ['Name', 'Role', 'Type', 'Distribution', 'Missing', 'Encoded as'];

const formatFraction = (fraction: number): string =>
  fraction < 0.005 ? '<1 %' : `${Math.round(100 * fraction)} %`;

function Distribution({ distribution }: { distribution: DistributionView }) {
  if ('binCounts' in distribution)
    return (
      <>
        <Bars bars={distribution.binCounts} />
        <div class="value-range small">
          <span>{distribution.min}</span>
          <span>{distribution.max}</span>
        </div>
      </>
    );
  const { values, distinctCount } = distribution;
  return (
    <>
      <div class="stacked-bar" aria-hidden="true">
        {values.map(({ label, fraction }) => (
          <span key={label} style={{ width: `${100 * fraction}%` }} />
        ))}
      </div>
      <div class="value-list small">
        {values.map(({ label, fraction }) => (
          <span key={label}>
            {label} <span class="muted">({formatFraction(fraction)})</span>
          </span>
        ))}
        {distinctCount > values.length && (
          <i class="muted">{formatCount(distinctCount - values.length)} more</i>
        )}
      </div>
    </>
  );
}

function ColumnRow({
  name: column,
  type,
  typeEvidence,
  inferredType,
  encodingSummary,
  missingCodes,
  role,
  exclusionReason,
  missingCount,
  distribution,
}: ColumnView) {
  // A target cannot be text.
  const typeOptions = TYPE_OPTIONS.filter(([option]) => option !== 'text' || role !== 'target');
  const disabled = !isEditable.value;
  return (
    <tr class={role}>
      <th scope="row">{column}</th>
      <td>
        <Dropdown
          label={`Role of ${column}`}
          value={role}
          options={ROLE_OPTIONS}
          disabled={disabled}
          onChange={(value) => sendEdit({ kind: 'setRole', column, role: value as ColumnRole })}
        />
      </td>
      <td>
        <Dropdown
          label={`Type of ${column}`}
          value={type}
          options={
            inferredType ? [...typeOptions, [INFERRED_OPTION, `inferred (${inferredType})`]] : typeOptions
          }
          disabled={disabled}
          onChange={(value) =>
            sendEdit({
              kind: 'setType',
              column,
              type: value === INFERRED_OPTION ? undefined : (value as ColumnType),
            })
          }
        />
        <div class="evidence muted small" title="The evidence for the type">
          {typeEvidence}
        </div>
      </td>
      <td class="distribution">
        <Distribution distribution={distribution} />
      </td>
      <td class={missingCount > 0 ? 'missing' : 'missing none'}>
        {missingCount > 0 ? formatCount(missingCount) : '–'}
        {missingCodes.length > 0 && (
          <div class="muted small" title={`Read as missing: ${missingCodes.join(', ')}`}>
            coded {formatTruncatedList(missingCodes, 2)}
          </div>
        )}
      </td>
      <td class="encoding">{encodingSummary ?? (exclusionReason ? `Excluded: ${exclusionReason}` : '–')}</td>
    </tr>
  );
}

export const DataColumns = ({ data: { columns, columnCount } }: { data: DatasetView }) => (
  <section>
    <h2>Columns</h2>
    <table class="columns">
      <thead>
        <tr>
          {HEADINGS.map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {columns.map((column) => (
          <ColumnRow key={column.name} {...column} />
        ))}
      </tbody>
    </table>
    {columnCount > columns.length && (
      <p class="muted">And {pluralize(columnCount - columns.length, 'more column')}.</p>
    )}
  </section>
);
