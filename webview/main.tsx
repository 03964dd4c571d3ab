import '@vscode/codicons/dist/codicon.css';
import 'uplot/dist/uPlot.min.css';
import '../media/styles/index.css';
import { computed } from '@preact/signals';
import { render } from 'preact';
import { Banners } from './banners';
import { ProblemPage } from './banners/problem';
import { ValidityWarningList } from './banners/validity-warnings';
import { Spinner } from './controls';
import { Deferred } from './controls/deferred';
import { Page } from './pages';
import { StartPage } from './pages/start';
import { connectToHost, controlState, editorContent, pendingEditCount } from './state/host';
import { activePage } from './state/ui-state';
import { Toolbar } from './toolbar';

const SPINNER_DELAY_MS = 300;

/** The spinner is delayed: it repaints at 60 Hz, which would slow down a network that loads quickly. */
const Loading = () => (
  <main class="splash muted">
    <Deferred delayMs={SPINNER_DELAY_MS}>
      <Spinner />
      {controlState.value.progress}
    </Deferred>
  </main>
);

const isBusy = computed(() => pendingEditCount.value > 0);

/** While the document is invalid, shows the last valid network, dimmed. */
function Editor() {
  if (!editorContent.value) return <Loading />;
  const { view, problem } = editorContent.value;
  if (!view) return problem ? <ProblemPage problem={problem} /> : <StartPage />;
  return (
    <main class={problem ? 'editor outdated' : 'editor'} data-page={activePage} aria-busy={isBusy}>
      <Toolbar />
      <ValidityWarningList view={view} />
      <Page name={activePage.value} view={view} />
      <Banners />
    </main>
  );
}

render(<Editor />, document.body);
connectToHost();
