import { runJob } from '../../src/tuning/run-job';

export const createInlineExecutor = async (study) => ({
  executeJob: (job) => runJob(study, job),
  close: async () => {},
});

/** Creates an executor factory that records the studies and jobs that it receives. */
export function createRecordingExecutor() {
  const [studies, jobs] = [[], []];
  async function createExecutor(study) {
    studies.push(study);
    return { executeJob: (job) => (jobs.push(job), runJob(study, job)), close: async () => {} };
  }
  return { createExecutor, studies, jobs };
}
