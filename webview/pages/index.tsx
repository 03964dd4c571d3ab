import type { JSX } from 'preact';
import type { PageName } from '../../src/protocol/messages';
import type { NetworkView } from '../../src/protocol/view-types';
import { Deferred } from '../controls/deferred';
import { GraphView } from '../graph';
import { Inspector } from '../inspector';
import { LayerPalette } from '../palette';
import { Dock } from '../panels';
import { TabPanel } from '../panels/tab-panel';
import { DataPage } from './data';
import { EvaluationPage } from './evaluation';
import { PredictionsPage } from './predictions';
import { RunsPage } from './runs';
import { TunePage } from './tune';

const FULL_PAGES: Record<
  Exclude<PageName, 'Design'>,
  (props: { view: NetworkView }) => JSX.Element | null
> = {
  Data: DataPage,
  Evaluate: EvaluationPage,
  Runs: RunsPage,
  Tune: TunePage,
  Predictions: PredictionsPage,
};

const DesignPage = ({ view }: { view: NetworkView }) => (
  <>
    <LayerPalette view={view} />
    <GraphView view={view} />
    <Deferred>
      <Inspector view={view} />
      <Dock view={view} />
    </Deferred>
  </>
);

export function Page({ name, view }: { name: PageName; view: NetworkView }) {
  if (name === 'Design') return <DesignPage view={view} />;
  const FullPage = FULL_PAGES[name];
  return (
    <TabPanel area="page" name={name}>
      <FullPage view={view} />
    </TabPanel>
  );
}
