import { LRUCache } from 'lru-cache';
import { DocumentSource } from '../api/document-source';
import { ModelHandle } from '../api/trained-model';
import type { LoadContext, TableCache } from '../data/load-table';
import type { DataSpec } from '../document/schema';
import type { createThreadConfig } from '../engine/thread-config';
import type { Predictions } from '../evaluation/predict';
import type { Notify } from '../protocol/rpc';
import type { TrialExecutorFactory } from '../tuning/study';
import { DiagnosticCollector } from '../util/diagnostics';
import { overlayCommittedWeights, type CommittedWeights } from './committed-weights';
import { EditorSession } from './editor-session';
import { createWorkerAccessor } from './file-accessor';
import type { DocumentLocation, RequestContext, WorkerEvents } from './protocol';
import { QueryExecutor } from './query-batch';
import { RunResultStore } from './run-result-store';
import { TrainingThrottle } from './training-throttle';

export interface RunState {
  /** The key of the run's result in `runResults`. */
  readonly resultId: string;
  readonly abortController: AbortController;
  /** The run's `data` section. A relocation mutates it, so that the result still matches the document. */
  readonly dataSpec: DataSpec;
  /** Resolves when the run has ended, with or without a result. */
  completion?: Promise<unknown>;
  /** Adds the run to the run history. Idempotent. Undefined until the run has a result. */
  save?: () => Promise<void>;
}

/** The state of a worker thread, which serves one document. */
export class WorkerSession {
  /** The context of the latest request. Set before any handler runs. */
  context!: RequestContext;
  /** The mirror of the document's text. */
  text = '';
  /** The weight files of the document, if it is a version in Git. */
  committedWeights?: CommittedWeights;
  latestRun?: RunState;
  latestPredictions?: Predictions;
  studyAbortController?: AbortController;

  readonly editor = new EditorSession();
  readonly throttle = new TrainingThrottle();
  readonly runResults = new RunResultStore(() => this.context.backupDirectory);
  readonly queryExecutor = new QueryExecutor(this.editor, this.throttle, (queryType, error) =>
    this.notifyHost('onQueryError', queryType, error),
  );
  readonly fileAccessor = createWorkerAccessor(() => this.location, {
    onRead: (path) => this.notifyHost('onFileRead', path),
    onProgress: (name, fraction) => this.reportProgress(`reading ${name}, ${Math.floor(100 * fraction)} %`),
  });

  private readonly tableCache: TableCache = new Map();
  private readonly datasetCache = new LRUCache<string, object>({ max: 3 });
  private lastProgressText = '';

  constructor(
    readonly notifyHost: Notify<WorkerEvents>,
    readonly threads: ReturnType<typeof createThreadConfig>,
    readonly createTrialExecutor: TrialExecutorFactory,
  ) {}

  get location(): DocumentLocation {
    return this.context.location;
  }

  createLoadContext(): LoadContext {
    const { fileAccessor, committedWeights, tableCache, datasetCache } = this;
    return {
      fileAccessor: committedWeights ? overlayCommittedWeights(fileAccessor, committedWeights) : fileAccessor,
      diagnostics: new DiagnosticCollector(),
      tableCache,
      datasetCache,
    };
  }

  /** Loads the trained model in `text` as the library does, with this worker's file access and caches. */
  loadTrainedModel(text: string): Promise<ModelHandle> {
    return ModelHandle.load(
      new DocumentSource(text, this.location.documentPath, undefined, this.createLoadContext()),
    );
  }

  private reportProgress(text: string): void {
    if (text !== this.lastProgressText) this.notifyHost('onProgress', (this.lastProgressText = text));
  }
}
