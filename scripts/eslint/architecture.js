// ESLint rules for the import graph. Unlike the published ones, they count type imports and dynamic imports too.

import { readFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import ts from 'typescript';

const ROOT = resolve(import.meta.dirname, '../..');
const MODULE_SUFFIXES = ['.ts', '.tsx', '/index.ts', '/index.tsx'];
const importsByPath = new Map();

/** Returns the source files that `text` imports, each with the offset of its specifier. */
const findImports = (path, text) =>
  ts.preProcessFile(text).importedFiles.flatMap(({ fileName, pos }) => {
    const candidates = fileName.startsWith('.')
      ? MODULE_SUFFIXES.map((suffix) => resolve(dirname(path), fileName + suffix))
      : [];
    const target = candidates.find(ts.sys.fileExists);
    return target ? { target, offset: pos } : [];
  });

/** Returns the shortest chain of imports from `start` to `end`, or undefined. */
function findImportChain(start, end) {
  const chains = new Map([[start, [start]]]);
  for (const [path, chain] of chains) {
    if (path === end) return chain;
    if (!importsByPath.has(path)) importsByPath.set(path, findImports(path, readFileSync(path, 'utf8')));
    for (const { target } of importsByPath.get(path))
      if (!chains.has(target)) chains.set(target, [...chain, target]);
  }
  return undefined;
}

/** Returns `webview`, or the entry of src/ that contains `path`. */
function getModuleName(path) {
  const [top, entry] = relative(ROOT, path).split(sep);
  return top === 'src' ? entry : top;
}

/** @param checkImport Returns a message if the import is not allowed. */
const defineImportRule = (checkImport) => ({
  meta: { schema: false },
  create: (context) => ({
    Program() {
      const { filename, sourceCode, options } = context;
      for (const { target, offset } of findImports(filename, sourceCode.text)) {
        const message = checkImport(filename, target, options[0]);
        if (message) context.report({ loc: sourceCode.getLocFromIndex(offset), message });
      }
    },
  }),
});

export const architecture = {
  rules: {
    'allowed-imports': defineImportRule((path, target, allowedImports) => {
      const [from, to] = [path, target].map(getModuleName);
      const isAllowed =
        from === to ||
        allowedImports.some(([importers, imported]) => importers.includes(from) && imported.includes(to));
      return !isAllowed && `${from} may not import ${to}. See ALLOWED_IMPORTS in eslint.config.js.`;
    }),
    'no-import-cycle': defineImportRule((path, target) => {
      const chain = findImportChain(target, path);
      return chain && `Import cycle: ${[path, ...chain].map((file) => relative(ROOT, file)).join(' → ')}`;
    }),
  },
};
