const { appendFile, writeFile } = require('node:fs/promises');
const vscode = require('vscode');

const TICK_MS = 5;
const TICKS_PER_LINE = 40;

exports.activate = () => {
  const log = vscode.workspace.getConfiguration().get('stalls.log');
  vscode.workspace.onDidOpenTextDocument(({ fileName }) => writeFile(`${log}.opened`, fileName));
  let tickCount = 0;
  let lastTickMs = performance.now();
  setInterval(() => {
    const delayMs = performance.now() - lastTickMs - TICK_MS;
    lastTickMs = performance.now();
    // A periodic heartbeat line shows that the extension host is not stalled.
    if (delayMs > TICK_MS || ++tickCount % TICKS_PER_LINE === 0) void appendFile(log, `${delayMs}\n`);
  }, TICK_MS);
};
