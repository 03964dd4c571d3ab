import type { NetworkView } from '../../src/protocol/view-types';
import type { Diagnostic } from '../../src/util/diagnostics';
import { isRunning } from '../state/host';
import { Icon } from '.';
import { SPLIT_LABELS } from './selectors';

const getPriority = ({ severity, affectsValidity }: Diagnostic): number =>
  affectsValidity ? 2 : Number(severity === 'warning');

/** Sorted by descending priority. */
export const DiagnosticList = ({ diagnostics }: { diagnostics: readonly Diagnostic[] }) =>
  diagnostics
    .toSorted((a, b) => getPriority(b) - getPriority(a))
    .map(({ severity, message }) => (
      <p key={message} class={`notice ${severity}`}>
        <Icon name={severity} /> {message}
      </p>
    ));

/** Shown if the last run scored no better than the baseline. */
export function BaselineHint({ view: { lastRun, classes } }: { view: NetworkView }) {
  if (!lastRun?.score.unbeatenBaseline || isRunning.value) return null;
  const { split, unbeatenBaseline } = lastRun.score;
  return (
    <p class="notice hint baseline-hint">
      <Icon name="lightbulb" /> On the {SPLIT_LABELS[split]} rows, the network is no better than the baseline
      ({unbeatenBaseline}). The inputs may not predict the target, or there may be too few rows
      {classes && ' of the other classes'}.
    </p>
  );
}

/** The diagnostics of a search or cross-validation, except those that `view` already has. */
export function StudyDiagnostics({
  diagnostics = [],
  view,
}: {
  diagnostics?: readonly Diagnostic[];
  view: NetworkView;
}) {
  return diagnostics
    .filter(({ message }) => !view.diagnostics.some((existing) => existing.message === message))
    .map(({ severity, message }) => (
      <p key={message} class={`notice hint ${severity}`}>
        <Icon name={severity} /> {message}
      </p>
    ));
}
