// The RPC channel to the extension host, and the signals for the document state that it sends.

import { batch, computed, effect, signal, type Signal } from '@preact/signals';
import type { CheckpointKind, EditCommand } from '../../src/protocol/domain';
import type { PredictionsView, Query, QueryResponse, QueryType } from '../../src/protocol/queries';
import type {
  ControlsState,
  EditorAction,
  EditorContent,
  EditResponse,
  HostMethods,
  PageName,
  RunList,
  RunRef,
  StudiesState,
  WebviewMethods,
} from '../../src/protocol/messages';
import {
  createRpcChannel,
  getErrorDiagnostic,
  serializeError,
  type RpcMessage,
} from '../../src/protocol/rpc';
import type { Diagnostic, DiagnosticCode } from '../../src/util/diagnostics';
import { rasterizeSvg } from '../charts/image-export';

declare function acquireVsCodeApi(): {
  postMessage(message: RpcMessage): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

const vscodeApi = acquireVsCodeApi();

export const controlState = signal<ControlsState>({
  activity: 'idle',
  throttleSeconds: 0,
  trainsOnEdit: false,
  canReset: false,
  hasPendingResult: false,
  readOnly: true,
});
export const editorContent = signal<EditorContent | undefined>(undefined);
/** The error or message from the last edit or action. */
export const statusDiagnostic = signal<Diagnostic | undefined>(undefined);
/** The number of edit commands that the host has not yet acknowledged. */
export const pendingEditCount = signal(0);
/** The epoch of the latest run that the whole editor displays and edits. Undefined for the current weights. */
export const selectedEpoch = signal<number | undefined>(undefined);
export const runList = signal<RunList | undefined>(undefined);
/** Incremented when the document's run history changes. */
export const runsRevision = signal(0);

export const studies = signal<StudiesState>({});
export const evaluation = signal<Parameters<WebviewMethods['setEvaluation']>[0]>({});
export const predictions = signal<PredictionsView | undefined>(undefined);
/** The host's latest request to open a page. */
export const pageRequest = signal<{ name: PageName } | undefined>(undefined);

export const view = computed(() => editorContent.value?.view);
export const activity = computed(() => controlState.value.activity);
export const isRunning = computed(() => activity.value !== 'idle');
/** Undefined if the document can be edited. */
export const editDisabledReason = computed(() => {
  if (controlState.value.readOnly) return 'This version is read-only';
  return editorContent.value?.problem && 'The document has an error';
});
export const isEditable = computed(() => editDisabledReason.value === undefined);
/** False if the algorithm cannot train the layers. No control or text may then offer Train. */
export const canTrain = computed(() => view.value?.untrainableReason === undefined);

let contentId = '';

const webviewMethods: WebviewMethods = {
  setControls: (controls) => void (controlState.value = controls),
  setContent(content, id) {
    if (id === contentId) return;
    // A message is obsolete after the next change of the text or the table, such as an undo.
    const hasChanged = content.sourceKey !== editorContent.value?.sourceKey;
    if (hasChanged && pendingEditCount.value === 0) statusDiagnostic.value = undefined;
    [editorContent.value, contentId] = [content, id];
  },
  setStudies: (state) => void (studies.value = state),
  setEvaluation: (state) => void (evaluation.value = state),
  setPredictions: (predictionsView) => void (predictions.value = predictionsView),
  showStatus: (diagnostic) => void (statusDiagnostic.value = diagnostic),
  showPage: (name) => void (pageRequest.value = { name }),
  invalidateRuns: () => void (runsRevision.value += 1),
  saveFigure: (svg) => void savePng('', svg),
};

const host = createRpcChannel<HostMethods>(webviewMethods, {
  post: (message) => vscodeApi.postMessage(message),
  subscribe: (listener) =>
    window.addEventListener('message', ({ data }: MessageEvent<RpcMessage>) => listener(data)),
  onError: logUncaughtError,
});

export const notifyHost = host.notify;

export function showErrorStatus(code: DiagnosticCode, message: string): void {
  statusDiagnostic.value = { code, severity: 'error', message };
}

/** Receives the message of a rejected edit in place of the status banner. */
type RefusalHandler = (message: string) => void;

async function trackEdit(response: EditResponse, onRefusal?: RefusalHandler): Promise<void> {
  statusDiagnostic.value = undefined;
  pendingEditCount.value++;
  const diagnostic = await response.catch(getErrorDiagnostic);
  batch(() => {
    if (onRefusal && diagnostic?.severity === 'error' && diagnostic.code !== 'internal-error')
      onRefusal(diagnostic.message);
    else if (diagnostic) statusDiagnostic.value = diagnostic;
    if (diagnostic?.severity !== 'error') selectedEpoch.value = undefined;
    pendingEditCount.value--;
  });
}

/** A pending edit writes the displayed epoch's weights to the document, and the next one must not overwrite it. */
export const getEditedEpoch = (): number | undefined =>
  pendingEditCount.value === 0 ? selectedEpoch.value : undefined;

export const sendEdit = (command: EditCommand, onRefusal?: RefusalHandler): void =>
  void trackEdit(host.request('applyEdit', command, { epoch: getEditedEpoch() }), onRefusal);
export const commitDraftEdit = (onRefusal: RefusalHandler): void =>
  void trackEdit(host.request('commitDraftEdit'), onRefusal);
export const sendApplyEpochWeights = (epoch: number): void =>
  void trackEdit(host.request('applyEpochWeights', epoch));
export const sendApplyTrial = (trialNumber: number): void =>
  void trackEdit(host.request('applyTrial', trialNumber));
export const sendRestoreRun = (run: RunRef, checkpointKind: CheckpointKind): void =>
  void trackEdit(host.request('restoreRun', run, checkpointKind));

export async function refreshRunList(): Promise<void> {
  runList.value = await host.request('listRuns');
}

export async function savePng(title: string, svg: string, scale?: number): Promise<void> {
  try {
    notifyHost('saveFile', { title, png: await rasterizeSvg(svg, scale) });
  } catch (error) {
    showErrorStatus('internal-error', `The PNG image could not be created. ${String(error)}`);
    notifyHost('logError', serializeError(error));
  }
}

/** The maximum time for which a deferrable query waits to be batched with another query. */
const BATCH_DELAY_MS = 160;

interface PendingQuery {
  readonly query: Query;
  readonly resolve: (response: QueryResponse) => void;
}

let queuedQueries: PendingQuery[] = [];
let batchTimer = 0;

async function flushQueries(): Promise<void> {
  clearTimeout(batchTimer);
  const sentQueries = queuedQueries;
  queuedQueries = [];
  try {
    const responses = await host.request(
      'executeQueries',
      sentQueries.map(({ query }) => query),
    );
    sentQueries.forEach(({ resolve }, index) => resolve(responses[index]));
  } catch (cause) {
    const diagnostic = getErrorDiagnostic(cause);
    // A rename can close the worker, which is not a failure.
    const error = diagnostic.code === 'stopped' ? undefined : diagnostic;
    for (const { resolve } of sentQueries) resolve({ error, durationMs: 0 });
  }
}

/** Batches deferrable queries: a message crosses three processes, and costs more than most queries. */
export function enqueueQuery<T extends QueryType>(
  query: Query<T>,
  isDeferrable = false,
): Promise<QueryResponse<T>> {
  return new Promise((resolve) => {
    queuedQueries.push({ query, resolve });
    if (!isDeferrable) void flushQueries();
    else if (queuedQueries.length === 1)
      batchTimer = window.setTimeout(() => void flushQueries(), BATCH_DELAY_MS);
  });
}

/** Sends a query that is not polled, and shows its error, if any, in the status banner. */
export async function sendQuery<T extends QueryType>(query: Query<T>): Promise<QueryResponse<T>> {
  const response = await enqueueQuery(query);
  if (response.error) statusDiagnostic.value = response.error;
  return response;
}

/** Creates a signal saved under `key` in the webview state. VS Code discards the page of a hidden tab. */
export function createPersistedSignal<T>(key: string, initialValue: T): Signal<T> {
  const state = signal((vscodeApi.getState()?.[key] as T | undefined) ?? initialValue);
  effect(() => vscodeApi.setState({ ...vscodeApi.getState(), [key]: state.value }));
  return state;
}

/** An error in a render or a timer can repeat indefinitely, so each message is logged once. */
const loggedMessages = new Set<string>();

function logUncaughtError(error: unknown): void {
  const serializedError = serializeError(error);
  if (loggedMessages.has(serializedError.diagnostic.message)) return;
  loggedMessages.add(serializedError.diagnostic.message);
  notifyHost('logError', serializedError);
}

export function connectToHost(): void {
  // The browser's ResizeObserver warnings have no `error`.
  window.addEventListener('error', ({ error }) => {
    if (error) logUncaughtError(error);
  });
  window.addEventListener('unhandledrejection', ({ reason }) => logUncaughtError(reason));
  notifyHost('replayState');
}

export const sendAction = (action: EditorAction): void => notifyHost('runAction', action);
