// Remote procedure calls between the extension host, a worker thread and a webview.

import { createBirpc } from 'birpc';
import type { Diagnostic } from '../util/diagnostics';
import { getErrorMessage, MlpError } from '../util/errors';

/** An error in the form that crosses a thread or process boundary. */
export interface SerializedError {
  readonly diagnostic: Diagnostic;
  readonly stack?: string;
}

/** The other side rejected the request, or exited before responding. `stack` is the remote stack. */
export class RequestError extends Error {
  override readonly name = 'RequestError';
  readonly diagnostic: Diagnostic;

  constructor({ diagnostic, stack }: SerializedError) {
    super(diagnostic.message);
    this.diagnostic = diagnostic;
    this.stack = stack;
  }
}

export function getErrorDiagnostic(error: unknown): Diagnostic {
  if (error instanceof RequestError) return error.diagnostic;
  const code = error instanceof MlpError ? error.code : 'internal-error';
  return { code, severity: 'error', message: getErrorMessage(error) };
}

export const serializeError = (error: unknown, diagnostic = getErrorDiagnostic(error)): SerializedError => ({
  diagnostic,
  stack: error instanceof Error ? error.stack : undefined,
});

/** A birpc message. A response has either the result `r` or the error `e`. */
export interface RpcMessage {
  readonly r?: unknown;
  readonly e?: unknown;
}

type Methods<T> = Record<keyof T, (...args: never[]) => unknown>;

/** Calls a remote method without waiting for a response. */
export type Notify<Remote extends Methods<Remote>> = <M extends keyof Remote>(
  method: M,
  ...args: Parameters<Remote[M]>
) => void;

export interface RpcChannel<Remote extends Methods<Remote>> {
  /** Has no timeout, since a request such as training can take hours. */
  readonly request: <M extends keyof Remote>(
    method: M,
    ...args: Parameters<Remote[M]>
  ) => Promise<Awaited<ReturnType<Remote[M]>>>;
  readonly notify: Notify<Remote>;
  /** Rejects pending requests with `error`, and discards later notifications and responses. */
  readonly close: (error?: Error) => void;
}

interface RpcOptions {
  readonly post: (message: RpcMessage) => unknown;
  readonly subscribe: (listener: (message: RpcMessage) => void) => unknown;
  /** Called when a local method throws. The sender of a notification never sees the error. */
  readonly onError?: (error: unknown, method: string) => void;
}

/** Messages are posted as objects, so typed arrays stay binary. */
export function createRpcChannel<Remote extends Methods<Remote>>(
  localMethods: object,
  { post, subscribe, onError }: RpcOptions,
): RpcChannel<Remote> {
  const rpc = createBirpc<Record<keyof Remote, (...args: unknown[]) => unknown>, object, false>(
    localMethods,
    {
      proxify: false,
      timeout: -1,
      post(message: RpcMessage) {
        if (!rpc.$closed) post(message);
      },
      // birpc would await a returned value, and notifications could then overtake the first request.
      on: (listener) => void subscribe(listener),
      serialize: (message: RpcMessage) =>
        message.e ? { ...message, e: serializeError(message.e) } : message,
      deserialize: (message: RpcMessage) =>
        message.e ? { ...message, e: new RequestError(message.e as SerializedError) } : message,
      resolver: (name, method?: (...args: unknown[]) => unknown) =>
        method &&
        (async (...args: unknown[]) => {
          try {
            return await method(...args);
          } catch (error) {
            onError?.(error, name);
            throw error;
          }
        }),
      // If a result cannot be cloned, reject its request instead of raising an unhandled rejection.
      onGeneralError: (_, method) => method !== undefined,
    },
  );
  return {
    request: (method, ...args) => rpc.$call(method, ...(args as never)) as never,
    notify(method, ...args) {
      if (!rpc.$closed) void rpc.$callEvent(method, ...(args as never));
    },
    close: rpc.$close,
  };
}
