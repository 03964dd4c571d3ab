// The loss by epoch. Dragging along the chart selects the nearest weight snapshot.

import { effect, useSignal } from '@preact/signals';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { MetricCurve, RunProgress } from '../../src/protocol/queries';
import { trackDrag } from '../controls/drag';
import { useSize } from '../controls/use-size';
import { isRunning } from '../state/host';
import { trainingProgress } from '../state/query-results';
import { theme } from '../state/theme';
import { selectedEpoch } from '../state/ui-state';
import {
  createLineSeries,
  createLossChartOptions,
  toPlottableValues,
  type LossAxesOptions,
} from './loss-axes';

/** A run with a higher epoch limit may stop long before it, so its x axis grows with the run. */
const MAX_FIXED_AXIS_EPOCHS = 10_000;

function toSeriesData(
  { curve, epoch: latestEpoch, train, validation = NaN }: RunProgress,
  metric?: MetricCurve,
): uPlot.AlignedData {
  // The curve of a long run is downsampled, and may lack the latest epoch.
  const appendLatest = (values: Float32Array, latestValue: number) =>
    Math.fround(latestEpoch) > (curve.epochs.at(-1) ?? 0) ? [...values, latestValue] : [...values];
  const losses: uPlot.AlignedData = [
    appendLatest(curve.epochs, latestEpoch),
    toPlottableValues(appendLatest(curve.train, train)),
    toPlottableValues(appendLatest(curve.validation, validation)),
  ];
  return uPlot.join([losses, [metric?.epochs ?? [], metric?.values ?? []]]);
}

function getLastAxisEpoch(): number {
  const { epoch: completedEpochs = 0, epochs = 1 } = trainingProgress.peek() ?? {};
  if (!isRunning.peek()) return Math.max(1, completedEpochs);
  return epochs <= MAX_FIXED_AXIS_EPOCHS
    ? epochs
    : Math.min(epochs, 2 ** Math.ceil(Math.log2(completedEpochs + 1)));
}

function drawEpochMarker(
  plot: uPlot,
  markerEpoch: number | undefined,
  color: string,
  dashes: number[],
): void {
  if (markerEpoch === undefined) return;
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.strokeStyle = color;
  ctx.lineWidth = uPlot.pxRatio * (dashes.length > 0 ? 1 : 2);
  ctx.setLineDash(dashes);
  ctx.stroke(new Path2D(`M${plot.valToPos(markerEpoch, 'x', true)} ${bbox.top}v${bbox.height}`));
  ctx.restore();
}

function createPlotOptions(axes: LossAxesOptions): uPlot.Options {
  const { colors } = axes;
  return {
    ...createLossChartOptions(axes),
    series: [
      {},
      createLineSeries(colors.training),
      createLineSeries(colors.validation),
      { ...createLineSeries(colors.muted), width: 1.25, scale: 'metric', spanGaps: true },
    ],
    hooks: {
      draw: [
        (plot) => drawEpochMarker(plot, trainingProgress.peek()?.bestEpoch, colors.validation, [4, 4]),
        (plot) => drawEpochMarker(plot, selectedEpoch.peek(), colors.focus, []),
      ],
    },
  };
}

function selectNearestEpoch(plot: uPlot, { clientX }: PointerEvent): void {
  const pointerEpoch = plot.posToVal(clientX - plot.over.getBoundingClientRect().left, 'x');
  const snapshots = [...(trainingProgress.peek()?.snapshotEpochs ?? [])];
  selectedEpoch.value = snapshots
    .sort((a, b) => Math.abs(a - pointerEpoch) - Math.abs(b - pointerEpoch))
    .at(0);
}

export function LossChart({
  isLogarithmic,
  loss,
  metric,
}: {
  isLogarithmic: boolean;
  loss: string;
  metric?: MetricCurve;
}) {
  const element = useRef<HTMLDivElement>(null);
  const latestMetric = useSignal(metric);
  const size = useSize(element);
  const colors = theme.value;

  useEffect(() => {
    if (!element.current || size.width === 0) return undefined;
    const plot = new uPlot(
      createPlotOptions({
        size,
        colors,
        isLogarithmic,
        loss,
        metric: metric?.name,
        getLastEpoch: getLastAxisEpoch,
      }),
      [[], [], [], []],
      element.current,
    );
    plot.over.addEventListener('pointerdown', (event) => {
      selectNearestEpoch(plot, event);
      trackDrag(event, (moveEvent) => selectNearestEpoch(plot, moveEvent));
    });
    const disposeDataEffect = effect(() => {
      if (trainingProgress.value) plot.setData(toSeriesData(trainingProgress.value, latestMetric.value));
    });
    const unsubscribeFromEpoch = selectedEpoch.subscribe(() => plot.redraw(false));
    return () => {
      disposeDataEffect();
      unsubscribeFromEpoch();
      plot.destroy();
    };
  }, [size, colors, isLogarithmic, loss, metric?.name]);

  useEffect(() => void (latestMetric.value = metric), [metric]);
  return <div class="chart" ref={element} role="img" aria-label="Loss by epoch" />;
}
