// Scatter plot of each trial's error against its parameter count.

import {
  buildTrialCells,
  computeErrorThreshold,
  describeTrialLayers,
  isScoredTrial,
  selectBestTrials,
  type ScoredTrial,
  type SearchResult,
} from '../../src/protocol/domain';
import { formatNumber } from '../../src/util/format';
import { createPaddedAxis, Plot } from './plot';
import { SaveChartButtons } from './save-buttons';

const TITLE = 'Error by parameter count';
/** SVG path data around the origin. */
const MARKERS = { small: 'M-5 0a5 5 0 1 1 0 .01', large: 'M-7 0a7 7 0 1 1 0 .01', clamped: 'M0-6l6 10h-12z' };

/** Outliers would compress the other trials into a line, so errors are clamped to the returned value. */
function computeMaxPlottedError(trials: readonly ScoredTrial[], lowest: ScoredTrial): number {
  const errors = trials.map(({ error }) => error).sort((a, b) => a - b);
  const median = errors[errors.length >> 1];
  return Math.max(
    computeErrorThreshold(lowest),
    Math.min(errors[errors.length - 1], median + 2 * (median - errors[0])),
  );
}

export function TrialsChart({
  searchResult: { trials: allTrials, errorName },
  selected,
  onSelect,
}: {
  searchResult: SearchResult;
  selected?: number;
  onSelect: (trialNumber: number) => void;
}) {
  const bestTrials = selectBestTrials(allTrials);
  if (!bestTrials) return null;
  const { best, smallest, lowest } = bestTrials;
  const trials = allTrials.filter(isScoredTrial);
  const maxError = computeMaxPlottedError(trials, lowest);
  const getClampedError = ({ error }: ScoredTrial) => Math.min(error, maxError);
  const classifyTrial = (trial: ScoredTrial) =>
    trial === best
      ? 'best'
      : trial === smallest
        ? 'smallest'
        : trial.folds === best.folds
          ? 'scored'
          : 'screened';
  const exponents = trials.map(({ parameters }) => Math.log10(parameters));
  const { title, min, max } = createPaddedAxis('parameters', exponents);
  const xAxis = { title, min: 10 ** min, max: 10 ** max, isLogarithmic: true };
  const getRows = () => {
    const cells = trials.map((trial) => ({
      ...buildTrialCells(trial, errorName),
      parameters: trial.parameters,
      folds: trial.folds,
    }));
    return [Object.keys(cells[0]), ...cells.map((row) => Object.values(row))];
  };
  return (
    <div class="results-chart trials-chart">
      <div class="panel-bar">
        <span class="key dot is-best">best</span>
        {smallest !== best && <span class="key dot is-smallest">smallest good</span>}
        <span class="key dashed muted">margin of the lowest error</span>
        {trials.some((trial) => classifyTrial(trial) === 'screened') && (
          <span class="key dot is-screened muted">fewer folds</span>
        )}
        {trials.some(({ error }) => error > maxError) && (
          <span class="key is-clamped muted">△ off the scale</span>
        )}
        <span class="chart-controls">
          <SaveChartButtons
            title={TITLE}
            containerSelector=".trials-chart"
            contentSelector=".key, .plot"
            getRows={getRows}
          />
        </span>
      </div>
      <Plot x={xAxis} y={createPaddedAxis(errorName, trials.map(getClampedError), [maxError])} label={TITLE}>
        {({ x, y }) => (
          <>
            <path class="reference" d={`M0 ${y(computeErrorThreshold(lowest))}H${x(xAxis.max)}`} />
            {trials.toReversed().map((trial) => (
              <path
                key={trial.number}
                class={`trial is-${classifyTrial(trial)}`}
                aria-current={trial.number === selected}
                transform={`translate(${x(trial.parameters)} ${y(getClampedError(trial))})`}
                d={
                  trial.error > maxError
                    ? MARKERS.clamped
                    : trial === best || trial === smallest
                      ? MARKERS.large
                      : MARKERS.small
                }
                onClick={() => onSelect(trial.number)}
              >
                <title>{`Trial ${trial.number}: ${describeTrialLayers(trial)}, ${errorName} ${formatNumber(trial.error, 4)}`}</title>
              </path>
            ))}
            {trials
              .filter((trial) => trial === best || trial === smallest || trial.number === selected)
              .map((trial) => (
                <text
                  key={trial.number}
                  class="trial-number"
                  x={x(trial.parameters)}
                  y={y(getClampedError(trial))}
                  dx={10}
                  dy="0.35em"
                >
                  {trial.number}
                </text>
              ))}
          </>
        )}
      </Plot>
    </div>
  );
}
