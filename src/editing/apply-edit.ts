import { isDeepStrictEqual } from 'node:util';
import { getFeatureNames } from '../data/encoding/encode';
import { getNumericTargets } from '../data/encoding/targets';
import type { LoadContext } from '../data/load-table';
import { parseDocument } from '../document/parse';
import type { Encoding, NetworkDocument } from '../document/schema';
import { serializeDocument } from '../document/serialize';
import { setNestedValue } from '../document/set-value';
import { createDocument } from '../document/templates';
import { initializeMembers } from '../model/ensemble';
import { loadModel } from '../model/load-model';
import {
  getTrainingSeed,
  hasDataset,
  hasStoredWeights,
  isFitted,
  type ModelWithDataset,
} from '../model/model';
import { getParameterArrays } from '../model/weights';
import { Tracer } from '../trace/tracer';
import { resolveModelMemberCount } from '../training/ensemble/member-count';
import { validateSettings } from '../training/validate';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { assignClasses } from './assign-classes';
import type { DocumentEdit, EditCommand, NetworkEdit } from './commands';
import { switchToBlankTable, updateColumn, updateDataSpec } from './data-edits';
import { editNetwork } from './edit-network';
import { storeEditedNetwork, type EditContext } from './store-network';
import { mapColumns, replaceTable } from './table-edits';

export interface EditResult {
  readonly text: string;
  /** Set if the edit discarded weights or settings. */
  readonly warning?: string;
}

const validateDocument = (document: object): NetworkDocument =>
  parseDocument(serializeDocument('', document));

const refersToNeurons = (edit: NetworkEdit): boolean =>
  edit.kind === 'setBias' ||
  edit.kind === 'setShape' ||
  ('from' in edit && (edit.from.unit ?? edit.to.unit) !== undefined);

/**
 * If the columns have changed since training, the editor displays weights remapped to the current table.
 * Edits apply to the stored weights, in case the table is reverted, unless they refer to the displayed
 * neurons.
 */
async function loadModelForEdit(
  document: NetworkDocument,
  edits: readonly NetworkEdit[],
  { loadContext, dataLossWarnings }: EditContext,
) {
  const displayedModel = await loadModel(document, loadContext, { table: 'optional' });
  const serializeColumns = (encoding: Encoding) =>
    JSON.stringify([getFeatureNames(encoding), encoding.targets]);
  if (!document.fitted || serializeColumns(document.fitted) === serializeColumns(displayedModel.encoding))
    return displayedModel;
  if (!isFitted(document)) return displayedModel;
  if (!edits.some(refersToNeurons)) return loadModel(document, loadContext, { table: 'skip' });
  dataLossWarnings.warn(
    'weights-discarded',
    'The table has changed since training, and the weights of inputs or classes that it no longer has were discarded.',
  );
  return displayedModel;
}

/** Writes into `edited` the defaults that a document with `layers` and without `fitted` does not get. */
function keepDefaultNetworkSettings(model: ModelWithDataset, edited: NetworkDocument): NetworkDocument {
  const ensemble = resolveModelMemberCount(model, true);
  const isBounded = getNumericTargets(model.encoding).some(({ lowerBound }) => lowerBound !== undefined);
  return {
    ...edited,
    ...(isBounded && { data: { ...edited.data, nonNegative: true } }),
    ...(ensemble > 1 && !hasStoredWeights(edited) && { training: { ...edited.training, ensemble } }),
  };
}

async function applyNetworkEdits(
  document: NetworkDocument,
  edits: readonly NetworkEdit[],
  { loadContext, dataLossWarnings }: EditContext,
) {
  const model = await loadModelForEdit(document, edits, { loadContext, dataLossWarnings });
  const edited = editNetwork(model, edits, dataLossWarnings);
  const stored = await storeEditedNetwork({ ...model, encoding: edited.encoding }, edited, loadContext);
  return hasDataset(model) && !stored.fitted ? keepDefaultNetworkSettings(model, stored) : stored;
}

