// The entry point that VS Code's extension host calls to run mocha.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';

export async function run() {
  const { default: Mocha } = await import('mocha');
  const mocha = new Mocha({ timeout: 60_000, grep: process.env.HOST_TESTS, reporter: 'base' });
  mocha.addFile(join(__dirname, 'suite.cjs'));
  const results = [];
  const resultsPath = join(vscode.workspace.workspaceFolders[0].uri.fsPath, 'results.json');
  const writeResults = (isComplete) => writeFileSync(resultsPath, JSON.stringify({ results, isComplete }));
  function addResult(result) {
    results.push(result);
    writeResults(false);
  }
  await new Promise((resolve) => {
    mocha
      .run(resolve)
      .on('pass', (test) => addResult({ title: test.title, milliseconds: test.duration }))
      .on('fail', (test, error) => addResult({ title: test.title, error: error.stack }));
  });
  // A host that crashes reports success, so the results count only if they are marked as complete.
  writeResults(true);
}
