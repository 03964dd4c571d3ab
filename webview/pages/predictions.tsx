import type { NetworkView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { pluralize } from '../../src/util/text';
import { Banner } from '../banners/banner';
import { Button } from '../controls';
import { DiagnosticList } from '../controls/diagnostics';
import { predictions, sendAction } from '../state/host';
import { useQuery } from '../state/polling';
import { currentScore, formatCurrentScore } from '../state/scores';
import { showPage } from '../state/ui-state';
import { StalenessNotice } from './staleness-notice';

/** A longer cell may be clipped, so it also has a tooltip. */
const MAX_UNCLIPPED_LENGTH = 30;

export function PredictionsPage({ view }: { view: NetworkView }) {
  const currentHash = useQuery('predictorHash', undefined)?.result;
  const measuredScores = useQuery('scores', { isOptional: true }, currentScore.value?.heldOut === false);
  if (!predictions.value) return null;
  const { tableName, rowCount, columns, diagnostics, predictorHash } = predictions.value;
  const displayedCells = columns[0].cells;
  const isOutdated = currentHash !== undefined && currentHash !== predictorHash;
  return (
    <div class="predictions-page">
      <div class="evaluation-bar">
        <h1>{tableName}</h1>
        <span class="muted">
          {displayedCells.length < rowCount && `the first ${formatCount(displayedCells.length)} of `}
          {pluralize(rowCount, 'row')}
        </span>
        <span class="spacer" />
        <Button onClick={() => sendAction('predict')}>Another Table…</Button>
        <Button primary onClick={() => sendAction('savePredictions')}>
          Save as CSV…
        </Button>
      </div>
      {isOutdated ? (
        <Banner severity="warning" message="These predictions are from before the network changed.">
          <Button primary onClick={() => sendAction('predictAgain')}>
            Predict Again
          </Button>
        </Banner>
      ) : (
        <>
          {currentScore.value && (
            <p class="predictor-score">
              The network’s score:{' '}
              <button class="link" onClick={() => showPage('Evaluate')}>
                {formatCurrentScore()}
                {!currentScore.value.heldOut && ' (not held out)'}
              </button>
            </p>
          )}
          <StalenessNotice view={view} notHeldOutReason={measuredScores?.result?.scores?.notHeldOutReason} />
        </>
      )}
      <div class="notices">
        <DiagnosticList diagnostics={diagnostics} />
      </div>
      <div class="predictions" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map(({ name, kind }, index) => (
                <th key={index} class={`is-${kind}`} title={name}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {displayedCells.map((_, row) => (
              <tr key={row}>
                {columns.map(({ kind, cells }, index) => (
                  <td
                    key={index}
                    class={`is-${kind}`}
                    title={cells[row].length > MAX_UNCLIPPED_LENGTH ? cells[row] : undefined}
                  >
                    {cells[row]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
