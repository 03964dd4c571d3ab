import type { LoadContext } from '../data/load-table';
import type { NetworkDocument } from '../document/schema';
import { createThreadConfig } from '../engine/thread-config';
import { loadModel } from '../model/load-model';
import { createRunRecorder } from '../run-history/runs';
import type { TrainingLoop } from '../training/loop';
import { trainDocument, type TrainingReport } from '../training/train';
import { getErrorMessage, throwIfAborted } from '../util/errors';
import { DocumentSource } from './document-source';
import { serializeReport, toJsonValue, type WithNotices } from './notices';
import { validateOptions, type DocumentOptions } from './options';
import { prepareSave, type SaveModel } from './save-document';
import { ModelHandle, type TrainedModel } from './trained-model';

export interface EpochEvent {
  /** The number of completed epochs. */
  readonly epoch: number;
  /** The number of epochs at which training ends, unless it stops early. */
  readonly epochs: number;
  readonly trainLoss: number;
  /** For an ensemble, the loss on the rows that its members hold out. Otherwise undefined without validation rows. */
  readonly validationLoss?: number;
}

export interface TrainOptions extends DocumentOptions {
  /** Starts from new weights and refits the encoding, instead of continuing from the document's. */
  readonly fresh?: boolean;
  /** Saves the result here and adds it to that file's run history. The path is checked before training starts. */
  readonly out?: string;
  /** Ends training early, and keeps the best weights so far. */
  readonly stopSignal?: AbortSignal;
  /** Called after every epoch. */
  readonly onEpoch?: (event: EpochEvent) => void;
  /** @internal Called every few milliseconds, however long an epoch takes. */
  readonly onTimeSlice?: (event: EpochEvent) => void;
  /** @internal Called before the first step. Its result replaces `stopSignal`. */
  readonly createStopSignal?: () => AbortSignal;
}

export type TrainResult = WithNotices<TrainingReport>;

const toEpochEvent = (loop: TrainingLoop): EpochEvent => ({
  epoch: loop.epoch,
  epochs: loop.maxEpochCount,
  trainLoss: loop.trainLoss,
  ...(loop.validationResult && { validationLoss: loop.validationLoss }),
});

/** Trains `document`, which replaces that of `source`. With `saveModel`, saves it and records the run. */
export async function trainAndSave(
  source: DocumentSource,
  document: NetworkDocument,
  context: LoadContext,
  options: TrainOptions & { readonly forceThreads?: boolean },
  saveModel?: SaveModel,
): Promise<ModelHandle<TrainResult>> {
  const { fresh = false, out, signal, onEpoch, onTimeSlice, forceThreads } = options;
  const stop = new AbortController();
  let recordRun: ReturnType<typeof createRunRecorder> | undefined;
  const result = await trainDocument(document, context, {
    fromScratch: fresh,
    threads: createThreadConfig(options.threads),
    forceThreads,
    stopSignal: AbortSignal.any([stop.signal, signal ?? [], options.stopSignal ?? []].flat()),
    onStart(run) {
      options.createStopSignal?.().addEventListener('abort', () => stop.abort());
      if (out !== undefined) recordRun = createRunRecorder(run, fresh);
      if (onEpoch)
        run.loop.onEpoch = (epoch) => {
          onEpoch(toEpochEvent(run.loop));
          return epoch + 1;
        };
    },
    onProgress: onTimeSlice && ((loop) => onTimeSlice(toEpochEvent(loop))),
    onStop: () => throwIfAborted(signal),
  });
  const model = await loadModel({ ...document, ...toJsonValue(result.changes) }, context, { table: 'skip' });
  throwIfAborted(signal);
  const history = await saveModel?.(model, context.diagnostics);
  if (history)
    await recordRun?.(result, history).catch((error: unknown) =>
      context.diagnostics.warn('file-unwritable', getErrorMessage(error)),
    );
  return new ModelHandle(source, model, serializeReport(result.report));
}

/** Opens a path or a document object. A model stands for its document, with the rows and weights that it has. */
export async function openDocument(
  input: string | NetworkDocument | TrainedModel<unknown>,
  options: DocumentOptions,
): Promise<[DocumentSource, getDocument: () => NetworkDocument]> {
  if (input instanceof ModelHandle) return [input.source.fork(options.rows), () => input.document];
  const source = await DocumentSource.open(input as string | NetworkDocument, options);
  return [source, () => source.parse()];
}

/**
 * Trains a network, as `mlp train` does. Nothing is written unless `options.out` is set.
 * @param input A document, the path of one, or a model to train further.
 */
export async function trainModel(
  input: string | NetworkDocument | TrainedModel<unknown>,
  options: TrainOptions = {},
): Promise<TrainedModel<TrainResult>> {
  validateOptions(options);
  const [source, getDocument] = await openDocument(input, options);
  return source.run(options, async (context) => {
    const document = getDocument();
    const saveModel = options.out === undefined ? undefined : await prepareSave(source, options.out);
    // An explicit thread count applies even to a run too short to profit from it.
    const forceThreads = options.threads === undefined ? undefined : true;
    return trainAndSave(source, document, context, { ...options, forceThreads }, saveModel);
  });
}
