// Benchmarks the packaged editor in VS Code: time to first paint, frame rate and training overhead.

import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../scripts/tools';
import { createDocument } from '../src/document/templates';
import { EDITOR_THREAD_COUNT } from '../src/engine/thread-config';
import { createTempDirectory } from '../test/support/core';
import { openWorkbench } from '../test/support/workbench';
import { ensureDataset } from './datasets';
import { printTable, timeCli, writeBenchDocument } from './harness';

/** Each result is the median of this many rounds, each in a new VS Code instance. */
const ROUND_COUNT = 3;
/** A window's first paint is quick to measure and has the highest variance. */
const FIRST_PAINT_ROUND_COUNT = 7;
const MEASUREMENT_WINDOW_MS = 10_000;
/** VS Code keeps initializing after it becomes usable, and polling a page slows its loading. */
const STARTUP_DELAY_MS = { window: 3000, editor: 1500 };
const UNLIMITED_EPOCHS = 1e9;

/** Pairs of network shape and open panel. */
const CASES = [
  ['2-2-1', 'Response'],
  ['2-8-8-1', 'Response'],
  ['2-16-16-16-16-1', 'Loss'],
  ['8-64-64-3', 'Loss'],
  ['784-128-64-10', 'Loss'],
  ['784-1024-256-10', 'Loss'],
];

/** Logs the time of the graph's first paint, of each weight frame's first paint, and of each epoch update. */
const INSTRUMENTATION_SCRIPT = `{
  const log = (window.log = { paints: [], epochs: [] });
  const watchFrame = (frame) => {
    const { biases } = frame;
    let isPainted = false;
    Object.defineProperty(frame, 'biases', {
      get() {
        if (!isPainted) log.paints.push(performance.now());
        isPainted = true;
        return biases;
      },
    });
  };
  const { reset } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.reset = function () {
    CanvasRenderingContext2D.prototype.reset = reset;
    reset.call(this);
    requestAnimationFrame(() => setTimeout(() => (log.firstPaint = performance.now())));
    window.addEventListener('message', ({ data }) => {
      // \`r\` is the result of an RPC response.
      for (const { result, earlierResults = [] } of Array.isArray(data?.r) ? data.r : []) {
        if (result?.biases) [...earlierResults, result].forEach(watchFrame);
        if (result?.curve) log.epochs.push([performance.now(), result.epoch]);
      }
    });
  };
}`;

interface PaintLog {
  readonly firstPaint: number;
  readonly paints: number[];
  readonly epochs: [time: number, epoch: number][];
}

type Workbench = Awaited<ReturnType<typeof openWorkbench>>;

const createShapeDocument = (shape: string, epochs: number) => ({
  ...createDocument(shape),
  training: { algorithm: 'adam', epochs },
});

/** Times the same epoch range, since later epochs can be faster. Subtracting two runs cancels startup. */
function measureCommandLineMs(shape: string, firstEpoch: number, lastEpoch: number): number {
  const [shortRunSeconds, longRunSeconds] = [firstEpoch, lastEpoch].map(
    (epochs) =>
      timeCli(
        'train',
        writeBenchDocument('editor', createShapeDocument(shape, epochs)),
        '--threads',
        String(EDITOR_THREAD_COUNT),
      ).seconds,
  );
  return 1000 * (longRunSeconds - shortRunSeconds);
}

const readPaintLog = ({ editor }: Workbench) =>
  editor.locator('body').evaluate(() => (window as unknown as { log: PaintLog }).log);

async function measureEditorTraining(vscode: Workbench, shape: string, panel: string) {
  const { editor } = vscode;
  await vscode.openFile(`${shape}.mlp.json`);
  await sleep(STARTUP_DELAY_MS.editor);
  await vscode.showTab(panel);
  await editor.getByText('Train', { exact: true }).click();
  await vscode.waitForBadge('training');
  await sleep(STARTUP_DELAY_MS.editor + MEASUREMENT_WINDOW_MS);
  const { firstPaint, paints, epochs } = await readPaintLog(vscode);
  const [end, lastEpoch] = epochs.at(-1);
  // The command line cannot train 0 epochs, so the window is shorter if the first epoch ends within it.
  const [start, firstEpoch] =
    epochs.findLast(([time, epoch]) => epoch > 0 && time <= end - MEASUREMENT_WINDOW_MS) ??
    epochs.find(([, epoch]) => epoch > 0);
  const framesPerSecond =
    (1000 * paints.filter((time) => time > start && time <= end).length) / (end - start);

  // The time until the webview is notified that training has stopped, and that the result is written.
  const [stopLatencyMs, writeLatencyMs] = await vscode.getButton('Stop, and keep the best weights').evaluate(
    (button: HTMLElement) =>
      new Promise<number[]>((resolve) => {
        const start = performance.now();
        let stoppedAtMs: number | undefined;
        window.addEventListener('message', ({ data: { m: method, a: args } }) => {
          const controls = method === 'setControls' ? args[0] : undefined;
          if (controls?.isFinalizing) stoppedAtMs ??= performance.now() - start;
          if (controls?.activity === 'idle') resolve([stoppedAtMs, performance.now() - start]);
        });
        button.click();
      }),
  );
  await vscode.runCommand('View: Revert and Close Editor');
  const [rate, commandLineRate] = [end - start, measureCommandLineMs(shape, firstEpoch, lastEpoch)].map(
    (ms) => (lastEpoch - firstEpoch) / ms,
  );
  return { firstPaint, framesPerSecond, stopLatencyMs, writeLatencyMs, rate, commandLineRate };
}

