import type { NetworkView } from '../../src/protocol/view-types';
import { pluralize } from '../../src/util/text';
import { TableFixButtons } from '../banners/table-fixes';
import { isShownAboveGraph } from '../banners/validity-warnings';
import { Button } from '../controls';
import { DiagnosticList } from '../controls/diagnostics';
import { isEditable, sendAction } from '../state/host';
import { DataColumns } from './data-columns';
import { DataRows } from './data-rows';
import { DataSummary } from './data-summary';

/** The codes of the diagnostics that the summaries and the column table make redundant. */
const DISPLAYED_IN_CONTROLS = ['split-chosen', 'task-inferred', 'type-inferred', 'column-excluded'];

export function DataPage({ view }: { view: NetworkView }) {
  const { data, tableChange } = view;
  if (!data)
    return (
      <div class="data-page no-table">
        <p>{tableChange?.message ?? 'Reading the table…'}</p>
        <div class="actions">{tableChange && <TableFixButtons fixes={tableChange.fixes} hasPrimary />}</div>
      </div>
    );
  const diagnostics = view.diagnostics.filter(
    (diagnostic) => !DISPLAYED_IN_CONTROLS.includes(diagnostic.code) && !isShownAboveGraph(diagnostic, view),
  );
  return (
    <div class="data-page">
      <header>
        <h1>{data.name}</h1>
        <span class="muted spacer">
          {pluralize(data.rowCount, 'row')}, {pluralize(data.columnCount, 'column')}
        </span>
        <Button disabled={!isEditable.value} onClick={() => sendAction('chooseData')}>
          Choose Table…
        </Button>
      </header>
      <DataSummary data={data} view={view} />
      {diagnostics.length > 0 && (
        <section>
          <DiagnosticList diagnostics={diagnostics} />
        </section>
      )}
      <DataColumns data={data} />
      <DataRows data={data} />
    </div>
  );
}
