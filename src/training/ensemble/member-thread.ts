// Entry point of a worker thread that trains members of an ensemble. It runs until it is terminated.

import { once } from 'node:events';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { MemberGroup, type GroupJob } from './member-group';
import { SharedControl } from './shared-control';

export interface MemberThreadData {
  readonly controlBuffer: SharedArrayBuffer;
  readonly reportPort: MessagePort;
}

const { controlBuffer, reportPort } = workerData as MemberThreadData;
const control = new SharedControl(controlBuffer);

/** The job is a message, because `workerData` would keep its tables in memory for the whole run. */
async function startGroup(port: MessagePort): Promise<MemberGroup> {
  const [job] = (await once(port, 'message')) as [GroupJob];
  return MemberGroup.start(job, (report) => {
    reportPort.postMessage(report);
    control.notifyReport();
  });
}

if (parentPort) {
  const group = await startGroup(parentPort);
  parentPort.postMessage(group.initialMembers);
  for (;;) {
    const { epochLimit, learningRate } = control;
    if (!group.advanceMember(Infinity, epochLimit, learningRate)) control.waitForEpochLimit(epochLimit);
  }
}
