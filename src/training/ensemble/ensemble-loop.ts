import { combineMembers } from '../../model/ensemble';
import type { Weights } from '../../model/weights';
import { RunError } from '../../util/errors';
import { TrainingLoop, type MemberValues, type TrainedNetwork } from '../loop';
import type { TrainingSettings } from '../settings';
import { calibrateMembers } from './calibrate-members';
import type { EpochReport, InitialMember } from './member-group';
import type { MemberPool } from './member-pool';
import { evaluateOutOfFold, poolFoldResults, type FoldedRows } from './out-of-fold';

/** The number of epochs by which a member may lead the slowest. It bounds the snapshots in the report queues. */
const MAX_EPOCH_LEAD = 4;

interface EnsembleRows extends FoldedRows {
  /** Whether no member started from weights that may have trained on its fold. */
  readonly areFoldsHeldOut: boolean;
  readonly isClassification: boolean;
}

/**
 * Completes an epoch when every member has reported it or has ended. Its state depends only on the reports that
 * it has consumed, so neither the thread count nor the lead of a member affects the result.
 */
export class EnsembleLoop extends TrainingLoop {
  readonly sourceMembers: readonly Weights[];
  memberValues: MemberValues;
  bestEpoch = 0;
  private readonly latestReports: EpochReport[] = [];
  private readonly bestValues: MemberValues[number][];

  constructor(
    readonly pool: MemberPool,
    initialMembers: readonly InitialMember[],
    private readonly rows: EnsembleRows,
    settings: TrainingSettings,
  ) {
    super(rows.session, settings, rows.labels[0].length);
    this.sourceMembers = initialMembers.map(({ sourceWeights }) => sourceWeights);
    this.memberValues = initialMembers.map(({ values }) => values);
    this.bestValues = [...this.memberValues];
    this.loadMember(0);
  }

  restoreValues(memberValues: MemberValues): void {
    this.memberValues = memberValues;
    this.session.restoreSnapshot(memberValues[0]);
  }

  createTrainedNetwork(calibrate = true): TrainedNetwork {
    const { session, rows, settings } = this;
    const uncalibrated = this.sourceMembers.map((_, memberIndex) => {
      this.loadMember(memberIndex);
      return session.readWeights();
    });
    const members =
      calibrate && rows.areFoldsHeldOut
        ? calibrateMembers(rows, uncalibrated, settings, rows.isClassification)
        : uncalibrated;
    const outOfFold = rows.areFoldsHeldOut ? evaluateOutOfFold(rows, members) : undefined;
    this.loadMember(0);
    const { architecture, weights } = combineMembers({
      architecture: session.objective.architecture,
      members,
    });
    return { members, outOfFold, session: session.cloneForNetwork(architecture, weights) };
  }

  dispose(): Promise<void> {
    return this.pool.dispose();
  }

  protected runSlice(deadline: number): void {
    const { pool, latestReports } = this;
    const isEpochReported = pool.reportQueues.every(
      (queue, memberIndex) => queue.length > 0 || latestReports.at(memberIndex)?.stopReason,
    );
    if (isEpochReported) this.consumeReports();
    else
      pool.advanceMembers(
        deadline,
        Math.min(this.epochLimit, this.epoch + MAX_EPOCH_LEAD),
        this.settings.learningRate,
      );
  }

  protected restoreBestWeights(): void {
    // Frees the cores for scoring. `dispose` awaits the same promise.
    void this.pool.dispose();
    this.restoreValues(this.bestValues);
  }

  /**
   * On folds that the members have already trained on, the loss is lowest before they have learned any new row, so
   * the last epoch is kept, unless the settings ask for a choice.
   */
  private get keepsLastEpoch(): boolean {
    return !this.rows.areFoldsHeldOut && this.settings.patience === 0 && this.settings.restarts === 0;
  }

  private consumeReports(): void {
    const { latestReports } = this;
    const reports = this.pool.reportQueues.flatMap((queue) => queue.shift() ?? []);
    for (const report of reports) {
      if ('failure' in report) throw new RunError(report.failure.code, report.failure.message);
      latestReports[report.memberIndex] = report;
      if (!report.isBest && !this.keepsLastEpoch) continue;
      this.bestValues[report.memberIndex] = report.values;
      this.bestEpoch = this.epoch + 1;
    }
    this.restoreValues(latestReports.map(({ values }) => values));
    this.sliceCount++;
    this.validationResult = poolFoldResults(this.rows.folds, (index) => latestReports[index].foldResult);
    const stopReasons = latestReports.map(({ stopReason }) => stopReason);
    if (stopReasons.every(Boolean))
      this.stopReason = (['epochs', 'patience', 'converged'] as const).find((reason) =>
        stopReasons.includes(reason),
      );
    const meanTrainLoss =
      latestReports.reduce((sum, { trainLoss }) => sum + trainLoss, 0) / stopReasons.length;
    this.initializeLossLimit(meanTrainLoss);
    this.completeEpoch(meanTrainLoss);
  }

  private loadMember(memberIndex: number): void {
    this.session.setWeights(this.sourceMembers[memberIndex]);
    this.session.restoreSnapshot(this.memberValues[memberIndex]);
  }
}
