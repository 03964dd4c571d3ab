// The public API. `mlp`, the editor's worker and the tests call these same functions.

export {
  crossValidateModel,
  type CrossValidateOptions,
  type CrossValidateResult,
} from './api/cross-validate-model';
export type { Notice } from './api/notices';
export type { CommonOptions, DocumentOptions } from './api/options';
export { trainModel, type EpochEvent, type TrainOptions, type TrainResult } from './api/train-model';
export {
  loadTrainedModel as loadModel,
  type EvaluateResult,
  type ExportOptions,
  type ExportResult,
  type TableInput,
  type TableOptions,
  type TrainedModel,
} from './api/trained-model';
export { tuneModel, type TuneOptions, type TuneResult } from './api/tune-model';
export type { Row } from './data/readers/rows';
export type { NetworkDocument } from './document/schema';
export type { PredictResult } from './evaluation/predict';
export type { DiagnosticCode } from './util/diagnostics';
export { AbortError, InputError, MlpError, RunError } from './util/errors';
