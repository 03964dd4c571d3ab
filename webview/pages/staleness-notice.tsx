import type { NetworkView } from '../../src/protocol/view-types';
import { formatChanges } from '../../src/util/format';
import { Banner } from '../banners/banner';
import { Button } from '../controls';
import { canTrain, isEditable, isRunning, sendAction } from '../state/host';

/** Says why the network is stale or its scores are not held out, and offers the run that resolves it. */
export function StalenessNotice({
  view,
  notHeldOutReason,
}: {
  view: NetworkView;
  notHeldOutReason?: string;
}) {
  const { changes, canContinueHeldOut, data } = view;
  if (isRunning.value || (changes.length === 0 && !notHeldOutReason)) return null;
  const sentences = [
    formatChanges(changes, view.hasPendingEncoding),
    notHeldOutReason && `The scores are not held out: ${notHeldOutReason}.`,
  ];
  const isTrainingUseful = data && canTrain.value && (changes.length > 0 || !canContinueHeldOut);
  return (
    <div class="staleness-notice">
      <Banner severity="warning" message={sentences.filter(Boolean).join(' ')}>
        {isTrainingUseful && (
          <div class="actions">
            <Button primary disabled={!isEditable.value} onClick={() => sendAction('trainFromScratch')}>
              Train from Scratch
            </Button>
            {canContinueHeldOut && (
              <Button disabled={!isEditable.value} onClick={() => sendAction('train')}>
                Continue Training
              </Button>
            )}
          </div>
        )}
      </Banner>
    </div>
  );
}
