import type { ComparisonRow, ComparisonView } from '../../src/protocol/domain';
import { Checkbox, Icon, IconButton } from '../controls';
import { sendAction } from '../state/host';
import { isColoredByChange } from '../state/ui-state';

/** In a narrow inspector, a row with a longer value has its label on a separate line. */
const MAX_SHORT_VALUE_LENGTH = 9;

function Row({ row: { label, cells, betterIndex } }: { row: ComparisonRow }) {
  const hasLongValue = cells.some((text) => text.length > MAX_SHORT_VALUE_LENGTH);
  return (
    <tr class={hasLongValue ? 'has-long-value' : ''}>
      <th scope="row">{label}</th>
      {cells.map((text, index) => (
        <td key={index} class={text ? '' : 'muted'}>
          {index === betterIndex ? <strong title="The better score">{text}</strong> : text || '–'}
        </td>
      ))}
    </tr>
  );
}

const ComparisonTable = ({ comparison: { name, sections } }: { comparison: ComparisonView }) => (
  <table>
    <thead>
      <tr>
        <td />
        <th scope="col">{name.endsWith('.json') ? 'other file' : name.replace(/^the /, '')}</th>
        <th scope="col">this file</th>
      </tr>
    </thead>
    {sections.map(({ title, rows, notes }, index) => (
      <tbody key={index}>
        <tr>
          <th scope="rowgroup" colSpan={3}>
            {title}
          </th>
        </tr>
        {rows.map((row, rowIndex) => (
          <Row key={rowIndex} row={row} />
        ))}
        {notes.map((note) => (
          <tr key={note}>
            <td class="muted" colSpan={3}>
              {note}
            </td>
          </tr>
        ))}
      </tbody>
    ))}
  </table>
);

/** Replaces the network's settings during a comparison. */
export function ComparisonInspector({ comparison }: { comparison: ComparisonView }) {
  const { name, hasWeights, isIdentical, error } = comparison;
  return (
    <section class="comparison" aria-label="Comparison">
      <div class="heading">
        <h2>Changes from {name}</h2>
        <IconButton icon="close" label="Stop comparing" onClick={() => sendAction('stopComparing')} />
      </div>
      {hasWeights && (
        <Checkbox
          label="Colour by change"
          checked={isColoredByChange.value}
          onChange={(checked) => (isColoredByChange.value = checked)}
        >
          Colour by change
        </Checkbox>
      )}
      {isIdentical && <p class="muted">The two networks are the same.</p>}
      {error ? (
        <p class="notice warning" role="status">
          <Icon name="warning" /> The comparison continues when {name} can be loaded. {error.message}
        </p>
      ) : (
        <ComparisonTable comparison={comparison} />
      )}
    </section>
  );
}
