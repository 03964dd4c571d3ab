import { formatTraceNumber } from '../../src/protocol/domain';
import type { ElementRef } from '../../src/protocol/graph';
import type { TraceStepView } from '../../src/protocol/queries';
import { isSelected, setSelection } from '../state/selection';
import { stepperState } from '../state/ui-state';

interface ValueTableRow {
  readonly name: string;
  readonly element: ElementRef;
  readonly values: readonly (number | undefined)[];
}

/** Omits the columns that have no values yet in the current phase. */
function ValueTable({ title, headings, rows }: { title: string; headings: string[]; rows: ValueTableRow[] }) {
  const columns = [...headings.keys()].filter((column) => rows.at(0)?.values[column] !== undefined);
  return (
    <table class="value-table">
      <thead>
        <tr>
          <th>{title}</th>
          {columns.map((column) => (
            <th key={column} class="number">
              {headings[column]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, element, values }, row) => (
          <tr key={row}>
            <th scope="row">
              <button class="link" aria-pressed={isSelected(element)} onClick={() => setSelection(element)}>
                {name}
              </button>
            </th>
            {columns.map((column) => (
              <td key={column} class="number">
                {formatTraceNumber(values[column] ?? NaN)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function StepTables({
  layer,
  result: { neurons, weights },
}: {
  layer: string;
  result: TraceStepView;
}) {
  const { letters } = stepperState.value.notation;
  return (
    <div class="step-tables">
      {weights && (
        <ValueTable
          title={`into ${weights.neuronName}`}
          headings={['weight w', '∂E/∂w', 'new w']}
          rows={weights.rows.map((row) => ({ ...row, values: [row.value, row.gradient, row.updatedValue] }))}
        />
      )}
      <ValueTable
        title=""
        headings={[`sum ${letters[0]}`, `output ${letters[1]}`, 'delta δ']}
        rows={neurons.map(({ name, net, output, delta }, unit) => ({
          name,
          element: { kind: 'neuron', layer, unit },
          values: [net, output, delta],
        }))}
      />
    </div>
  );
}
