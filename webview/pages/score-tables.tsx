// The headline scores of one split, and the table of all splits.

import type { ClassificationMetrics, Metrics, RegressionMetrics } from '../../src/protocol/domain';
import type { ScoredSplit } from '../../src/protocol/queries';
import {
  formatCount,
  formatGroupedNumber,
  formatMetric,
  METRIC_LABELS,
  POSITIVE_CLASS_METRICS,
  type MetricName,
} from '../../src/util/format';
import { quoteString } from '../../src/util/text';
import { toCsvCell } from '../charts/csv-rows';
import { Figure } from '../charts/figure';
import { selectedSplit } from '../state/ui-state';

const HEADLINE_METRICS: readonly MetricName[] = ['accuracy', 'f1', 'auc', 'rmse', 'mae', 'r2'];
/** The value of a constant prediction, for the metrics in which it does not depend on the rows. */
const CONSTANT_BASELINES: Partial<Record<MetricName, number>> = { auc: 0.5, r2: 0 };

type ByMetric<T> = Partial<Record<MetricName, T>>;

export interface ScoreColumn {
  readonly split: ScoredSplit;
  readonly label: string;
  /** Undefined for test rows that the user has not asked for. */
  readonly metrics?: Metrics;
}

const selectTarget = (metrics: Metrics, target: string): ClassificationMetrics | RegressionMetrics =>
  'rmse' in metrics ? (metrics.targets?.[target] ?? metrics) : metrics;

function getScore(allMetrics: Metrics, target: string, name: MetricName) {
  const metrics = selectTarget(allMetrics, target);
  return {
    value: (metrics as ByMetric<number>)[name],
    interval: (metrics.intervals as ByMetric<number[]>)[name],
    baseline: (metrics.baseline as ByMetric<number>)[name],
  };
}

/** Wraps only between the bounds, since a number such as 1e-9 would break at its hyphen. */
const Interval = ({ bounds }: { bounds: readonly string[] }) => (
  <span class="interval muted">
    <span>{bounds[0]}</span> <span>to {bounds[1]}</span>
  </span>
);

const getBaselineLabel = (metrics: Metrics): string =>
  'accuracy' in metrics ? 'baseline (majority class)' : 'baseline (mean)';

export function HeadlineScores({ metrics, target }: { metrics: Metrics; target: string }) {
  const positiveClass = 'classes' in metrics ? metrics.positiveClass : undefined;
  return (
    <div class="scores headline-scores">
      {HEADLINE_METRICS.map((name) => {
        const { value, interval, baseline = CONSTANT_BASELINES[name] } = getScore(metrics, target, name);
        if (value === undefined) return null;
        return (
          <div key={name} class="headline-score">
            <span class="metric-name">{METRIC_LABELS[name]}</span>{' '}
            <strong>{formatMetric(name, value)}</strong>{' '}
            <span class="muted">
              {baseline !== undefined
                ? `${getBaselineLabel(metrics)} ${formatMetric(name, baseline)}`
                : positiveClass === undefined
                  ? 'mean over the classes'
                  : `positive class ${quoteString(positiveClass)}`}
            </span>
            {interval && (
              <span class="muted">
                95 % interval <Interval bounds={interval.map((bound) => formatMetric(name, bound))} />
              </span>
            )}
          </div>
        );
      })}
    </div>
  );
}

interface ScoreRow {
  readonly label: string;
  readonly isSecondary?: boolean;
  readonly format: (value: number) => string;
  readonly getCell: (metrics: Metrics) => { value?: number; interval?: readonly number[] };
}

function listScoreRows(sample: Metrics, target: string): ScoreRow[] {
  const positiveClass = 'classes' in sample ? sample.positiveClass : undefined;
  const metricRows = (Object.keys(METRIC_LABELS) as MetricName[]).flatMap((name): ScoreRow[] => {
    const format = (value: number) => formatMetric(name, value);
    const getCell = (metrics: Metrics) => getScore(metrics, target, name);
    const isOfClass = positiveClass !== undefined && POSITIVE_CLASS_METRICS.includes(name);
    return [
      {
        label: METRIC_LABELS[name] + (isOfClass ? ` of ${quoteString(positiveClass)}` : ''),
        format,
        getCell,
      },
      {
        label: getBaselineLabel(sample),
        isSecondary: true,
        format,
        getCell: (metrics) => ({ value: getCell(metrics).baseline }),
      },
    ];
  });
  return [
    { label: 'rows', format: formatCount, getCell: ({ rows }) => ({ value: rows }) },
    ...metricRows,
    {
      label: 'RMSE of all targets',
      format: formatGroupedNumber,
      getCell: (metrics) => ({ value: 'rmse' in metrics && metrics.targets ? metrics.rmse : undefined }),
    },
    { label: 'loss', format: formatGroupedNumber, getCell: ({ loss }) => ({ value: loss }) },
  ];
}

export function SplitScoreTable({
  columns,
  displayedSplit,
  target,
}: {
  columns: readonly ScoreColumn[];
  displayedSplit: ScoredSplit;
  target: string;
}) {
  const shownColumns = columns.flatMap(({ label, metrics }) => (metrics ? { label, metrics } : []));
  const rows = listScoreRows(shownColumns[0].metrics, target).filter(({ getCell }) =>
    shownColumns.some(({ metrics }) => getCell(metrics).value !== undefined),
  );
  const valueLength = Math.max(
    ...rows.flatMap(({ format, getCell }) =>
      shownColumns.map(({ metrics }) => format(getCell(metrics).value ?? 0).length),
    ),
  );
  const getCsvRows = () => [
    ['score', ...shownColumns.flatMap(({ label }) => [label, `${label} low`, `${label} high`])],
    ...rows.map(({ label, getCell }) => [
      label,
      ...shownColumns.flatMap(({ metrics }) => {
        const { value, interval } = getCell(metrics);
        return [value, interval?.[0], interval?.[1]].map((number) => toCsvCell(number));
      }),
    ]),
  ];
  return (
    <Figure
      title="Scores by split"
      kind="wide"
      note="Each score is followed by its 95 % interval"
      getRows={getCsvRows}
    >
      <table class="split-scores" style={{ '--value-width': `${valueLength}ch` }}>
        <thead>
          <tr>
            <td />
            {columns.map(({ split, label }) => (
              <th key={split} scope="col" aria-current={split === displayedSplit}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ label, isSecondary, format, getCell }, rowIndex) => (
            <tr key={rowIndex} class={isSecondary ? 'is-secondary' : ''}>
              <th scope="row">{label}</th>
              {columns.map(({ split, metrics }) => {
                if (!metrics)
                  return (
                    <td key={split}>
                      {rowIndex === 0 && (
                        <button
                          class="link"
                          title="Hidden so that the settings are not tuned on the test rows"
                          onClick={() => (selectedSplit.value = split)}
                        >
                          Show test scores
                        </button>
                      )}
                    </td>
                  );
                const { value = NaN, interval } = getCell(metrics);
                return (
                  <td key={split}>
                    <span class="value">{Number.isFinite(value) ? format(value) : '–'}</span>{' '}
                    {interval && <Interval bounds={interval.map((bound) => format(bound))} />}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </Figure>
  );
}
