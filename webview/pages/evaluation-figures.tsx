// The figures of the Evaluate page, for one split and one target.

import { useSignal } from '@preact/signals';
import type { Metrics } from '../../src/protocol/domain';
import type { EvaluationView, ScoresView, SplitParams } from '../../src/protocol/queries';
import { formatCount, formatGroupedNumber, groupDigits } from '../../src/util/format';
import { pluralize, quoteString } from '../../src/util/text';
import { toCsvCell } from '../charts/csv-rows';
import { ClassCurveCharts, RegressionCharts } from '../charts/evaluation-charts';
import { Figure } from '../charts/figure';
import { FractionBar } from '../charts/inline-charts';
import { isRunning } from '../state/host';
import { useQuery } from '../state/polling';
import { rawInputs, selectedSplit, showPanel } from '../state/ui-state';
import { ConfusionMatrix, type ConfusionCell } from './confusion-matrix';

const MAX_DECIMAL_COUNT = 6;

interface FiguresProps {
  readonly params: SplitParams;
  readonly metrics: Metrics;
  readonly target: ScoresView['targets'][number];
}

/** Clicking a row opens it in the Try it panel. */
function WorstRows({
  evaluation: { worstRows, split, curves, hasDisplayedRows },
  title,
}: {
  evaluation: EvaluationView;
  title: string;
}) {
  const createTryRowHandler = (rowIndex: number) => () => {
    selectedSplit.value = split;
    rawInputs.value = { row: { split, index: rowIndex }, cells: [] };
    showPanel('Try it');
  };
  const [scoreLabel, valueClass] = curves ? ['output for actual', 'class-name'] : ['residual', 'number'];
  const getRows = () => [
    ['row', 'actual', 'predicted', scoreLabel],
    ...worstRows.map((row) => [row.sourceLocation, row.actual, row.predicted, toCsvCell(row.score)]),
  ];
  return (
    <Figure title={title} kind="list" getRows={getRows}>
      <table class="rows">
        <thead>
          <tr>
            <th />
            <th class={valueClass}>actual</th>
            <th class={valueClass}>predicted</th>
            <th class="number" title={curves ? 'The output for the actual class' : 'Predicted minus actual'}>
              {scoreLabel}
            </th>
          </tr>
        </thead>
        <tbody>
          {worstRows.map(({ index, sourceLocation, actual, predicted, score }) => (
            <tr key={index}>
              <td>
                {hasDisplayedRows ? (
                  <button class="link" onClick={createTryRowHandler(index)}>
                    {sourceLocation}
                  </button>
                ) : (
                  sourceLocation
                )}
              </td>
              {[actual, predicted].map((cell, column) => (
                <td key={column} class={valueClass}>
                  {!curves && Number.isFinite(Number(cell)) ? groupDigits(cell) : cell}
                </td>
              ))}
              <td class="number">{formatGroupedNumber(score)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Figure>
  );
}

function FeatureImportance({ params, metrics, target }: FiguresProps) {
  const response = useQuery('importance', params);
  const { columns = [], rowCount = 0 } = response?.result ?? {};
  const quantity =
    'accuracy' in metrics
      ? 'Decrease in accuracy, in percentage points'
      : `Increase in RMSE, in ${target.isDate ? 'days' : `the unit of ${quoteString(target.column)}`}`;
  const placeholder = !response
    ? 'Shuffling each column…'
    : isRunning.value
      ? 'Computed when the run ends.'
      : 'This network is too large to shuffle each of its columns.';
  const maxImportance = Math.max(...columns.map(({ importance }) => Math.abs(importance)));
  const getRows = () => [
    ['column', quantity],
    ...columns.map(({ column, importance }) => [column, toCsvCell(importance)]),
  ];
  return (
    <Figure
      title="Importance"
      kind="list"
      note={
        response?.result
          ? `${quantity}, when a column is shuffled among ${pluralize(rowCount, 'row')}`
          : placeholder
      }
      getRows={response?.result && getRows}
    >
      <table class="importance">
        <tbody>
          {columns.map(({ column, importance }) => (
            <tr key={column}>
              <th scope="row" title={column}>
                {column}
              </th>
              <td>
                <FractionBar fraction={importance / maxImportance} />
              </td>
              <td class="number">{formatImportance(importance, maxImportance)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Figure>
  );
}

/** Gives all values the decimals at which `maxImportance` has three digits, so that they align. */
function formatImportance(importance: number, maxImportance: number): string {
  const decimalCount = Math.max(0, 2 - Math.floor(Math.log10(maxImportance || 1)));
  if (decimalCount > MAX_DECIMAL_COUNT) return formatGroupedNumber(importance, 2);
  return groupDigits(Number(importance.toFixed(decimalCount)).toFixed(decimalCount));
}

export function EvaluationFigures(props: FiguresProps) {
  const { params, metrics, target } = props;
  const selectedCell = useSignal<ConfusionCell | undefined>(undefined);
  const response = useQuery('evaluation', { ...params, confusionCell: selectedCell.value });
  const evaluation = response?.result;
  if (!evaluation) return null;
  const { curves, points, rowCount } = evaluation;
  const classes = 'classes' in metrics ? metrics.classes : [];
  const cellLabels = response.query.params.confusionCell?.map((index) => classes.at(index) ?? '(unseen)');
  const sampleNotes = [
    points && points.actual.length < rowCount && `The plots show ${pluralize(points.actual.length, 'row')}.`,
    rowCount < metrics.rows && `Curves and listed rows are from ${formatCount(rowCount)} of the rows.`,
  ].filter(Boolean);
  const worstRows = (
    <WorstRows evaluation={evaluation} title={cellLabels?.join(' predicted as ') ?? 'Worst rows'} />
  );
  return (
    <>
      <div class="figures">
        {'confusion' in metrics && (
          <>
            <ConfusionMatrix metrics={metrics} selectedCell={selectedCell} />
            {worstRows}
          </>
        )}
        {points && <RegressionCharts points={points} target={target} />}
        {curves && <ClassCurveCharts curves={curves} classes={classes} />}
        <FeatureImportance {...props} />
        {points && worstRows}
      </div>
      {sampleNotes.length > 0 && <p class="muted">{sampleNotes.join(' ')}</p>}
    </>
  );
}