async function repeatInWorkbench<T>(
  directory: string,
  callback: (vscode: Workbench) => Promise<T>,
  roundCount = ROUND_COUNT,
): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < roundCount; round++) {
    const vscode = await openWorkbench(directory, {}, { initScript: INSTRUMENTATION_SCRIPT });
    try {
      await sleep(STARTUP_DELAY_MS.window);
      results.push(await callback(vscode));
    } finally {
      await vscode.close();
    }
  }
  return results;
}

/** The median, and the range. */
function formatMedianAndRange(measurements: number[], decimals = 0): string {
  const sorted = measurements.sort((a, b) => a - b).map((measurement) => measurement.toFixed(decimals));
  return `${sorted[sorted.length >> 1]} (${sorted[0]}–${sorted.at(-1)})`;
}

type EditorMeasurement = Awaited<ReturnType<typeof measureEditorTraining>>;

function formatMeasurementCells(rounds: readonly EditorMeasurement[]): string[] {
  const getValues = (key: keyof EditorMeasurement) => rounds.map((round) => round[key]);
  return [
    ...(['firstPaint', 'framesPerSecond', 'stopLatencyMs', 'writeLatencyMs'] as const).map((key) =>
      formatMedianAndRange(getValues(key)),
    ),
    formatMedianAndRange(
      rounds.map(({ rate, commandLineRate }) => rate / commandLineRate),
      2,
    ),
    (Math.max(...getValues('rate')) / Math.max(...getValues('commandLineRate'))).toFixed(2),
  ];
}

/**
 * Returns the activation time that VS Code reports with a plain JSON file open and no network in the
 * workspace. That time includes all extensions that the same event activates, so it is measured again
 * after enabling this extension alone.
 */
async function measureActivationMs(vscode: Workbench): Promise<number[]> {
  async function awaitWithDelay(step: Promise<unknown>): Promise<void> {
    await step;
    await sleep(STARTUP_DELAY_MS.window);
  }
  async function readActivationMs(): Promise<number> {
    await vscode.runCommand('Developer: Show Running Extensions');
    const extensionRow = vscode.page.locator('.runtime-extensions-editor .extension', {
      hasText: 'MLP Studio',
    });
    return Number(/\d+/.exec(await extensionRow.locator('.activation-time').innerText()));
  }
  // The list is virtualized, so the viewport must be tall enough for every row.
  await vscode.page.setViewportSize({ width: 1360, height: 1600 });
  await awaitWithDelay(vscode.openFile('plain.json'));
  const sharedActivationMs = await readActivationMs();
  await awaitWithDelay(vscode.runCommand('Extensions: Disable All Installed Extensions'));
  await awaitWithDelay(vscode.page.reload());
  await awaitWithDelay(vscode.openFile('plain.json'));
  await awaitWithDelay(vscode.runCommand('Extensions: Enable All Extensions'));
  return [await readActivationMs(), sharedActivationMs];
}

/** Opens the largest network first in a new window, so the time includes loading extension and worker. */
async function measureFirstOpen(): Promise<string[][]> {
  const untrained = createDocument('784-1024-256-10');
  const data = { file: `${ensureDataset('fashion')}.csv`, targets: ['label'] };
  const directory = createTempDirectory({
    'untrained.mlp.json': untrained,
    'trained.mlp.json': { ...untrained, data, training: { epochs: 1 } },
  });
  timeCli('train', join(directory, 'trained.mlp.json'));
  const rows: string[][] = [];
  for (const name of ['untrained', 'trained']) {
    async function measureFirstPaint(vscode: Workbench): Promise<number> {
      await vscode.openFile(`${name}.mlp.json`);
      await sleep(STARTUP_DELAY_MS.editor);
      await vscode.waitForBadge(name);
      return (await readPaintLog(vscode)).firstPaint;
    }
    rows.push([
      name,
      formatMedianAndRange(await repeatInWorkbench(directory, measureFirstPaint, FIRST_PAINT_ROUND_COUNT)),
    ]);
  }
  return rows;
}

/** @param selectedNames Network shapes, `first` or `activation`. If empty, everything is measured. */
export async function benchmarkEditor(selectedNames: readonly string[]): Promise<void> {
  execSync('npm run package', { cwd: ROOT, stdio: 'ignore' });
  const isSelected = (name: string) => selectedNames.length === 0 || selectedNames.includes(name);
  if (isSelected('activation')) {
    const rounds = await repeatInWorkbench(createTempDirectory({ 'plain.json': {} }), measureActivationMs);
    printTable(
      ['Activation alone, ms', 'Among the built-in extensions, ms'],
      [[0, 1].map((column) => formatMedianAndRange(rounds.map((measurements) => measurements[column])))],
    );
  }
  if (isSelected('first'))
    printTable(['A window’s first network', 'First paint, ms'], await measureFirstOpen());

  const cases = CASES.filter(([shape]) => isSelected(shape));
  if (cases.length === 0) return;
  const files = Object.fromEntries(
    cases.map(([shape]) => [`${shape}.mlp.json`, createShapeDocument(shape, UNLIMITED_EPOCHS)]),
  );
  const rounds = await repeatInWorkbench(createTempDirectory(files), async (vscode) => {
    const rows: EditorMeasurement[] = [];
    for (const [shape, panel] of cases) rows.push(await measureEditorTraining(vscode, shape, panel));
    return rows;
  });
  printTable(
    [
      'Network',
      'Panel',
      'First paint, ms',
      'Frames a second',
      'Stopped, ms',
      'Written, ms',
      'Rate over the command line’s',
      'Fastest over fastest',
    ],
    cases.map((names, row) => [...names, ...formatMeasurementCells(rounds.map((rows) => rows[row]))]),
  );
}
