// Distributes the members of an ensemble over the calling thread and worker threads, and collects their reports.

import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads';
import type { ThreadConfig } from '../../engine/runtime';
import { getErrorMessage, RunError } from '../../util/errors';
import { shareTable } from './encoded-rows';
import { MemberGroup, type GroupJob, type InitialMember, type MemberReport } from './member-group';
import type { MemberThreadData } from './member-thread';
import { SharedControl } from './shared-control';

/** Returns one job per thread, on the fewest threads that finish as soon as `threads.count` would. */
function divideJob(job: GroupJob, threads?: ThreadConfig): GroupJob[] {
  if (!threads) return [job];
  const memberCount = job.members.length;
  const groupCount = Math.ceil(memberCount / Math.ceil(memberCount / threads.count));
  const kernelThreadCount = Math.floor(threads.count / memberCount);
  const sharedTables = groupCount > 1 ? job.tables.map((table) => shareTable(table, job.shape.rowCount)) : [];
  return Array.from({ length: groupCount }, (_, groupIndex) => ({
    ...job,
    tables: groupIndex === 0 ? job.tables : sharedTables,
    members: job.members.filter(({ memberIndex }) => memberIndex % groupCount === groupIndex),
    kernelThreads:
      kernelThreadCount > 1 ? { count: kernelThreadCount, scriptPath: threads.scriptPath } : undefined,
  }));
}

const createThreadError = (cause: unknown): RunError =>
  new RunError('thread-failed', `A training thread failed: ${getErrorMessage(cause)}`);

export class MemberPool {
  readonly workerThreads: Worker[] = [];
  /** By member index, the reports that have not been consumed, oldest first. */
  readonly reportQueues: MemberReport[][] = [];
  private readonly control = new SharedControl();
  private readonly reportPorts: MessagePort[] = [];
  private localGroup?: MemberGroup;
  private threadError?: RunError;
  private disposal?: Promise<unknown>;

  /** Compiles all members, and returns them in order. Call `dispose` even if this throws. */
  async startMembers(job: GroupJob, threads?: ThreadConfig): Promise<InitialMember[]> {
    this.reportQueues.push(...job.members.map(() => []));
    const [localJob, ...threadJobs] = divideJob(job, threads);
    const threadStarts = threads ? threadJobs.map((threadJob) => this.startThread(threadJob, threads)) : [];
    const starts = [this.startLocalGroup(localJob), ...threadStarts];
    // After a failure, `dispose` must find every group that did start.
    await Promise.allSettled(starts);
    return (await Promise.all(starts)).flat().sort((a, b) => a.memberIndex - b.memberIndex);
  }

  /**
   * Lets every member train up to `epochLimit`. Returns when there is a new report, or at about `deadline`, a
   * time of `performance.now()`.
   */
  advanceMembers(deadline: number, epochLimit: number, learningRate: number): void {
    const { control, localGroup } = this;
    if (this.threadError) throw this.threadError;
    control.allowEpochs(epochLimit, learningRate);
    // Read before the ports are, so that a report that arrives in between ends the wait.
    const { reportCount } = control;
    if (this.receiveReports()) return;
    const durationMs = deadline - performance.now();
    if (!localGroup?.advanceMember(durationMs, epochLimit, learningRate))
      control.waitForReport(reportCount, durationMs);
  }

  async dispose(): Promise<void> {
    await (this.disposal ??= Promise.all([
      ...this.workerThreads.map((worker) => worker.terminate()),
      this.localGroup?.dispose(),
    ]));
    for (const port of this.reportPorts) port.close();
  }

  private async startLocalGroup(job: GroupJob): Promise<readonly InitialMember[]> {
    this.localGroup = await MemberGroup.start(job, (report) => this.enqueueReport(report));
    return this.localGroup.initialMembers;
  }

  private async startThread(job: GroupJob, { scriptPath }: ThreadConfig): Promise<InitialMember[]> {
    const { port1, port2: reportPort } = new MessageChannel();
    const workerData: MemberThreadData = { controlBuffer: this.control.buffer, reportPort };
    const worker = new Worker(join(dirname(scriptPath), 'member.js'), {
      workerData,
      transferList: [reportPort],
      execArgv: [],
    });
    this.reportPorts.push(port1);
    this.workerThreads.push(worker);
    worker.on('error', (error) => (this.threadError ??= createThreadError(error)));
    worker.on('exit', (code) => (this.threadError ??= createThreadError(`it exited with code ${code}`)));
    worker.postMessage(job);
    const [initialMembers] = (await once(worker, 'message').catch((error: unknown) => {
      throw createThreadError(error);
    })) as [InitialMember[]];
    return initialMembers;
  }

  /** Returns whether any thread has sent a report. */
  private receiveReports(): boolean {
    const messages = this.reportPorts.flatMap((port) => receiveMessageOnPort(port) ?? []);
    for (const { message } of messages) this.enqueueReport(message as MemberReport);
    return messages.length > 0;
  }

  private enqueueReport(report: MemberReport): void {
    this.reportQueues[report.memberIndex].push(report);
  }
}
