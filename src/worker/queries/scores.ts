// The query for the scores of every split, and the choice of the model that a score is about.

import { getClassTarget, getNumericTargets } from '../../data/encoding/targets';
import { computeMetrics, type Metrics } from '../../evaluation/metrics';
import { getTrainedPositiveClass } from '../../evaluation/positive-class';
import { isImported, type Model } from '../../model/model';
import { reduceLoss } from '../../training/scoring';
import { NOT_HELD_OUT_WARNING } from '../../training/train';
import type { Diagnostic } from '../../util/diagnostics';
import { InputError, RunError } from '../../util/errors';
import type { EncodedSubset } from '../model-view';
import { SCORED_SPLITS, type ScoredSplit } from '../out-of-fold-rows';
import { hashPredictor } from '../predictions-view';
import { buildMeasuredScoreView, type ScoreView } from '../score-view';
import type { EvaluationTable } from '../scored-model';
import type { QueryContext } from './context';

/** Multiply-accumulate operations per split during a run, to keep Stop responsive. */
const SAMPLE_MAC_BUDGET = 1e8;
/** The limits of an `isOptional` query, which follows every edit. */
const OPTIONAL_LIMITS = { rowCount: 50_000, macCount: 5e9 };

export interface ScoresParams {
  readonly table?: EvaluationTable;
  /** If true, there is no result for a model that is slow to score. */
  readonly isOptional?: boolean;
}

export interface ScoresView {
  readonly metrics: Partial<Record<ScoredSplit, Metrics>>;
  /** Greater than `metrics[split].rows` if the weights of a run were scored on a sample. */
  readonly totalRowCounts: Partial<Record<ScoredSplit, number>>;
  readonly score: ScoreView;
  /** Why the validation and test rows may have been trained on. Undefined if they are held out. */
  readonly notHeldOutReason?: string;
  /** The scored model's targets, which are not the displayed model's after a change of target. */
  readonly targets: readonly { readonly column: string; readonly isDate: boolean }[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Returns the scored model, unless the query is about the weights of a run or a dragged value. */
export async function resolveScoringContext(
  context: QueryContext,
  table?: EvaluationTable,
): Promise<Pick<QueryContext, 'modelView' | 'inspection'>> {
  if (!table && !context.hasDocumentWeights) return context;
  const modelView = await context.scoredModel.getView(table);
  const inspection = await modelView.getInspectionSession();
  inspection.loadWeights({ key: 'document', memberIndex: 0 });
  return { modelView, inspection };
}

export const evaluateRows = (
  { inspection }: Pick<QueryContext, 'inspection'>,
  split: ScoredSplit,
  rows: EncodedSubset,
) => inspection.memoize(`${split} ${rows.rowCount}`, () => inspection.evaluate(rows));

function scoreSample(context: QueryContext, split: ScoredSplit): Metrics | undefined {
  const { modelView } = context;
  const rows = modelView.getRows(split, context.trackedRun?.isActive ? SAMPLE_MAC_BUDGET : undefined);
  if (!rows?.rowCount) return undefined;
  const { meanLoss, outputs } = evaluateRows(context, split, rows);
  return {
    rows: rows.rowCount,
    loss: reduceLoss(meanLoss, rows.rowCount, modelView.settings),
    ...computeMetrics(
      modelView.model.encoding,
      rows.labels,
      outputs,
      getTrainedPositiveClass(modelView.model),
    ),
  };
}

function explainNotHeldOut({ document: { fitted } }: Model, hasExternalTable: boolean): string {
  if (isImported(fitted)) return 'the rows that the imported weights were trained on are unknown';
  if (fitted?.heldOut === false) return 'training was continued after the rows or their split had changed';
  return hasExternalTable
    ? 'the rows that the weights were trained on cannot be identified in this table'
    : 'some validation or test rows may have been training rows';
}

function isSlowToScore({ dataset, architecture, members }: Model): boolean {
  const rowCount = dataset?.train.rows.length ?? 0;
  return (
    rowCount > OPTIONAL_LIMITS.rowCount ||
    rowCount * architecture.macCount * members.length > OPTIONAL_LIMITS.macCount
  );
}

async function buildScoresView(context: QueryContext, table?: EvaluationTable): Promise<ScoresView> {
  const scoredView =
    table || context.hasDocumentWeights ? await context.scoredModel.getView(table) : undefined;
  const modelView = scoredView ?? context.modelView;
  const { model } = modelView;
  const mapScoredSplits = <T>(getValue: (split: ScoredSplit) => T) =>
    Object.fromEntries(SCORED_SPLITS.map((split) => [split, getValue(split)]));
  const { metrics, heldOut, diagnostics } = (await scoredView?.getReport()) ?? {
    metrics: mapScoredSplits((split) => scoreSample(context, split)),
    heldOut: model.heldOut,
    diagnostics: [],
  };
  const classTarget = getClassTarget(model.encoding);
  return {
    metrics,
    totalRowCounts: mapScoredSplits((split) => modelView.getSubset(split)?.rows.length),
    score: buildMeasuredScoreView(metrics, model.encoding),
    notHeldOutReason: heldOut ? undefined : explainNotHeldOut(model, table !== undefined),
    targets: classTarget
      ? [{ column: classTarget.column, isDate: false }]
      : getNumericTargets(model.encoding).map(({ column, type }) => ({ column, isDate: type === 'date' })),
    diagnostics: diagnostics.filter(({ message }) => message !== NOT_HELD_OUT_WARNING),
  };
}

/** `problem` says why there are no scores, such as a missing column or an overflow. */
export async function computeScores(
  context: QueryContext,
  { table, isOptional }: ScoresParams,
): Promise<{ scores?: ScoresView; problem?: string }> {
  if (isOptional && isSlowToScore(context.scoredModel.displayedModel)) return {};
  try {
    return { scores: await buildScoresView(context, table) };
  } catch (error) {
    if (!(error instanceof InputError || error instanceof RunError)) throw error;
    return { problem: error.message };
  }
}

export const getPredictorHash = ({ scoredModel }: QueryContext): string =>
  hashPredictor(scoredModel.displayedModel.document);
