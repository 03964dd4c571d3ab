// Polls the worker so that query results track the document, the selected epoch, a drag and a run.

import { computed, effect, signal, useSignal, type ReadonlySignal, type Signal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import type { Query, QueryParams, QueryResult, QueryType } from '../../src/protocol/queries';
import { FrameBuffer } from './frame-buffer';
import { activity, enqueueQuery, view } from './host';
import { createQueryErrorSetter, type EditorArea } from './query-errors';
import { draggedParameter, memberIndex, selectedEpoch } from './ui-state';

type ByQueryType = Partial<Record<QueryType, number>> & { default: number };

/** The minimum interval between queries of each type during a run. */
const MIN_POLL_INTERVALS_MS: ByQueryType = {
  weightFrame: 30,
  weightDeltas: 60,
  responseSurface: 60,
  neuronMaps: 90,
  progress: 150,
  columnGlyphs: 150,
  heatMapDetails: 150,
  elementDetails: 120,
  rowPrediction: 120,
  traceStep: 250,
  trainingHints: 1000,
  neuronOrders: 1000,
  default: 400,
};
/** The delay after a response, as a multiple of the worker time that it took. The worker trains meanwhile. */
const BACKOFF_FACTORS: { throttled: number; unthrottled: ByQueryType } = {
  throttled: 3,
  unthrottled: { weightFrame: 15, metricCurve: 240, trainingHints: 480, default: 120 },
};
/**
 * During an unthrottled run, graph frames are sent in batches, because a message costs more than a frame.
 * Frames are captured at `intervalFactor` times the playback interval, to allow for message latency.
 */
const FRAME_BATCH = { durationMs: 120, intervalFactor: 0.75 };

/** The queries whose errors are shown over the graph. `details` is for the hover cards and pinned cards. */
const GRAPH_QUERY_TYPES: readonly QueryType[] = [
  'weightFrame',
  'weightDeltas',
  'neuronMaps',
  'neuronOrders',
  'columnGlyphs',
  'heatMapDetails',
  'progress',
  'elementDetails',
];

/** The queries that are not repeated when another member is displayed, since their results are the same. */
const ENSEMBLE_QUERY_TYPES: readonly QueryType[] = [
  'progress',
  'metricCurve',
  'scores',
  'evaluation',
  'importance',
];

const getEditorArea = (queryType: QueryType): EditorArea =>
  GRAPH_QUERY_TYPES.includes(queryType) ? 'graph' : 'panel';

export interface PolledResponse<T extends QueryType> {
  readonly query: Query<T>;
  readonly result?: QueryResult<T>;
  readonly shapeKey: string;
}

/** Identifies the dimensions of the displayed graph. A result with a different key cannot be drawn on it. */
export const graphShapeKey = computed(() =>
  JSON.stringify([
    view.value?.layers.map(({ units, collapsed, columns }) => [units, collapsed, columns?.length]),
    view.value?.links.map(({ from, to, rows, columns, renderMode, isTransposed }) => [
      from,
      to,
      rows,
      columns,
      renderMode,
      isTransposed,
    ]),
    view.value?.inputCount,
  ]),
);

export const getResultIfShapeMatches = <T extends QueryType>(
  response?: PolledResponse<T>,
): QueryResult<T> | undefined => (response?.shapeKey === graphShapeKey.value ? response.result : undefined);

/** Keeps at most one query in flight, so that slow queries never queue up. Returns a dispose function. */
function pollQuery<T extends QueryType>(
  queryType: T,
  getParams: () => { params: QueryParams<T> } | undefined,
  latestResponse: Signal<PolledResponse<T> | undefined>,
  area = getEditorArea(queryType),
): () => void {
  let query: Query<T> | undefined;
  let isInFlight = false;
  let timer = 0;
  const frameBuffer = new FrameBuffer(latestResponse);
  const setError = createQueryErrorSetter(area);

  /** @param frameIntervalMs If positive, requests a frame batch for playback at this interval. */
  async function refresh(isPeriodic = false, frameIntervalMs = 0): Promise<void> {
    clearTimeout(timer);
    const sentQuery = query;
    if (isInFlight || !sentQuery) return;
    isInFlight = true;
    const startTime = performance.now();
    const frameBatch =
      frameIntervalMs > 0
        ? {
            count: Math.ceil(FRAME_BATCH.durationMs / frameIntervalMs),
            intervalMs: FRAME_BATCH.intervalFactor * frameIntervalMs,
          }
        : undefined;
    const response = await enqueueQuery(
      { ...sentQuery, frameBatch },
      isPeriodic && queryType !== 'weightFrame',
    );
    const { earlierResults = [], durationMs, isStale, isRunUnthrottled } = response;
    const results = [...(sentQuery === query ? earlierResults : []), response.result];
    isInFlight = false;
    if (!isStale && sentQuery.revision === query?.revision)
      frameBuffer.enqueueFrames(
        results.map((result) => ({ query: sentQuery, result, shapeKey: graphShapeKey.peek() })),
        frameIntervalMs,
      );
    if (sentQuery !== query) return refresh();
    if (!isStale) setError(response.error);
    if (activity.peek() === 'idle') return;
    const backoffMs =
      durationMs *
      (isRunUnthrottled
        ? (BACKOFF_FACTORS.unthrottled[queryType] ?? BACKOFF_FACTORS.unthrottled.default)
        : BACKOFF_FACTORS.throttled);
    // The interval starts when the query was sent: the worker trained for all of it but the query time.
    const intervalMs = Math.max(
      durationMs + backoffMs,
      MIN_POLL_INTERVALS_MS[queryType] ?? MIN_POLL_INTERVALS_MS.default,
      activity.peek() === 'paused' ? 150 : 0,
    );
    const shouldBatchFrames =
      queryType === 'weightFrame' && isRunUnthrottled && sentQuery.epoch === undefined && !sentQuery.dragged;
    const dueTime = startTime + earlierResults.length * frameIntervalMs + intervalMs;
    timer = window.setTimeout(
      () => void refresh(true, shouldBatchFrames ? intervalMs : 0),
      dueTime - performance.now(),
    );
  }

  const disposeEffect = effect(() => {
    const [params, revision] = [getParams(), view.value?.revision];
    const isLoading = activity.value === 'starting';
    query =
      params && revision && !isLoading
        ? {
            type: queryType,
            ...params,
            revision,
            epoch: selectedEpoch.value,
            member: ENSEMBLE_QUERY_TYPES.includes(queryType) ? memberIndex.peek() : memberIndex.value,
            dragged: draggedParameter.value,
          }
        : undefined;
    if (!query) setError(undefined);
    void refresh();
  });
  return () => {
    query = undefined;
    setError(undefined);
    clearTimeout(timer);
    disposeEffect();
  };
}

export function createQuerySignal<T extends QueryType>(
  queryType: T,
  getParams: () => { params: QueryParams<T> } | undefined,
): ReadonlySignal<PolledResponse<T> | undefined> {
  const latestResponse = signal<PolledResponse<T> | undefined>(undefined);
  // The shared `details` query is for the selection, which the inspector displays.
  pollQuery(queryType, getParams, latestResponse, queryType === 'elementDetails' ? 'inspector' : undefined);
  return latestResponse;
}

/** Returns the latest response, which may briefly be for earlier `params`. Polls only if `isEnabled`. */
export function useQuery<T extends QueryType>(
  queryType: T,
  params: QueryParams<T>,
  isEnabled = true,
): PolledResponse<T> | undefined {
  const latestResponse = useSignal<PolledResponse<T> | undefined>(undefined);
  const key = useSignal('');
  const currentKey = isEnabled ? JSON.stringify({ params }) : '';
  useEffect(() => void (key.value = currentKey), [key, currentKey]);
  useEffect(
    () =>
      pollQuery(
        queryType,
        () => (key.value ? (JSON.parse(key.value) as { params: QueryParams<T> }) : undefined),
        latestResponse,
      ),
    [queryType, key, latestResponse],
  );
  return isEnabled ? latestResponse.value : undefined;
}
