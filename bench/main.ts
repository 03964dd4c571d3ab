// npm run bench [-- BENCHMARK [ARGUMENT…]]. docs/performance.md describes each.

import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { ROOT } from '../scripts/tools';
import { benchmarkAlgorithms } from './algorithms';
import { benchmarkEditor } from './editor';
import { benchmarkFashionMnist } from './fashion';
import { timeNode } from './harness';
import { benchmarkWorkflow } from './palette';
import { benchmarkPrediction } from './prediction';
import { benchmarkQuality } from './quality';
import { benchmarkReading } from './reading';
import { benchmarkScaling } from './scaling';
import { benchmarkSearchQuality, benchmarkSearchSpeed } from './search';
import { benchmarkSmallTables } from './small-tables';
import { benchmarkSpeed } from './speed';

const BENCHMARKS: Record<string, (args: string[]) => void | Promise<void>> = {
  speed: benchmarkSpeed,
  quality: benchmarkQuality,
  smallTables: benchmarkSmallTables,
  fashion: benchmarkFashionMnist,
  reading: benchmarkReading,
  scaling: benchmarkScaling,
  algorithms: benchmarkAlgorithms,
  editor: benchmarkEditor,
  palette: benchmarkWorkflow,
  prediction: benchmarkPrediction,
  searchQuality: benchmarkSearchQuality,
  searchSpeed: benchmarkSearchSpeed,
};
const [name = 'speed', ...args] = process.argv.slice(2);
if (!Object.hasOwn(BENCHMARKS, name))
  throw new Error(`Choose a benchmark: ${Object.keys(BENCHMARKS).join(', ')}.`);

// The engine is timed on VS Code's Node, and complete commands on the Node version that `mlp` requires.
if (['quality', 'reading', 'palette'].includes(name)) process.env.BENCH_NODE ??= process.execPath;

execFileSync(process.execPath, ['esbuild.js'], { cwd: ROOT, stdio: 'inherit' });
console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${timeNode<string>('-p', 'JSON.stringify(process.versions.node)').result}\n`,
);
await BENCHMARKS[name](args);
