import type { NetworkView } from '../../src/protocol/view-types';
import { formatTraceNumber, type TracedColumn, type TraceInputs } from '../../src/protocol/domain';
import { pluralize } from '../../src/util/text';
import { isEditable, sendEdit } from '../state/host';

/** Shows the raw cell only if it differs from its encoded value. */
function EncodedColumn({ letter, input }: { letter: string; input: TracedColumn }) {
  const { column, cell, offset, width: unitCount, values } = input;
  const renderSymbol = (index: number) => (
    <>
      <i>{letter}</i>
      <sub>{index + 1}</sub>
    </>
  );
  const isUnchangedByEncoding = unitCount === 1 && cell !== '' && Number(cell) === values[0];
  return (
    <li>
      <span class="muted">
        {column}: {!isUnchangedByEncoding && `${cell || 'missing'} → `}
      </span>
      {renderSymbol(offset)}
      {unitCount > 1 && <>…{renderSymbol(offset + unitCount - 1)}</>} ={' '}
      {values.map(formatTraceNumber).join(', ')}
      {unitCount > values.length && ', …'}
    </li>
  );
}

export function StepInputs({
  traceInputs,
  view: { inputCount, status },
}: {
  traceInputs: TraceInputs;
  view: NetworkView;
}) {
  const { inputs, targets, isScaled } = traceInputs;
  // Changing the scaling would invalidate trained weights.
  const canDisableScaling = isScaled && isEditable.value && (status === 'untrained' || status === 'typed');
  const renderColumns = (letter: string, columns: TracedColumn[]) =>
    columns.map((input) => <EncodedColumn key={input.column} letter={letter} input={input} />);
  return (
    <ul class="step-inputs" aria-label="The row’s inputs and targets">
      {renderColumns('x', inputs)}
      {inputCount > inputs.length && (
        <li class="muted">{pluralize(inputCount - inputs.length, 'more column')}</li>
      )}
      {renderColumns('t', targets)}
      {canDisableScaling && (
        <li>
          <button
            class="link"
            onClick={() => sendEdit({ kind: 'setSetting', path: ['data', 'scale'], value: 'none' })}
          >
            Disable scaling
          </button>
        </li>
      )}
    </ul>
  );
}
