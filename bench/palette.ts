// Benchmarks the workflow from a table to an exported model, in VS Code and on the command line.

import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../scripts/tools';
import { serializeDocument } from '../src/document/serialize';
import { EDITOR_THREAD_COUNT } from '../src/engine/thread-config';
import { formatNumber } from '../src/util/format';
import { createTempDirectory } from '../test/support/core';
import { waitUntil } from '../test/support/wait-until';
import { openWorkbench } from '../test/support/workbench';
import { ensureDataset } from './datasets';
import { BENCH_DIRECTORY, printTable, timeCli } from './harness';

const STALL_MONITOR = { extension: join(ROOT, 'bench/stalls'), log: join(BENCH_DIRECTORY, 'stalls.log') };
/** VS Code keeps initializing after it becomes usable, and each step leaves background work. */
const STARTUP_DELAY_MS = { window: 4000, step: 1000 };
const IDLE_THRESHOLD = { minLineCount: 4, maxStallMs: 50 };
const STEP_TIMEOUT_MS = 120_000;

/** Gives a document of about 15 MB. The limit is 20 MB. */
const INLINE_ROW_COUNT = 90_000;

/** Writes a table, or a document with inline rows, to `directory`. Returns the target column. */
type TableSetup = (directory: string) => string;

const createCopySetup =
  (getPath: () => string, target = 'label'): TableSetup =>
  (directory) => {
    copyFileSync(getPath(), join(directory, 't.csv'));
    return target;
  };

const writeInlineRowDocuments: TableSetup = (directory) => {
  const [header, ...lines] = readFileSync(`${ensureDataset('tall')}.csv`, 'utf8').split(
    '\n',
    INLINE_ROW_COUNT + 1,
  );
  const rows = lines.map((line) => line.split(',').map(Number));
  const text = serializeDocument('', {
    version: 1,
    data: { columns: header.split(','), rows, targets: ['label'] },
  });
  for (const name of ['t', 'cli']) writeFileSync(join(directory, `${name}.mlp.json`), text);
  return 'label';
};

const TABLE_SETUPS: Record<string, TableSetup> = {
  penguins: createCopySetup(() => join(ROOT, 'examples/penguins.csv'), 'species'),
  table: createCopySetup(() => `${ensureDataset('table')}.csv`),
  tall: createCopySetup(() => `${ensureDataset('tall')}.csv`),
  fashion: createCopySetup(() => `${ensureDataset('fashion')}.csv`),
  inline: writeInlineRowDocuments,
};

type Workbench = Awaited<ReturnType<typeof openWorkbench>>;

interface WorkflowStep {
  readonly name: string;
  /** Untimed setup for `runStep`. */
  readonly prepareStep?: () => Promise<unknown>;
  readonly runStep: () => Promise<unknown>;
  /** The arguments of the equivalent CLI command. */
  readonly command?: readonly string[];
}

