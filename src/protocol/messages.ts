// The methods that the extension host and the webview call on each other, and their data types.

import type { SearchSpec } from '../document/schema';
import type { EditCommand } from '../editing/commands';
import type { CheckpointKind } from '../run-history/checkpoints';
import type { RunListEntry } from '../run-history/run-summary';
import type { CrossValidationResult } from '../tuning/cross-validate';
import type { SearchResult } from '../tuning/search';
import type { Diagnostic } from '../util/diagnostics';
import type { PredictionsView } from '../worker/predictions-view';
import type { Query, QueryResponse } from '../worker/queries';
import type { EvaluationTable } from '../worker/scored-model';
import type { SerializedError } from './rpc';
import type { NetworkView } from './view-types';

export type RunActivity = 'idle' | 'starting' | 'running' | 'paused';

/** The state of the run controls, sent in full whenever any property changes. */
export interface ControlsState {
  readonly activity: RunActivity;
  readonly progress?: string;
  /** Also true while a run is starting, if it will then pause. */
  readonly isPaused?: boolean;
  /** Training has stopped, and the result is being scored and written. */
  readonly isFinalizing?: boolean;
  readonly throttleSeconds: number;
  /** Whether each edit command starts a run. */
  readonly trainsOnEdit: boolean;
  readonly canReset: boolean;
  /** The document was edited during the last run, so its result has not been applied. */
  readonly hasPendingResult: boolean;
  /** The document still has the edit that keeps the pending result from being applied. */
  readonly hasResultConflict?: boolean;
  readonly readOnly: boolean;
  /** The summary of the last run while the document has its weights, or its error until the document changes. */
  readonly outcome?: Diagnostic;
}

/** If `problem` is set, `view` is the last valid view. If neither is set, the file is empty. */
export interface EditorContent {
  readonly view?: NetworkView;
  readonly problem?: Diagnostic;
  /** Changes with the text and with the table. Undefined for a preview, and after a worker crash. */
  readonly sourceKey?: string;
}

export interface RunList {
  /** Sorted from newest to oldest. */
  readonly runs: readonly RunListEntry[];
  /** Set if the latest run could not be saved, or the runs could not be listed. */
  readonly error?: Diagnostic;
}

export type RunRef = Pick<RunListEntry, 'id' | 'number'>;

export type SearchBudget = Pick<SearchSpec, 'trials' | 'seconds'>;

export interface StudyState<Result> {
  /** The network's fingerprints when the study started. */
  readonly fingerprints?: NetworkView['fingerprints'];
  readonly result?: Result;
  readonly error?: Diagnostic;
}

/** The latest search and cross-validation, and which of them is running. */
export interface StudiesState {
  readonly running?: 'search' | 'crossValidation';
  readonly search?: StudyState<SearchResult>;
  readonly crossValidation?: StudyState<CrossValidationResult> & { readonly completedFoldCount?: number };
}

export type TableRows = (string | number)[][];

/** Content to save to a file. */
export type SaveRequest = { readonly title: string } & (
  { readonly png: Uint8Array } | { readonly rows: TableRows } | { readonly markdown: string }
);

export type PageName = 'Design' | 'Data' | 'Evaluate' | 'Runs' | 'Tune' | 'Predictions';

/** The notifications that the host sends to a webview. */
export interface WebviewMethods {
  setControls(controls: ControlsState): void;
  /** A loading webview can receive the same content twice, and deduplicates it by `id`. */
  setContent(content: EditorContent, id: string): void;
  setStudies(studies: StudiesState): void;
  setEvaluation(evaluation: { readonly table?: EvaluationTable }): void;
  setPredictions(predictions: PredictionsView): void;
  /** Shows the result of an edit that the webview did not request. */
  showStatus(diagnostic: Diagnostic): void;
  showPage(name: PageName): void;
  invalidateRuns(): void;
  /** Converts `svg` to PNG, and passes that to `saveFile`. */
  saveFigure(svg: string): void;
}

export type EditorAction =
  | 'train'
  | 'trainFromScratch'
  | 'pause'
  | 'stepEpoch'
  | 'stop'
  | 'reset'
  | 'toggleTrainOnEdit'
  | 'applyResult'
  | 'discardResult'
  | 'chooseData'
  | 'chooseTargets'
  | 'findTable'
  | 'matchColumns'
  | 'nameClasses'
  | 'export'
  | 'saveFigure'
  | 'compare'
  | 'stopComparing'
  | 'evaluate'
  | 'evaluateTable'
  | 'predict'
  | 'predictAgain'
  | 'savePredictions';

/** Resolves when the webview has the edited content, with the error or message to display, if any. */
export type EditResponse = Promise<Diagnostic | undefined>;

/** The edit for the text that is being typed in the field `label`. */
export interface DraftEdit extends Pick<Query, 'epoch'> {
  readonly label: string;
  readonly command: EditCommand;
}

/** The methods that a webview calls. No argument may be undefined, since VS Code sends it as null. */
export interface HostMethods {
  /** Called when the page has loaded. */
  replayState(): void;
  executeQueries(queries: readonly Query[]): Promise<QueryResponse[]>;
  runAction(action: EditorAction): Promise<void> | void;
  setThrottle(seconds: number): void;
  /** An edit of the layers or weights applies to the weights of `displayed.epoch`, if that is set. */
  applyEdit(command: EditCommand, displayed: Pick<Query, 'epoch'>): EditResponse;
  setDraftEdit(draft: DraftEdit | null): void;
  commitDraftEdit(): EditResponse;
  applyEpochWeights(epoch: number): EditResponse;
  applyTrial(trialNumber: number): EditResponse;
  restoreRun(run: RunRef, checkpointKind: CheckpointKind): EditResponse;
  listRuns(): Promise<RunList>;
  deleteRun(run: RunRef): Promise<void>;
  runSearch(budget: SearchBudget): Promise<void>;
  crossValidate(foldCount: number): Promise<void>;
  stopStudy(): void;
  saveFile(request: SaveRequest): Promise<void>;
  revealDiagnostic(diagnostic: Diagnostic): Promise<void>;
  logError(error: SerializedError): void;
  showLog(): void;
}
