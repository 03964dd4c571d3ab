import type { Signal } from '@preact/signals';
import type { ClassificationMetrics } from '../../src/protocol/domain';
import { formatCount, formatPercent } from '../../src/util/format';
import { createConfusionRows } from '../charts/csv-rows';
import { Figure } from '../charts/figure';

const MAX_MATRIX_CLASSES = 30;
const MAX_LISTED_ERRORS = 12;
/** The characters that fit side by side in all column headers of a narrow matrix. */
const MAX_HORIZONTAL_HEADER_LENGTH = 40;
/** A matrix of more classes takes the width of the page. */
const MAX_NARROW_CLASSES = 6;
const MAX_DENSE_HEADER_LENGTH = 3;
const MAX_HORIZONTAL_PRECISIONS = 12;

export type ConfusionCell = readonly [actual: number, predicted: number];

interface MatrixProps {
  readonly metrics: ClassificationMetrics;
  readonly selectedCell: Signal<ConfusionCell | undefined>;
}

const sumCounts = (counts: readonly number[]): number => counts.reduce((sum, count) => sum + count, 0);

/** Formats the fraction of `counts` that is at `index`. */
const formatFraction = (counts: readonly number[], index: number): string =>
  sumCounts(counts) > 0 ? formatPercent((counts.at(index) ?? 0) / sumCounts(counts)) : '–';

/** Each cell is shaded by its fraction of the row total. Clicking a cell sets `selectedCell`. */
function ConfusionTable({
  metrics: { classes, confusion: knownClassRows, unseen },
  selectedCell,
}: MatrixProps) {
  const confusion = unseen ? [...knownClassRows, unseen] : knownClassRows;
  const renderCell = (actual: number, predicted: number, counts: number[]) => {
    const isSelected = selectedCell.value?.[0] === actual && selectedCell.value[1] === predicted;
    const fraction = counts[predicted] / sumCounts(counts);
    return (
      <td key={predicted}>
        <button
          class={actual === predicted ? 'correct' : 'incorrect'}
          style={{ '--intensity': `${counts[predicted] > 0 ? 15 + 45 * fraction : 0}%` }}
          disabled={counts[predicted] === 0}
          aria-pressed={isSelected}
          aria-label={`${counts[predicted]} of ${classes.at(actual) ?? 'unseen classes'} predicted as ${classes[predicted]}`}
          onClick={() => (selectedCell.value = isSelected ? undefined : [actual, predicted])}
        >
          {formatCount(counts[predicted])}
        </button>
      </td>
    );
  };
  if (classes.length > MAX_MATRIX_CLASSES) {
    const errors = confusion.flatMap((counts, actual) =>
      counts.flatMap((rowCount, predicted) =>
        rowCount > 0 && actual !== predicted ? { rowCount, actual, predicted } : [],
      ),
    );
    return (
      <table class="confusion">
        <caption class="muted">The most frequent errors, of {classes.length} classes</caption>
        <tbody>
          {errors
            .sort((a, b) => b.rowCount - a.rowCount)
            .slice(0, MAX_LISTED_ERRORS)
            .map(({ actual, predicted }) => (
              <tr key={`${actual} ${predicted}`}>
                <th scope="row">{classes.at(actual) ?? '(unseen)'}</th>
                <th scope="row">as {classes[predicted]}</th>
                {renderCell(actual, predicted, confusion[actual])}
              </tr>
            ))}
        </tbody>
      </table>
    );
  }
  const wordLength = Math.max(...classes.flatMap((label) => label.split(' ').map(({ length }) => length)));
  const isDense = classes.length > MAX_NARROW_CLASSES;
  const hasVerticalHeaders = isDense
    ? classes.some(({ length }) => length > MAX_DENSE_HEADER_LENGTH)
    : classes.length * wordLength > MAX_HORIZONTAL_HEADER_LENGTH;
  return (
    <table class={isDense ? 'confusion is-dense' : 'confusion'}>
      <thead class={hasVerticalHeaders ? 'is-vertical' : ''}>
        <tr>
          <td class="muted">actual ↓ predicted →</td>
          {classes.map((label) => (
            <th key={label} scope="col" title={label}>
              <span>{label}</span>
            </th>
          ))}
          <td class="muted number">recall</td>
        </tr>
      </thead>
      <tbody>
        {confusion.map((counts, actual) => (
          <tr key={actual}>
            <th scope="row" title={classes[actual]}>
              {classes.at(actual) ?? '(unseen)'}
            </th>
            {counts.map((_, predicted) => renderCell(actual, predicted, counts))}
            <td class="muted number">{formatFraction(counts, actual)}</td>
          </tr>
        ))}
      </tbody>
      <tfoot class={classes.length > MAX_HORIZONTAL_PRECISIONS ? 'is-vertical muted' : 'muted'}>
        <tr>
          <th scope="row">precision</th>
          {classes.map((label, predicted) => (
            <td key={label}>
              <span>
                {formatFraction(
                  confusion.map((counts) => counts[predicted]),
                  predicted,
                )}
              </span>
            </td>
          ))}
        </tr>
      </tfoot>
    </table>
  );
}

export function ConfusionMatrix(props: MatrixProps) {
  const { length } = props.metrics.classes;
  return (
    <Figure
      title="Confusion"
      kind={length > MAX_NARROW_CLASSES && length <= MAX_MATRIX_CLASSES ? 'wide' : 'matrix'}
      getRows={() => createConfusionRows(props.metrics)}
    >
      <ConfusionTable {...props} />
    </Figure>
  );
}
