// Prints the minimum time in seconds of a forward pass over the encoded rows of a trained document.

import { readFileSync } from 'node:fs';
import { createCliContext } from '../src/cli/io';
import { parseDocument } from '../src/document/parse';
import { createThreadConfig } from '../src/engine/thread-config';
import { createScoringSession } from '../src/evaluation/scoring-session';
import { loadModel } from '../src/model/load-model';

const REPEAT_COUNT = 7;

const [path, threadCount] = process.argv.slice(2);
const context = createCliContext(path);
const model = await loadModel(parseDocument(readFileSync(path, 'utf8')), context);
const { session, rows } = await createScoringSession(
  model,
  [{ ...model.dataset.train, targets: [] }],
  context.diagnostics,
  createThreadConfig(Number(threadCount)),
);
const durations = Array.from({ length: REPEAT_COUNT }, () => {
  const start = performance.now();
  session.evaluate(rows[0]);
  return (performance.now() - start) / 1000;
});
await session.runtime.dispose();
console.log(Math.min(...durations));
