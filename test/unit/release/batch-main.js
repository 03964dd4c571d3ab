// Usage: node batch-main.js CLI_PATH < commands.json
// Runs many commands in one process, which saves about 0.3 s of startup per command.

import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

const [nodePath, , cliPath] = process.argv;
// Each training command adds a SIGINT listener.
process.setMaxListeners(0);

for (const [index, args] of (await json(process.stdin)).entries()) {
  process.argv = [nodePath, cliPath, ...args];
  // A unique query string makes Node evaluate the entry module again.
  await import(`${pathToFileURL(cliPath)}?command=${index}`);
  process.stdout.write('\0');
  process.stderr.write('\0');
  process.exitCode = 0;
}
