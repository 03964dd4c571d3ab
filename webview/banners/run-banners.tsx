import { Button } from '../controls';
import { controlState, editorContent, isEditable, isRunning, sendAction } from '../state/host';
import { Banner } from './banner';

/** Shown if the document was edited during a run. */
export const RunBanners = () => (
  <>
    {editorContent.value?.view?.differsFromActiveRun && isRunning.value && (
      <Banner
        severity="info"
        message="This is your edit, with the weights from before the run. Training continues without it, and you can apply its result afterwards."
      />
    )}
    {controlState.value.hasPendingResult && (
      <Banner
        severity={controlState.value.hasResultConflict ? 'warning' : 'info'}
        message={
          controlState.value.hasResultConflict
            ? 'The network was edited during training, so the result was not applied. Applying it replaces the edited layers.'
            : 'The result of the last run has not been applied yet.'
        }
      >
        <Button primary disabled={!isEditable.value} onClick={() => sendAction('applyResult')}>
          Apply Result
        </Button>
        <Button onClick={() => sendAction('discardResult')}>Discard</Button>
      </Banner>
    )}
  </>
);
