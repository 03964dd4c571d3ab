// The loss curves of several runs, overlaid in one chart.

import type { RunListEntry } from '../../src/protocol/domain';
import { formatIdentifier } from '../../src/util/setting-labels';
import { LogScaleCheckbox } from '../controls/selectors';
import { RUN_COLORS } from '../state/theme';
import { isLogScale } from '../state/ui-state';
import { createRunRows } from './csv-rows';
import { createDotsPath, formatPolylinePoints, Plot, type Axis, type Scales } from './plot';
import { SaveChartButtons } from './save-buttons';

/** A curve with fewer points also gets a dot at each. */
const MIN_UNMARKED_POINT_COUNT = 3;

export interface CheckedRun {
  readonly run: RunListEntry;
  /** Index into `RUN_COLORS`. */
  readonly colorIndex: number;
}

export const getRunColorStyle = (colorIndex: number) => ({
  '--color': `var(--vscode-${RUN_COLORS[colorIndex]})`,
});

/** A logarithmic axis has no position for 0, and JSON stores an infinite loss as null. */
const isPlottable = (loss: number): boolean => loss > 0 && loss < Infinity;

function createLossAxis(runs: readonly RunListEntry[], isLogarithmic: boolean): Axis {
  const title = [...new Set(runs.map(({ settings }) => formatIdentifier(settings.loss ?? '')))].join(', ');
  const losses = runs.flatMap(({ curve }) => [...curve.train, ...curve.validation]).filter(isPlottable);
  const [min, max] = losses.length > 0 ? [Math.min(...losses), Math.max(...losses)] : [0.1, 1];
  return isLogarithmic
    ? { title, min: min / 1.2, max: max * 1.2, isLogarithmic }
    : { title, min: 0, max: 1.05 * max };
}

function LossCurve({
  epochs,
  losses,
  scales,
  isDashed = false,
}: {
  epochs: readonly number[];
  losses: readonly number[];
  scales: Scales;
  isDashed?: boolean;
}) {
  const [xs, ys] = [epochs.filter((_, index) => isPlottable(losses[index])), losses.filter(isPlottable)];
  return (
    <>
      <polyline class={isDashed ? 'curve dashed' : 'curve'} points={formatPolylinePoints(xs, ys, scales)} />
      {ys.length < MIN_UNMARKED_POINT_COUNT && <path d={createDotsPath(xs, ys, scales, 3)} />}
    </>
  );
}

/** @param checkedRuns Sorted from newest to oldest. */
export function RunsChart({ checkedRuns }: { checkedRuns: readonly CheckedRun[] }) {
  if (checkedRuns.length === 0)
    return <div class="results-chart empty muted">Select runs to overlay their curves.</div>;
  const runs = checkedRuns.map(({ run }) => run);
  const hasValidationCurves = runs.some(({ curve }) => curve.validation.length > 0);
  return (
    <div class="results-chart runs-chart">
      <div class="panel-bar">
        {checkedRuns.map(({ run, colorIndex }) => (
          <span key={run.id} class="key" style={getRunColorStyle(colorIndex)}>
            run {run.number}
          </span>
        ))}
        <span class={hasValidationCurves ? 'key dashed muted' : 'key muted'}>training</span>
        {hasValidationCurves && (
          <span class="key muted">
            {runs.some(({ settings }) => settings.ensemble) ? 'held-out' : 'validation'}
          </span>
        )}
        <span class="chart-controls">
          <LogScaleCheckbox />
          <SaveChartButtons
            title="Runs"
            containerSelector=".runs-chart"
            contentSelector=".key, .plot"
            getRows={() => createRunRows(runs)}
          />
        </span>
      </div>
      <Plot
        x={{ title: 'epoch', min: 0, max: Math.max(...runs.map(({ epochs }) => epochs)), isInteger: true }}
        y={createLossAxis(runs, isLogScale.value)}
        label={`Loss by epoch of runs ${runs.map(({ number }) => number).join(', ')}`}
      >
        {(scales) =>
          checkedRuns.toReversed().map(({ run: { id, curve }, colorIndex }) => (
            <g key={id} class="run-curves" style={getRunColorStyle(colorIndex)}>
              <LossCurve
                epochs={curve.epochs}
                losses={curve.train}
                scales={scales}
                isDashed={hasValidationCurves}
              />
              <LossCurve epochs={curve.epochs} losses={curve.validation} scales={scales} />
            </g>
          ))
        }
      </Plot>
    </div>
  );
}
