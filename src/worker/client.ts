import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import type { TextEdit } from '../document/serialize';
import { createRpcChannel, RequestError, type RpcChannel } from '../protocol/rpc';
import type { DiagnosticCode } from '../util/diagnostic-codes';
import { DocumentMirror, type VersionedDocument } from './document-mirror';
import type { Method, RequestParams, Result, WorkerMethods } from './handlers';
import { acquireWorkerThread } from './prewarm';
import type { DocumentLocation, WorkerEvents } from './protocol';

export interface WorkerClientOptions {
  readonly scriptPath: string;
  readonly getLocation: () => DocumentLocation;
  readonly events: Partial<WorkerEvents>;
  /** Called when the worker rejects a request, or when a method of `events` throws. */
  readonly onError: (error: unknown, method: string) => void;
  /** Called when the thread exits unexpectedly, after pending requests have been rejected with `error`. */
  readonly onCrash: (error: RequestError) => void;
}

interface Connection {
  readonly thread: Worker;
  readonly channel: RpcChannel<WorkerMethods>;
  readonly mirror: DocumentMirror;
}

const createExitError = (code: DiagnosticCode, reason: string, stack?: string) =>
  new RequestError({
    diagnostic: {
      code,
      severity: 'error',
      message: `The worker thread stopped: ${reason}. The document has not been changed.`,
    },
    stack,
  });

/**
 * The host's client for a worker thread. The thread starts on first use, and on the next use after a crash.
 */
export class WorkerClient {
  private connection?: Connection;
  private readonly backupDirectory = join(tmpdir(), `mlp-studio-${randomUUID()}`);

  constructor(private readonly options: WorkerClientOptions) {}

  get thread(): Worker | undefined {
    return this.connection?.thread;
  }

  /** Rejects with a `RequestError`. */
  async request<M extends Method>(method: M, ...args: RequestParams<M>): Promise<Result<M>> {
    const connection = (this.connection ??= this.connect());
    const [{ document, ...params } = {}] = args as [{ document?: VersionedDocument }?];
    if (document) connection.mirror.syncDocument(document);
    const context = { location: this.options.getLocation(), backupDirectory: this.backupDirectory };
    try {
      const name: Method = method;
      return (await connection.channel.request(name, params, context, document !== undefined)) as Result<M>;
    } catch (error) {
      // An exit is reported once, not for each pending request.
      if (connection === this.connection) this.options.onError(error, method);
      throw error;
    }
  }

  /** Sends a request whose result is not needed. A failure is still passed to `onError`. */
  send<M extends Method>(method: M, ...args: RequestParams<M>): void {
    this.request(method, ...args).catch(() => undefined);
  }

  forwardEdits(document: VersionedDocument, edits: readonly TextEdit[]): void {
    this.connection?.mirror.forwardEdits(document, edits);
  }

  /** Terminates the thread, and rejects all pending requests with `error`. Run results are retained. */
  terminate(error = createExitError('stopped', 'it was closed')): void {
    const { connection } = this;
    this.connection = undefined;
    void connection?.thread.removeAllListeners('exit').removeAllListeners('message').terminate();
    connection?.channel.close(error);
  }

  dispose(): void {
    this.terminate();
    try {
      // Synchronous, since the extension host may be about to exit.
      rmSync(this.backupDirectory, { recursive: true, force: true });
    } catch (error) {
      this.options.onError(error, 'dispose');
    }
  }

  private connect(): Connection {
    const { scriptPath, events, onError, onCrash } = this.options;
    let cause: NodeJS.ErrnoException | undefined;
    const thread = acquireWorkerThread(scriptPath)
      .on('error', (error: Error) => (cause = error))
      .on('exit', (exitCode) => {
        const reason =
          cause?.code === 'ERR_WORKER_OUT_OF_MEMORY'
            ? 'it ran out of memory'
            : (cause?.message ?? `it exited with code ${exitCode}`);
        const error = createExitError('thread-failed', reason, cause?.stack);
        this.terminate(error);
        onCrash(error);
      });
    const channel = createRpcChannel<WorkerMethods>(events, {
      post: (message) => thread.postMessage(message),
      subscribe: (listener) => thread.on('message', listener),
      onError,
    });
    return { thread, channel, mirror: new DocumentMirror((update) => channel.notify('updateText', update)) };
  }
}
