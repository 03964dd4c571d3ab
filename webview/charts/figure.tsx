import type { ComponentChildren } from 'preact';
import type { TableRows } from '../../src/protocol/messages';
import { SaveChartButtons } from './save-buttons';

/** A captioned chart or table that can be saved. `kind` selects its size. */
export function Figure({
  title,
  kind,
  note,
  getRows,
  children,
}: {
  title: string;
  kind: 'chart' | 'list' | 'matrix' | 'wide';
  note?: string;
  /** Returns the data for CSV export. Without it, the figure has no save buttons. */
  getRows?: () => TableRows;
  children: ComponentChildren;
}) {
  return (
    <figure class={`figure is-${kind}`} aria-label={title}>
      <div class="figure-heading">
        <figcaption>{title}</figcaption>
        {getRows && (
          <SaveChartButtons
            title={title}
            containerSelector=".figure"
            contentSelector="figcaption, .figure-note, .figure-content > *"
            getRows={getRows}
          />
        )}
      </div>
      {note && <p class="figure-note muted">{note}</p>}
      <div class="figure-content">{children}</div>
    </figure>
  );
}
