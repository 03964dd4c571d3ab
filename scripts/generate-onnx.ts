// Generates src/onnx/onnx_pb.ts from the onnx.proto of the `onnx` Python package.
// Usage: npm run generate:onnx -- [PACKAGE_DIRECTORY]. The default is the package that the interop tests use.

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { devDependencies } from '../package.json';
import { ensureInteropPython, ROOT } from './tools';

const OUTPUT_DIRECTORY = join(ROOT, 'src/onnx');
/** Fetched on demand, because the compiler takes 100 MB. The plugin's version must match the runtime's. */
const GENERATOR_PACKAGES = [
  '@bufbuild/buf@1',
  `@bufbuild/protoc-gen-es@${devDependencies['@bufbuild/protobuf']}`,
];
/** Only these and their dependencies are generated. */
const TYPES = ['onnx.ModelProto', 'onnx.TensorProto.DataType'];
const HEADER = `// Generated from ONNX's onnx.proto by \`npm run generate:onnx\`. Do not edit.
//
// Copyright (c) ONNX Project Contributors
// SPDX-License-Identifier: Apache-2.0

`;

function findOnnxPackage(): string {
  const script = 'import onnx; print(onnx.__file__)';
  return dirname(execFileSync(ensureInteropPython(), ['-c', script], { encoding: 'utf8' }).trim());
}

function runBuf(args: string[], input?: Buffer): Buffer {
  const packages = GENERATOR_PACKAGES.map((name) => `--package=${name}`);
  return execFileSync('npm', ['exec', '--yes', ...packages, '--', 'buf', ...args], { input });
}

const schemaPath = join(process.argv.at(2) ?? findOnnxPackage(), 'onnx.proto');
const template = {
  version: 'v2',
  plugins: [{ local: 'protoc-gen-es', out: OUTPUT_DIRECTORY, opt: 'target=ts' }],
};
// Without source info, the schema's comments are not copied to the output.
const descriptor = runBuf([
  'build',
  schemaPath,
  '--exclude-source-info',
  ...TYPES.map((name) => `--type=${name}`),
  '-o',
  '-',
]);
runBuf(['generate', '-', '--template', JSON.stringify(template)], descriptor);

const outputPath = join(OUTPUT_DIRECTORY, 'onnx_pb.ts');
// Each remaining doc comment only repeats the declaration below it.
const code = readFileSync(outputPath, 'utf8').replace(/^ *\/\*\*\n(?: *\*.*\n)+/gm, '');
writeFileSync(outputPath, HEADER + code.replace(/\n\n(?= )/g, '\n'));