function createWorkflowSteps(vscode: Workbench, directory: string, target: string): WorkflowStep[] {
  const { page, editor } = vscode;
  const [table, network, model] = ['t.csv', 'cli.mlp.json', 'cli.onnx'].map((name) => join(directory, name));
  const input = page.locator('.quick-input-box input');
  const saveDialog = page.locator('.quick-input-title', { hasText: /^(Save|Export) as/ });
  const saveAs = async (name: string) => {
    await input.press('Enter');
    await waitUntil(() => existsSync(join(directory, name)), name);
  };
  const createStep: WorkflowStep = {
    name: 'New Network from Data',
    prepareStep: () => vscode.runCommand('MLP: New Network from Data'),
    async runStep() {
      await vscode.selectQuickPick('t.csv');
      await page.getByPlaceholder('Which column').fill(target);
      await vscode.selectQuickPick(target);
      await vscode.waitForBadge('untrained');
    },
    command: ['new', table, '--target', target, '--out', network],
  };
  const openStep: WorkflowStep = {
    name: 'Open',
    runStep: () => vscode.openFile('t.mlp.json').then(() => vscode.waitForBadge('untrained')),
    command: ['check', network],
  };
  return [
    existsSync(table) ? createStep : openStep,
    {
      name: 'Train',
      prepareStep: () => editor.locator('.throttle input').press('End'),
      runStep: () => vscode.runCommand('MLP: Train').then(() => vscode.waitForBadge('trained')),
      command: ['train', network, '--threads', String(EDITOR_THREAD_COUNT)],
    },
    { name: 'Save', runStep: () => vscode.saveFile() },
    {
      name: 'Evaluate',
      runStep: () =>
        vscode.runCommand('MLP: Evaluate').then(() => editor.locator('.headline-score').first().waitFor()),
      command: ['evaluate', network],
    },
    {
      name: 'Predict',
      async prepareStep() {
        await vscode.runCommand('MLP: Predict');
        await page.getByPlaceholder('Predict on which rows?').waitFor();
      },
      runStep: () => input.press('Enter').then(() => editor.locator('.predictions').waitFor()),
    },
    {
      name: 'Save the predictions',
      prepareStep: () =>
        editor
          .getByText('Save as CSV')
          .click()
          .then(() => saveDialog.waitFor()),
      runStep: () => saveAs('t-predictions.csv'),
      command: ['predict', network],
    },
    {
      name: 'Export',
      async prepareStep() {
        await vscode.runCommand('MLP: Export');
        await vscode.selectQuickPick('ONNX');
        await saveDialog.waitFor();
      },
      runStep: () => saveAs('t.onnx'),
      command: ['export', network, '--to', 'onnx', '--out', model],
    },
    {
      name: 'Change a layer',
      async prepareStep() {
        await vscode.showTab('Design');
        await editor.getByRole('button', { name: 'Layer hidden1', exact: true }).click();
      },
      runStep: () => vscode.fillField('neurons', 48).then(() => vscode.waitForBadge('stale')),
    },
    { name: 'Undo', runStep: () => vscode.runCommand('Undo').then(() => vscode.waitForBadge('trained')) },
    {
      name: 'Tune, to its first trial',
      runStep: () =>
        vscode
          .runCommand('MLP: Tune')
          .then(() => editor.locator('.results-table tbody tr').first().waitFor()),
    },
    {
      name: 'Stop tuning',
      runStep: () =>
        vscode.runCommand('MLP: Stop Training').then(() => editor.getByText(/^Tried /).waitFor()),
    },
    {
      // Baseline: the cost of VS Code's JSON support alone, which runs in the same extension host.
      name: 'Open the same text as plain JSON',
      async prepareStep() {
        copyFileSync(join(directory, 't.mlp.json'), join(directory, 'plain.json'));
        await vscode.getExplorerItem('plain.json').waitFor();
        await sleep(STARTUP_DELAY_MS.step);
      },
      async runStep() {
        await vscode.openFile('plain.json');
        // A large document is rendered seconds before the extension host receives it.
        await waitUntil(
          () => readFileSync(`${STALL_MONITOR.log}.opened`, 'utf8').endsWith('plain.json'),
          'the text',
        );
      },
    },
    {
      name: 'Open as Text',
      prepareStep: () => vscode.runCommand('View: Close Editor').then(() => vscode.waitForBadge('trained')),
      runStep: () =>
        vscode.runCommand('MLP: Open as Text').then(() => page.getByText('Train from Scratch').waitFor()),
    },
  ];
}

/** Returns the longest logged stall. Waits until the host is idle, as a stall can outlast its step. */
async function measureLongestStall(): Promise<number> {
  const readStalls = () => readFileSync(STALL_MONITOR.log, 'utf8').split('\n').slice(0, -1).map(Number);
  for (;;) {
    const { length } = readStalls();
    await sleep(STARTUP_DELAY_MS.step);
    const newStalls = readStalls().slice(length);
    if (newStalls.length >= IDLE_THRESHOLD.minLineCount && Math.max(...newStalls) < IDLE_THRESHOLD.maxStallMs)
      return Math.max(...readStalls());
  }
}

async function measureWorkflow(name: string): Promise<void> {
  const directory = createTempDirectory();
  const target = TABLE_SETUPS[name](directory);
  const settings = {
    'stalls.log': STALL_MONITOR.log,
    'files.simpleDialog.enable': true,
    'workbench.editorLargeFileConfirmation': 100,
  };
  const vscode = await openWorkbench(directory, settings, {
    extraExtensionDirectory: STALL_MONITOR.extension,
  });
  const steps = createWorkflowSteps(vscode, directory, target);
  const measurements: [seconds: number, stall: number][] = [];
  try {
    vscode.page.setDefaultTimeout(STEP_TIMEOUT_MS);
    await sleep(STARTUP_DELAY_MS.window);
    for (const { prepareStep, runStep } of steps) {
      writeFileSync(STALL_MONITOR.log, '');
      await prepareStep?.();
      const start = performance.now();
      await runStep();
      const seconds = (performance.now() - start) / 1000;
      measurements.push([seconds, await measureLongestStall()]);
    }
  } finally {
    await vscode.close();
  }
  printTable(
    [name, 'VS Code, s', 'Command line, s', 'Longest stall of the host, ms'],
    steps.map(({ name: step, command }, index) => [
      step,
      formatNumber(measurements[index][0], 2),
      command ? formatNumber(timeCli(...command).seconds, 2) : '',
      measurements[index][1].toFixed(0),
    ]),
  );
}

/** @param selectedNames Keys of `TABLE_SETUPS`. If empty, all are measured. */
export async function benchmarkWorkflow(selectedNames: readonly string[]): Promise<void> {
  execSync('npm run package', { cwd: ROOT, stdio: 'ignore' });
  for (const name of selectedNames.length > 0 ? selectedNames : Object.keys(TABLE_SETUPS))
    await measureWorkflow(name);
}
