// Installs the dependencies if they are missing or older than the lock file.

import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const getModifiedTimeMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (getModifiedTimeMs('node_modules/.package-lock.json') < getModifiedTimeMs('package-lock.json')) {
  execSync('npm ci', { stdio: 'inherit' });
}
