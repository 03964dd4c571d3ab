// The types, constants and pure functions of the core and the features that the webview uses.

export { MS_PER_DAY } from '../data/parsing/dates';
export type { ComparisonView } from '../diff/comparison-baseline';
export type { ComparisonRow } from '../diff/comparison-table';
export type { ColumnType, LayerSpec } from '../document/schema';
export { DOCUMENT_TEMPLATES } from '../document/templates';
export type { EditCommand, NetworkEdit } from '../editing/commands';
export type { LayerPatch } from '../editing/layer-edits';
export type { ColumnRole, SplitKeySettings } from '../editing/setting-edits';
export type { ClassificationMetrics, Metrics, RegressionMetrics } from '../evaluation/metrics';
export type { LayerTypeName } from '../model/layers';
export type { PiecewiseLinearFunction } from '../model/layers/layer-type';
export type { CheckpointKind } from '../run-history/checkpoints';
export type { RunListEntry } from '../run-history/run-summary';
export { formatTraceNumber } from '../trace/number-format';
export type { TraceNotation } from '../trace/trace-context';
export type { TracedColumn, TraceInputs } from '../trace/trace-inputs';
export type { CrossValidationResult } from '../tuning/cross-validate';
export {
  computeErrorThreshold,
  isScoredTrial,
  selectBestTrials,
  type ScoredTrial,
  type Trial,
} from '../tuning/leaderboard';
export type { SearchResult } from '../tuning/search';
export {
  buildTrialCells,
  describeSearch,
  describeTrialLayers,
  getTrialSettings,
} from '../tuning/table-cells';
