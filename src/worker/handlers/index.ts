// The worker's request handlers. Each takes the session and a parameter object. If that has `text`, the host
// passes `document` instead, and the handler receives the text from the worker's mirror.

import { toDiagnostic } from '../../document/locate-error';
import { RequestError, serializeError } from '../../protocol/rpc';
import { applyTextUpdate, type TextUpdate, type VersionedDocument } from '../document-mirror';
import type { RequestContext } from '../protocol';
import type { WorkerSession } from '../worker-session';
import { comparisonHandlers } from './comparison';
import { documentHandlers } from './document';
import { evaluationHandlers } from './evaluation';
import { exportImportHandlers } from './export-import';
import { languageFeatureHandlers } from './language-features';
import { relocationHandlers } from './relocation';
import { runHistoryHandlers } from './run-history';
import { runResultHandlers } from './run-results';
import { tableHandlers } from './tables';
import { trainingHandlers } from './training';
import { tuningHandlers } from './tuning';

const handlers = {
  ...comparisonHandlers,
  ...documentHandlers,
  ...evaluationHandlers,
  ...exportImportHandlers,
  ...languageFeatureHandlers,
  ...relocationHandlers,
  ...runHistoryHandlers,
  ...runResultHandlers,
  ...tableHandlers,
  ...trainingHandlers,
  ...tuningHandlers,
};

type Handlers = typeof handlers;
type WithDocument<Params> = Params extends { text: string }
  ? Omit<Params, 'text'> & { document: VersionedDocument }
  : Params;

export type Method = keyof Handlers;
export type RequestParams<M extends Method> = {
  [K in Method]: Parameters<Handlers[K]> extends [unknown, infer Params] ? [WithDocument<Params>] : [];
}[M];
export type Result<M extends Method> = Awaited<ReturnType<Handlers[M]>>;

type RemoteHandler = (params: object, context: RequestContext, hasText: boolean) => Promise<unknown>;

/** The methods of the RPC channel. `WorkerClient` restores the parameter and result types. */
export type WorkerMethods = Record<Method, RemoteHandler> & { updateText(update: TextUpdate): void };

export function createWorkerMethods(session: WorkerSession): WorkerMethods {
  const bindHandler =
    (handler: Handlers[Method]): RemoteHandler =>
    async (params, context, hasText) => {
      session.context = context;
      const text = hasText ? session.text : '';
      try {
        return await handler(session, { ...params, text } as never);
      } catch (error) {
        throw new RequestError(serializeError(error, toDiagnostic(error, text)));
      }
    };
  const boundHandlers = Object.entries(handlers).map(([method, handler]) => [method, bindHandler(handler)]);
  return {
    ...(Object.fromEntries(boundHandlers) as Record<Method, RemoteHandler>),
    updateText: (update) => void (session.text = applyTextUpdate(session.text, update)),
  };
}
