// Handlers for the actions of the toolbar and the command palette.

import type * as vscode from 'vscode';
import type { EditorAction } from '../../protocol/messages';
import type { DocumentController } from '../controllers/document-controller';
import { chooseData, chooseTargets, findTable, matchColumns, nameClasses } from './choose-data';
import { compareWithVersion, stopComparing } from './compare';
import { evaluateTable, runEvaluateCommand } from './evaluate';
import { runExportCommand } from './export';
import { predictAgain, runPredictCommand, savePredictions } from './predict';
import { saveFigure } from './save';

export const actionHandlers: Record<
  EditorAction,
  (controller: DocumentController, tableUri?: vscode.Uri) => Promise<void> | void
> = {
  train: ({ run }) => run.train(false),
  trainFromScratch: ({ run }) => run.train(true),
  stepEpoch: ({ run }) => run.train(false, true),
  pause: ({ run }) => run.setPaused(true),
  stop: ({ run }) => run.stop(),
  reset: ({ run }) => run.results.resetWeights(),
  toggleTrainOnEdit: ({ run }) => run.toggleTrainOnEdit(),
  applyResult: ({ run }) => run.results.resolvePendingResult(true),
  discardResult: ({ run }) => run.results.resolvePendingResult(false),
  chooseData,
  chooseTargets,
  findTable,
  matchColumns,
  nameClasses,
  export: runExportCommand,

  saveFigure,
  compare: compareWithVersion,
  stopComparing,

  evaluate: runEvaluateCommand,
  evaluateTable,
  predict: runPredictCommand,
  predictAgain,
  savePredictions,
};
