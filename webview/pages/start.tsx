import { DOCUMENT_TEMPLATES, type LayerSpec } from '../../src/protocol/domain';
import { Button, TextField } from '../controls';
import { isEditable, sendAction, sendEdit, statusDiagnostic } from '../state/host';

/** A schematic of a template's network: `inputCount` input nodes, followed by `layers`. */
function TemplateThumbnail({
  layers = [],
  inputCount,
}: {
  layers?: readonly LayerSpec[];
  inputCount: number;
}) {
  const widths = [inputCount, ...layers.map(({ units = 1 }) => units)];
  const columns = widths.map((units, column) =>
    Array.from(
      { length: units },
      (_, unit) =>
        [
          10 + (100 * column) / (widths.length - 1),
          35 + Math.min(16, 62 / units) * (unit - (units - 1) / 2),
        ] as const,
    ),
  );
  const lines = columns
    .slice(1)
    .flatMap((column, index) =>
      column.flatMap((to) => columns[index].map((from) => `M${from.join(' ')}L${to.join(' ')}`)),
    );
  return (
    <svg class="thumbnail" viewBox="0 0 120 70" aria-hidden="true">
      <path d={lines.join('')} />
      {columns.flat().map(([x, y]) => (
        <circle key={`${x} ${y}`} cx={x} cy={y} r={3.2} />
      ))}
    </svg>
  );
}

/** The page for an empty document. */
export function StartPage() {
  const disabled = !isEditable.value;
  const createNetwork = (from: string) => sendEdit({ kind: 'start', from });
  return (
    <main class="splash start">
      <h1>Start a network</h1>
      <div class="templates">
        {Object.entries(DOCUMENT_TEMPLATES).map(([name, { detail, document }]) => (
          <button key={name} class="template" disabled={disabled} onClick={() => createNetwork(name)}>
            <TemplateThumbnail
              layers={document.layers}
              inputCount={document.data.generate?.name === 'curve' ? 1 : 2}
            />
            <strong>{name}</strong>
            <span class="muted small">{detail}</span>
          </button>
        ))}
      </div>
      <div class="actions">
        <span>Or type a shape</span>
        <TextField
          label="shape"
          value=""
          placeholder="2-8-8-1"
          commitsOnEnterOnly
          disabled={disabled}
          onChange={(text) => text && createNetwork(text)}
        />
        <span>or</span>
        <Button primary disabled={disabled} onClick={() => sendAction('chooseData')}>
          Choose Table…
        </Button>
      </div>
      <p class="failed" role="alert">
        {statusDiagnostic.value?.message}
      </p>
    </main>
  );
}
