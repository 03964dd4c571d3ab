// Writes the weights that a view displays from a run to the document, alone or as the base of an edit.

import { randomUUID } from 'node:crypto';
import { parseDocument } from '../document/parse';
import { hashJson, hashSections, matchesSectionHashes } from '../document/section-hashes';
import { serializeDocument } from '../document/serialize';
import { applyEditCommand } from '../editing/apply-edit';
import type { EditCommand } from '../editing/commands';
import { storeEditedNetwork } from '../editing/store-network';
import type { FileAccessor } from '../fs/file-accessor';
import { transferRunWeights } from '../training/apply-result';
import { InputError } from '../util/errors';
import { createRunResult } from './run-result-store';
import type { RunWeights } from './run-tracker';
import type { WorkerSession } from './worker-session';

export interface KeptWeightsInfo {
  readonly resultId: string;
  readonly epoch: number;
  /** `fitted.fingerprint.weights` of the kept weights, before any edit. */
  readonly weightsFingerprint: string;
  /** Whether the run was active, and has been stopped. */
  readonly hasEndedRun: boolean;
}

const createMismatchError = () =>
  new InputError(
    'shape-mismatch',
    'The data or the layers have changed since that run, so its weights no longer match.',
  );

/** Whether the result of `command` depends on the weights that it is applied to. */
const usesWeights = (command: EditCommand): boolean =>
  !('kind' in command) || command.kind === 'applyGradientStep';

/** Returns an accessor that holds the weights files written through it in memory. */
function createDryRunAccessor(fileAccessor: FileAccessor): FileAccessor {
  const files = new Map<string, Uint8Array>();
  return {
    documentStem: fileAccessor.documentStem,
    open: (...args) => fileAccessor.open(...args),
    readWeights: async (name) => files.get(name) ?? fileAccessor.readWeights(name),
    writeWeights: (name, bytes) => Promise.resolve(void files.set(name, bytes)),
  };
}

/** Throws if `command` is invalid for `runWeights`. Changes neither the run nor any file. */
async function validateCommand(
  session: WorkerSession,
  command: EditCommand,
  { trackedRun: { modelView }, snapshot: { memberValues } }: RunWeights,
): Promise<void> {
  const { model } = modelView;
  const inspection = await modelView.getInspectionSession();
  const key = randomUUID();
  const members = memberValues.map((_, memberIndex) => {
    inspection.loadWeights({ key, memberValues, memberIndex });
    return inspection.readWeights();
  });
  const context = {
    ...session.createLoadContext(),
    fileAccessor: createDryRunAccessor(session.fileAccessor),
  };
  const document = await storeEditedNetwork(model, { ...model, members }, context);
  await applyEditCommand(serializeDocument('', document), command, context);
}

/**
 * Returns `text` with `runWeights`. Ends their run if it is active.
 * @param command The edit that the caller applies next. If it is invalid, this throws and the run continues.
 */
export async function keepRunWeights(
  session: WorkerSession,
  text: string,
  runWeights: RunWeights,
  command?: EditCommand,
): Promise<{ text: string; info: KeptWeightsInfo }> {
  const { latestRun, runResults } = session;
  const { trackedRun, snapshot } = runWeights;
  const { run, isActive } = trackedRun;
  const [document, runDocument] = [
    session.editor.applyPendingTrial(parseDocument(text)),
    run.network.document,
  ];
  if (!latestRun || !matchesSectionHashes(document, hashSections({ data: runDocument.data })))
    throw createMismatchError();
  if (isActive && command) await validateCommand(session, command, runWeights);
  latestRun.abortController.abort();
  await latestRun.completion;
  // An algorithm that grows layers can end with others than those of `snapshot`.
  if (run.session !== trackedRun.session) throw createMismatchError();

  // Calibration would rescale the displayed output weights that `command` leaves alone.
  const { changes } = await run.finish(snapshot, { calibrate: !command });
  const sections = matchesSectionHashes(document, hashSections({ layers: runDocument.layers }))
    ? changes
    : await transferRunWeights(document, changes, session.createLoadContext());
  if (!sections) throw createMismatchError();

  const { resultId } = latestRun;
  // A run that failed has no stored result.
  const result = await runResults.get(resultId).catch(() => createRunResult(runDocument));
  const layerHashes = [...result.layerHashes, hashJson(sections.layers)];
  await runResults.set(resultId, { ...result, layerHashes });
  const weightsFingerprint = changes.fitted.fingerprint.weights;
  return {
    text: serializeDocument(text, { ...document, ...sections }),
    info: { resultId, epoch: snapshot.epoch, weightsFingerprint, hasEndedRun: isActive },
  };
}

/**
 * Returns `text` with the weights that `command` was issued on: those of `epoch`, else those of a paused run.
 * Returns undefined if they are the document's own, or if `command` does not use weights.
 */
export async function keepDisplayedWeights(
  session: WorkerSession,
  { text, command, epoch }: { text: string; command: EditCommand; epoch?: number },
): Promise<{ text: string; info: KeptWeightsInfo } | undefined> {
  const { editor, throttle } = session;
  if (!usesWeights(command)) return undefined;
  if (epoch !== undefined) return keepRunWeights(session, text, editor.getEpochWeights(epoch), command);
  const pausedWeights = throttle.settings.paused ? editor.getLiveWeights(parseDocument(text)) : undefined;
  return pausedWeights && keepRunWeights(session, text, pausedWeights, command);
}
