// The parameters and results of the queries that the webview sends.

export type { DraggedParameter } from '../worker/inspection-session';
export type { ScoredSplit } from '../worker/out-of-fold-rows';
export type { PredictionsView } from '../worker/predictions-view';
export type { Query, QueryParams, QueryResponse, QueryResult, QueryType } from '../worker/queries';
export type {
  ConnectionDetails,
  ElementDetails,
  LayerDetails,
  NeuronDetails,
  ParameterDetails,
  WeightedConnection,
} from '../worker/queries/element-details';
export type { ClassCurves, EvaluationView, SplitParams } from '../worker/queries/evaluation';
export type { ImageLayout } from '../worker/queries/image-layout';
export type { Histogram } from '../worker/queries/layer-statistics';
export type { MetricCurve } from '../worker/queries/metric-curve';
export type { NeuronMaps } from '../worker/queries/neuron-maps';
export type { HeatMap, RawInputs } from '../worker/queries/raw-inputs';
export type { ResponseOverlays } from '../worker/queries/response-overlays';
export type { ResponseSurface, ScatterPoints } from '../worker/queries/response-surface';
export type { RowPrediction } from '../worker/queries/row-prediction';
export type { ScoresView } from '../worker/queries/scores';
export type { TraceStepParams, TraceStepView } from '../worker/queries/trace-step';
export type { RunProgress } from '../worker/queries/training-progress';
