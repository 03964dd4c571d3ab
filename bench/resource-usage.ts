import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BENCH_CLI_PATH, BENCH_DIRECTORY, timeNode } from './harness';

export interface ResourceUsage {
  readonly cpuSeconds: number;
  readonly peakBytes: number;
}

/** Measures the CPU time and peak memory of one `mlp` process, including all its threads. */
export function measureResourceUsage(...args: string[]): ResourceUsage {
  const file = join(BENCH_DIRECTORY, 'usage.json');
  const reportScript = `import{writeFileSync as write}from'node:fs';process.on('exit',()=>write(${JSON.stringify(file)},JSON.stringify(process.resourceUsage())))`;
  timeNode('--import', `data:text/javascript,${reportScript}`, BENCH_CLI_PATH, ...args, '--json');
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(
    readFileSync(file, 'utf8'),
  ) as NodeJS.ResourceUsage;
  return { cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakBytes: 1024 * maxRSS };
}
