import { useRef } from 'preact/hooks';
import { IconButton, TextField } from '../controls';
import { FieldError, tryParse, useRefusal } from '../controls/edit-controls';
import { requireNumber } from '../controls/field-values';
import { FieldRow } from '../controls/fields';
import { isEditable, sendEdit } from '../state/host';

const LABEL = 'prune below';

/** Prunes `layer`, or the whole network if `layer` is undefined. The threshold is no value of the document. */
export function PruneRow({ layer }: { layer?: string }) {
  const thresholdText = useRef('');
  const [refusal, setRefusal] = useRefusal(LABEL, layer);
  const disabled = !isEditable.value;
  function pruneWeights(): void {
    const { result: threshold, error } = tryParse(() => requireNumber(thresholdText.current));
    setRefusal(error);
    if (threshold !== undefined) sendEdit([{ kind: 'prune', layer, threshold }], setRefusal);
  }
  return (
    <FieldRow label={LABEL} help="Prunes every connection whose weight has a smaller magnitude than this">
      <div class="field-with-button">
        <TextField
          wraps
          commitsOnEnterOnly
          label={LABEL}
          name="prune"
          value={thresholdText.current}
          placeholder="such as 0.05"
          disabled={disabled}
          isInvalid={refusal !== undefined}
          onInput={(text) => {
            thresholdText.current = text;
            setRefusal(undefined);
          }}
          onChange={pruneWeights}
        />
        <IconButton icon="check" label="Prune" disabled={disabled} onClick={pruneWeights} />
      </div>
      <FieldError message={refusal} />
    </FieldRow>
  );
}
