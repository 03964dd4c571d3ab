// Extracts prose and code blocks from the README and docs/.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './core';

const CODE_BLOCK_PATTERN = /^ *```(\w*)\n([^]*?)^ *```$/gm;

export const DOCUMENTATION_PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
];

const readPage = (page) => readFileSync(join(ROOT, page), 'utf8').replaceAll('\r', '');

export const readProse = (page) => readPage(page).replace(CODE_BLOCK_PATTERN, '');

export const readCodeBlocks = (page, language) =>
  [...readPage(page).matchAll(CODE_BLOCK_PATTERN)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);

export const readExample = (name) => readFileSync(join(ROOT, 'examples', name), 'utf8');

/** The document that the docs call penguins.mlp.json. */
export const PENGUINS_DOCUMENT = { version: 1, data: { file: 'penguins.csv', targets: ['species'] } };
