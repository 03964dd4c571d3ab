// Error, warning and status banners. They have a row of their own, so they cover nothing.

import { Button, IconButton } from '../controls';
import { editorContent, isEditable, sendEdit, statusDiagnostic } from '../state/host';
import { Banner, QueryErrorBanner, ShowLogButton, UNEXPECTED_ERROR_CODES } from './banner';
import { ProblemBanner } from './problem';
import { RunBanners } from './run-banners';

export function Banners() {
  const problem = editorContent.value?.problem;
  const algorithmError = editorContent.value?.view?.algorithmError;
  return (
    <div class="banners">
      {problem ? <ProblemBanner problem={problem} /> : <QueryErrorBanner area="graph" />}
      {algorithmError && !problem && (
        <Banner severity="warning" message={algorithmError}>
          <Button disabled={!isEditable.value} onClick={() => sendEdit({ kind: 'useDefaultLayers' })}>
            Use Layers That Fit
          </Button>
        </Banner>
      )}
      <RunBanners />
      {statusDiagnostic.value && (
        <Banner {...statusDiagnostic.value}>
          {UNEXPECTED_ERROR_CODES.includes(statusDiagnostic.value.code) && <ShowLogButton />}
          <IconButton icon="close" label="Dismiss" onClick={() => (statusDiagnostic.value = undefined)} />
        </Banner>
      )}
    </div>
  );
}
