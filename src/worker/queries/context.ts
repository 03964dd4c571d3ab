import type { ComparisonBaseline } from '../../diff/comparison-baseline';
import { losses } from '../../ir/losses';
import type { ParameterReader } from '../../model/weights';
import type { WeightTimeline } from '../../training/timeline';
import type { TrainingRun } from '../../training/train';
import type { InspectionSession } from '../inspection-session';
import type { EncodedSubset, ModelView } from '../model-view';
import type { ScoredModelLoader } from '../scored-model';

/** Multiply-accumulate operations for a query that is repeated during a run: a few milliseconds. */
const SAMPLE_MAC_BUDGET = 1e8;
const MAX_SAMPLE_ROWS = 2000;

export interface TrackedRun {
  readonly run: TrainingRun;
  readonly modelView: ModelView;
  readonly timeline: WeightTimeline;
  readonly isActive: boolean;
}

/** The arguments of a query handler. `inspection` holds the weights that the query selects. */
export interface QueryContext {
  readonly modelView: ModelView;
  /** The displayed member of an ensemble, or 0. */
  readonly memberIndex: number;
  /** Accessing this property copies the weights into the session. */
  readonly inspection: InspectionSession;
  /** Reads the same weights, without a copy where possible. */
  readonly weights: ParameterReader;
  /** False for the weights of a run or its timeline, and for a dragged value. */
  readonly hasDocumentWeights: boolean;
  readonly scoredModel: ScoredModelLoader;
  /** The latest run. */
  readonly trackedRun?: TrackedRun;
  /** The latest run, if its model has the same `shapeKey` as the displayed model. */
  readonly compatibleRun?: TrackedRun;
  /** The latest run, if the displayed weights come from it. They do not after its edit has been undone. */
  readonly sourceRun?: TrackedRun;
  readonly baseline?: ComparisonBaseline;
}

export const sampleTrainingRows = (modelView: ModelView): EncodedSubset | undefined =>
  modelView.getRows('train', Math.min(SAMPLE_MAC_BUDGET, MAX_SAMPLE_ROWS * modelView.macCount));

/** Returns every layer's outputs on the sampled training rows. The input layer has index 0. */
export function getSampleActivations({
  modelView,
  inspection,
}: QueryContext): { rowCount: number; layers: Float64Array[] } | undefined {
  return inspection.memoize('activations', () => {
    const rows = sampleTrainingRows(modelView);
    return rows && { rowCount: rows.rowCount, layers: [rows.inputs, ...inspection.computeActivations(rows)] };
  });
}

/** Estimates the gradients of the training loss from the sampled rows, without penalties or dropout. */
export function getSampleGradients({ modelView, inspection }: QueryContext): ParameterReader | undefined {
  return inspection.memoize('gradients', () => {
    const rows = sampleTrainingRows(modelView);
    const isSum = losses[modelView.settings.loss].reduction === 'sum';
    return rows && inspection.computeGradients(rows, (isSum ? rows.totalRowCount : 1) / rows.rowCount);
  });
}
