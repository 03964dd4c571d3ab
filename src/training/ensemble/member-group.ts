// The members that one thread trains. The calling thread and the worker threads run the same code.

import type { Encoding, LayerSpec } from '../../document/schema';
import type { FloatArray, TableView, ThreadConfig } from '../../engine/runtime';
import { resolveEncodedArchitecture } from '../../model/encoded-architecture';
import { getMemberSeed } from '../../model/ensemble';
import type { Weights } from '../../model/weights';
import { MlpError } from '../../util/errors';
import { compileNetworkLoop } from '../compile-network';
import type { StopReason } from '../loop';
import type { EvaluationResult } from '../model-session';
import type { NetworkLoop } from '../network-loop';
import type { DataShape } from '../objective';
import type { TrainingSettings } from '../settings';
import { copyRows } from './encoded-rows';
import { orderMemberRows } from './folds';

export interface MemberJob {
  readonly memberIndex: number;
  /** Missing weights are randomly initialized. */
  readonly weights: Weights;
  /** The indices in `tables` of the rows that the member holds out. */
  readonly foldRows: Int32Array;
}

/** Plain data, so that it can be sent to a thread. */
export interface GroupJob {
  readonly specs: readonly LayerSpec[];
  readonly encoding: Encoding;
  readonly settings: TrainingSettings;
  /** The encoded training rows, of which there are `shape.rowCount`. */
  readonly tables: readonly TableView[];
  readonly shape: DataShape;
  readonly members: readonly MemberJob[];
  /** The threads among which each member divides its kernels. */
  readonly kernelThreads?: ThreadConfig;
}

/** A member before its first epoch. */
export interface InitialMember {
  readonly memberIndex: number;
  readonly sourceWeights: Weights;
  readonly values: readonly FloatArray[];
}

export interface EpochReport {
  readonly memberIndex: number;
  readonly values: readonly FloatArray[];
  readonly trainLoss: number;
  readonly foldResult: EvaluationResult;
  /** Whether this is the member's best epoch so far. */
  readonly isBest: boolean;
  /** Defined in the member's last report. */
  readonly stopReason?: StopReason;
}

/** Replaces the report of the epoch in which a member failed. */
interface FailureReport {
  readonly memberIndex: number;
  readonly failure: Pick<MlpError, 'code' | 'message'>;
}

export type MemberReport = EpochReport | FailureReport;

interface Member {
  readonly memberIndex: number;
  readonly loop: NetworkLoop;
}

async function startMembers(job: GroupJob): Promise<Member[]> {
  const { specs, encoding, settings, tables, shape, kernelThreads } = job;
  const architecture = resolveEncodedArchitecture(specs, encoding);
  const members: Member[] = [];
  for (const { memberIndex, weights, foldRows } of job.members) {
    const { loop } = await compileNetworkLoop(
      architecture,
      weights,
      { ...shape, trainingRowCount: shape.rowCount - foldRows.length, validationRowCount: foldRows.length },
      { ...settings, seed: getMemberSeed(settings.seed, memberIndex) },
      kernelThreads,
      (session) => copyRows(tables, orderMemberRows(shape.rowCount, foldRows), session),
    );
    members.push({ memberIndex, loop });
  }
  return members;
}

export class MemberGroup {
  readonly initialMembers: readonly InitialMember[];
  /** The members that have epochs left, in the order of their next turn. */
  private activeMembers: Member[];

  static async start(job: GroupJob, onReport: (report: MemberReport) => void): Promise<MemberGroup> {
    return new MemberGroup(await startMembers(job), onReport);
  }

  private constructor(
    private members: readonly Member[],
    private readonly onReport: (report: MemberReport) => void,
  ) {
    this.activeMembers = [...members];
    this.initialMembers = members.map(({ memberIndex, loop: { session } }) => ({
      memberIndex,
      sourceWeights: session.sourceWeights,
      values: session.takeSnapshot(),
    }));
  }

  /**
   * Trains the member with the fewest epochs for about `durationMs`, or to the end of its epoch. Returns false if
   * every member has ended or reached `epochLimit`.
   */
  advanceMember(durationMs: number, epochLimit: number, learningRate: number): boolean {
    const member = this.activeMembers.at(0);
    if (!member || member.loop.epoch >= epochLimit) return false;
    const report = trainMember(member, durationMs, learningRate);
    if (!report) return true;
    this.activeMembers.shift();
    if (!('failure' in report || report.stopReason)) this.activeMembers.push(member);
    this.onReport(report);
    return true;
  }

  /** Ends the members' kernel threads, and releases their memory. */
  async dispose(): Promise<void> {
    const disposals = this.members.map(({ loop }) => loop.dispose());
    this.members = this.activeMembers = [];
    await Promise.all(disposals);
  }
}

/** Returns undefined if the epoch is not yet complete. */
function trainMember(
  { memberIndex, loop }: Member,
  durationMs: number,
  learningRate: number,
): MemberReport | undefined {
  const nextEpoch = loop.epoch + 1;
  if (learningRate !== loop.settings.learningRate) loop.settings = { ...loop.settings, learningRate };
  try {
    loop.advanceFor(durationMs, nextEpoch);
  } catch (error) {
    if (!(error instanceof MlpError)) throw error;
    return { memberIndex, failure: { code: error.code, message: error.message } };
  }
  const { epoch, session, trainLoss, validationResult: foldResult, bestEpoch, stopReason } = loop;
  if (epoch < nextEpoch || !foldResult) return undefined;
  const values = session.takeSnapshot();
  return { memberIndex, values, trainLoss, foldResult, isBest: bestEpoch === epoch, stopReason };
}
