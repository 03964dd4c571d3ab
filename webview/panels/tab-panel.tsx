import type { ComponentChildren } from 'preact';
import { QueryErrorBanner } from '../banners/banner';
import { Deferred } from '../controls/deferred';
import { controlState, view } from '../state/host';

const LoadingPlaceholder = () => (
  <div class="empty muted">{controlState.value.progress ?? 'Reading the table…'}</div>
);

/** The scrolling container of a page or a docked panel. It shows `children` once the table has been read. */
export const TabPanel = ({
  area,
  name,
  children,
}: {
  area: 'page' | 'panel';
  name: string;
  children: ComponentChildren;
}) => (
  <div key={name} class={area} role="tabpanel" aria-label={name}>
    <QueryErrorBanner area="panel" />
    <Deferred>{view.value?.revision ? children : <LoadingPlaceholder />}</Deferred>
  </div>
);
