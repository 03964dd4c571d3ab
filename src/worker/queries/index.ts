// The queries that the webview can send about the displayed model. Results are computed on demand.

import type { Diagnostic } from '../../util/diagnostics';
import type { DraggedParameter } from '../inspection-session';
import { getElementDetails } from './element-details';
import { evaluateSplit } from './evaluation';
import { previewLayerInsertions } from './layer-insertions';
import { computeMetricCurve } from './metric-curve';
import { computeNeuronMaps } from './neuron-maps';
import { computePermutationImportance } from './permutation-importance';
import { computeResponseSurface } from './response-surface';
import { predictRow } from './row-prediction';
import { computeScores, getPredictorHash } from './scores';
import { getAnswerKey, getTraceStep } from './trace-step';
import { getTrainingHints } from './training-hints';
import { getRunProgress } from './training-progress';
import {
  getColumnGlyphs,
  getHeatMapDetails,
  getNeuronOrders,
  getWeightDeltaFrame,
  getWeightFrame,
} from './weight-frames';

export const queryHandlers = {
  weightFrame: getWeightFrame,
  progress: getRunProgress,
  weightDeltas: getWeightDeltaFrame,
  neuronOrders: getNeuronOrders,
  columnGlyphs: getColumnGlyphs,
  heatMapDetails: getHeatMapDetails,
  metricCurve: computeMetricCurve,
  elementDetails: getElementDetails,
  responseSurface: computeResponseSurface,
  neuronMaps: computeNeuronMaps,
  scores: computeScores,
  predictorHash: getPredictorHash,
  evaluation: evaluateSplit,
  importance: computePermutationImportance,
  rowPrediction: predictRow,
  traceStep: getTraceStep,
  answerKey: getAnswerKey,
  trainingHints: getTrainingHints,
  layerInsertions: previewLayerInsertions,
};

export type QueryType = keyof typeof queryHandlers;
export type QueryParams<T extends QueryType> = Parameters<(typeof queryHandlers)[T]>[1];
export type QueryResult<T extends QueryType> = Awaited<ReturnType<(typeof queryHandlers)[T]>>;

export interface Query<T extends QueryType = QueryType> {
  readonly type: T;
  readonly params: QueryParams<T>;
  /** The revision of the sender's `NetworkView`. */
  readonly revision: number;
  /** Selects the latest run's weights at this epoch instead of the current weights. */
  readonly epoch?: number;
  /** The index of the displayed member of an ensemble. Clamped to the member count. Default: 0. */
  readonly member?: number;
  readonly dragged?: DraggedParameter;
  /** Requests up to `count` results in one response, `intervalMs` apart, while a run is unthrottled. */
  readonly frameBatch?: { readonly count: number; readonly intervalMs: number };
}

export interface QueryResponse<T extends QueryType = QueryType> {
  readonly result?: QueryResult<T>;
  /** Set if the query threw, so there is no result. */
  readonly error?: Diagnostic;
  /** The results of a `frameBatch` that precede `result`, oldest first. */
  readonly earlierResults?: readonly (QueryResult<T> | undefined)[];
  /** The query's `revision` is out of date, so there is no result. */
  readonly isStale?: boolean;
  /** Whether the query competed with an unthrottled run for the worker. */
  readonly isRunUnthrottled?: boolean;
  /** The time that the worker spent on the query. */
  readonly durationMs: number;
}
