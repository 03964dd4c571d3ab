import { INPUT_LAYER } from '../model/architecture';
import { expandsFeatures, preservesWidth, readsIndices } from '../model/layers';
import { checkLimit } from '../util/limits';
import type { DraftLayer, EditableNetwork } from './draft';
import { checkUnits, createDraftLayer, resizeLayer } from './draft-layers';

/** Returns a sequential network with hidden layers of `widths`, reusing the existing layers in order. */
export function reshapeNetwork(
  { architecture }: EditableNetwork,
  originalDraft: readonly DraftLayer[],
  hiddenWidths: readonly number[],
): DraftLayer[] {
  // The inputs are encoded for the embedding layer, so it stays first, whether or not `hiddenWidths` lists it.
  const embedding = originalDraft.slice(0, -1).find(({ spec }) => readsIndices(spec));
  const widths = hiddenWidths.slice(embedding && hiddenWidths[0] === embedding.neuronLabels.length ? 1 : 0);
  checkLimit('layers', widths.length + 1, `The network would have ${widths.length + 1} layers`);
  const activation = architecture.layers.at(-2)?.activation ?? 'tanh';
  const draft: DraftLayer[] = [];
  let isPreviousDropped = false;
  for (const layer of originalDraft.filter((other) => other !== embedding)) {
    // A layer whose width follows from its source stays only with that source, and if the shape lists that width.
    const hasDerivedWidth = preservesWidth(layer.spec) || expandsFeatures(layer.spec);
    const isListed: boolean = !isPreviousDropped && layer.neuronLabels.length === widths[draft.length];
    isPreviousDropped = hasDerivedWidth && !isListed && layer !== originalDraft.at(-1);
    if (!isPreviousDropped) draft.push(layer);
  }
  const chain: DraftLayer[] = embedding ? [embedding] : [];
  const getLastLayerNames = () => [chain.at(-1)?.name ?? INPUT_LAYER];
  widths.forEach((units, index) => {
    checkUnits(units, index > 0 ? widths[index - 1] : architecture.inputCount);
    const layer =
      index < draft.length - 1
        ? draft[index].neuronLabels.length === units
          ? draft[index]
          : resizeLayer(draft[index], units)
        : createDraftLayer([...draft, ...chain], { activation }, [], units);
    chain.push({ ...layer, from: getLastLayerNames() });
  });
  chain.push({ ...draft[draft.length - 1], from: getLastLayerNames() });
  return chain;
}