async function applyGradientStep(
  document: NetworkDocument,
  { row, scope, rate, member = 0 }: Extract<DocumentEdit, { kind: 'applyGradientStep' }>,
  loadContext: LoadContext,
) {
  const network = await loadModel(document, loadContext);
  const tracer = await Tracer.start(network, network.dataset, member);
  tracer.selectRow(row);
  if (!tracer.trainingRows.includes(row))
    throw new InputError('invalid-edit', 'That row is held out. Choose a training row.');
  const weights = tracer.computeUpdatedWeights(scope, rate);
  if (
    !getParameterArrays(weights).every((values) =>
      values.every((value) => Number.isFinite(Math.fround(value))),
    )
  )
    throw new InputError('numeric-overflow', 'The step would overflow a weight. Lower the learning rate.');
  const members = initializeMembers(network, getTrainingSeed(document)).with(member, weights);
  const stepped = await storeEditedNetwork(network, { ...network, members }, loadContext);
  // The step may have used rows of the member's fold, so the folds no longer count as held out.
  return setNestedValue(stepped, ['fitted', 'fingerprint', 'folds'], undefined) ?? stepped;
}

async function applyDocumentEdit(text: string, edit: DocumentEdit, context: EditContext): Promise<object> {
  if (edit.kind === 'start') {
    if (text.trim() !== '') throw new InputError('invalid-edit', 'The file is no longer empty.');
    return createDocument(edit.from);
  }
  if (edit.kind === 'setData' && text.trim() === '') return { version: 1, data: edit.data };
  const document = parseDocument(text);
  if (edit.kind === 'setData') return replaceTable(document, edit, context);
  if (edit.kind === 'mapColumns') return mapColumns(document, edit.columnMapping, context);
  if (edit.kind === 'setClasses') return assignClasses(document, edit.classes, context.loadContext);
  if (edit.kind === 'useInlineRows') return switchToBlankTable(document, context);
  if (edit.kind === 'applyGradientStep') return applyGradientStep(document, edit, context.loadContext);
  if (edit.kind === 'useDefaultLayers') {
    if (hasStoredWeights(document))
      context.dataLossWarnings.warn('weights-discarded', 'The old layers and their weights were discarded.');
    return { ...document, layers: undefined, fitted: undefined };
  }
  if (edit.kind === 'setSplit')
    return updateDataSpec(document, { ...document.data, group: edit.group, time: edit.time }, context);
  if (edit.kind === 'setSetting') {
    const changed = validateDocument(setNestedValue(document, edit.path, edit.value) ?? {});
    if (edit.path[0] !== 'data') return changed;
    const hasSameTargets = isDeepStrictEqual(changed.data.targets, document.data.targets);
    const data = hasSameTargets ? changed.data : { ...changed.data, positiveClass: undefined };
    return updateDataSpec(document, data, context);
  }
  return updateColumn(document, edit, context);
}

/** Returns the document text after `command`. Throws if the result would be invalid. */
export async function applyEditCommand(
  text: string,
  command: EditCommand,
  loadContext: LoadContext,
): Promise<EditResult> {
  const context = {
    loadContext: { ...loadContext, diagnostics: new DiagnosticCollector() },
    dataLossWarnings: new DiagnosticCollector(),
  };
  const changed =
    'kind' in command
      ? await applyDocumentEdit(text, command, context)
      : await applyNetworkEdits(parseDocument(text), command, context);
  const editedText = serializeDocument(text, changed);
  // A trained model loads without its table, but a `data` setting must not make the table unreadable.
  const model = await loadModel(parseDocument(editedText), context.loadContext, { table: 'optional' });
  if (hasDataset(model)) validateSettings(model, context.loadContext.diagnostics);
  if (model.tableError && 'kind' in command && command.kind === 'setSetting' && command.path[0] === 'data')
    throw model.tableError;
  return {
    text: editedText,
    warning: context.dataLossWarnings.all.map((warning) => warning.message).join(' ') || undefined,
  };
}
