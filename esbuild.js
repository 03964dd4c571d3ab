import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { bundleDeclarations } from './scripts/declarations.js';
import { formatDataNotices, formatPackageNotices } from './scripts/notices/index.js';

const debug = process.argv.includes('--debug');
const commonOptions = {
  bundle: true,
  outdir: 'dist',
  minify: !debug,
  sourcemap: debug,
  metafile: true,
  logLevel: 'warning',
};
// esbuild has no loader for WebAssembly ES modules. This one embeds the module and instantiates it on import.
const wasmModulePlugin = {
  name: 'wasm-module',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.wasm$/ }, async ({ path }) => {
      const bytes = await readFile(path);
      const module = new WebAssembly.Module(bytes);
      const specifiers = [...new Set(WebAssembly.Module.imports(module).map((entry) => entry.module))];
      const exportNames = WebAssembly.Module.exports(module).map(({ name }) => name);
      const contents = `
        ${specifiers.map((specifier, index) => `import * as import${index} from '${specifier}';`).join('')}
        export const { ${exportNames.join()} } = new WebAssembly.Instance(
          new WebAssembly.Module(Buffer.from('${bytes.toString('base64')}', 'base64')),
          { ${specifiers.map((specifier, index) => `'${specifier}': import${index}`).join()} },
        ).exports;`;
      return { contents };
    }),
};

// The target is the Node inside VS Code, because `mlp` shares chunks with the extension.
// `mainFields` prefers ES modules, because jsonc-parser's CommonJS build cannot be bundled.
const nodeOptions = {
  ...commonOptions,
  platform: 'node',
  target: 'node22',
  mainFields: ['module', 'main'],
  plugins: [wasmModulePlugin],
};

// KaTeX lists each font in three formats, and a webview loads only the first, WOFF2.
const excludeLegacyFontsPlugin = {
  name: 'exclude-legacy-fonts',
  setup: ({ onResolve }) => onResolve({ filter: /KaTeX.*\.(?:woff|ttf)$/ }, () => ({ external: true })),
};

// With `splitting`, esbuild would also emit a chunk of shared helpers, which would delay the page load.
const externalKatexPlugin = {
  name: 'external-katex',
  setup: ({ onResolve }) => onResolve({ filter: /^katex$/ }, () => ({ path: './katex.js', external: true })),
};

// Lets tree shaking drop the layer types: the webview does not use them, and their schemas import zod.
const treeShakeLayerTypesPlugin = {
  name: 'tree-shake-layer-types',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/layers(?:\/[\w-]+)?$/ }, ({ path }) => ({
      path: resolve('src/model', path === './layers' ? 'layers/index.ts' : `${path}.ts`),
      sideEffects: false,
    })),
};

/** Identifies the build to queue workers. Independent of line endings and path separators. */
async function computeSourceHash() {
  const paths = (await readdir('src', { recursive: true })).map((path) => path.replaceAll('\\', '/'));
  const hash = createHash('sha256');
  for (const path of paths.filter((path) => path.endsWith('.ts')).sort())
    hash.update((await readFile(`src/${path}`, 'utf8')).replaceAll('\r', ''));
  return hash.digest('hex').slice(0, 8);
}

const { getActivationCurves } = await tsImport('./src/worker/activation-curves.ts', import.meta.url);

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
const pendingBuilds = Promise.all([
  build({
    ...nodeOptions,
    entryPoints: {
      index: 'src/index.ts',
      cli: 'src/cli/main.ts',
      worker: 'src/worker/main.ts',
      thread: 'src/engine/thread.ts',
      member: 'src/training/ensemble/member-thread.ts',
      trainer: 'src/tuning/trial-thread.ts',
      // A separate entry point keeps the queue out of chunks/, and therefore out of the .vsix.
      queue: 'src/tuning/queue/index.ts',
    },
    format: 'esm',
    // Libraries for less common file formats go into chunks that load on demand.
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    // The bundled CommonJS libraries need `require` and `__filename`.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    define: {
      __filename: 'import.meta.filename',
      SOURCE_HASH: JSON.stringify(await computeSourceHash()),
      'process.env.MSGPACKR_NATIVE_ACCELERATION_DISABLED': '"true"',
      // With DEBUG set, ioredis would log every command, including the password.
      'process.env.DEBUG': 'globalThis.mlpDebug',
    },
    external: ['msgpackr-extract'],
  }),
  build({
    ...nodeOptions,
    entryPoints: { extension: 'src/extension/main.ts', studio: 'src/extension/studio.ts' },
    outExtension: { '.js': '.cjs' },
    external: ['vscode'],
  }),
  build({
    ...commonOptions,
    entryPoints: { webview: 'webview/main.tsx', katex: 'node_modules/katex/dist/katex.mjs' },
    target: 'chrome134',
    loader: { '.ttf': 'file', '.woff2': 'file' },
    format: 'esm',
    define: { ACTIVATIONS: JSON.stringify(await getActivationCurves()) },
    plugins: [excludeLegacyFontsPlugin, treeShakeLayerTypesPlugin, externalKatexPlugin],
  }),
]);
await writeFile('dist/index.d.ts', await bundleDeclarations('src/index.ts'));
const builds = await pendingBuilds;

const { buildJsonSchema } = await tsImport('./src/document/schema.ts', import.meta.url);
await writeFile('dist/mlp.schema.json', JSON.stringify(buildJsonSchema()));

// The npm package contains all of dist/. The .vsix omits the library, the CLI and the queue, and adds the examples.
const outputs = Object.assign({}, ...builds.map(({ metafile }) => metafile.outputs));
const { 'dist/index.js': _index, 'dist/cli.js': _cli, 'dist/queue.js': _queue, ...vsixOutputs } = outputs;
await writeFile('dist/THIRD-PARTY-NOTICES.txt', formatPackageNotices(Object.values(outputs)));
await writeFile(
  'THIRD-PARTY-NOTICES.txt',
  formatPackageNotices(Object.values(vsixOutputs)) + formatDataNotices(),
);
