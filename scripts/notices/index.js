// Generates the license notices of the packages that esbuild bundled.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SUPPLEMENTS } from './supplements.js';

/** Licenses that are compatible with distribution under MIT. Read any other before adding it. */
const ACCEPTED_LICENSES = ['0BSD', 'Apache-2.0', 'BlueOak-1.0.0', 'BSD-3-Clause', 'CC-BY-4.0', 'ISC', 'MIT'];
const LICENSE_FILE_PATTERN = /^(?:licen[cs]e(?:-code)?|notices?)(?:\.md|\.txt)?$/i;
const PACKAGE_DIRECTORY_PATTERN = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

const readText = (...path) =>
  readFileSync(join(...path), 'utf8')
    .replaceAll('\r', '')
    .trim();
const formatSection = (title, texts) => ['='.repeat(80), title, ...texts].join('\n\n');

function formatPackageSection(directory) {
  const { name, version, license } = JSON.parse(readText(directory, 'package.json'));
  const licenseIds = String(license)
    .replace(/^\((.*)\)$/, '$1')
    .split(' AND ');
  if (!licenseIds.every((id) => ACCEPTED_LICENSES.includes(id)))
    throw new Error(`${name} is bundled, but its licence is ${license}.`);
  const files = readdirSync(directory).filter((file) => LICENSE_FILE_PATTERN.test(file));
  const texts = [...files.sort().map((file) => readText(directory, file)), ...(SUPPLEMENTS[name] ?? [])];
  if (texts.length === 0) throw new Error(`${name} has no licence file. Add its licence to supplements.js.`);
  return formatSection(`${name} ${version} (${licenseIds.join(' AND ')})`, texts);
}

/** @param outputs Values of `outputs` in esbuild's metafiles. */
export function formatPackageNotices(outputs) {
  const directories = outputs
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => PACKAGE_DIRECTORY_PATTERN.exec(path) ?? []);
  const sections = [...new Set(directories)].map(formatPackageSection).sort();
  return `MLP Studio includes the following work of others, each under its own terms.\n\n${sections.join('\n\n')}\n`;
}

export function formatDataNotices() {
  const credits = readText('examples/README.md').match(/^- .*/gm);
  return `\n${formatSection('The data in examples/', [credits.join('\n')])}\n`;
}
