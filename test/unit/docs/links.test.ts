import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../../support/core';
import { DOCUMENTATION_PAGES, readProse } from '../../support/documentation';

/** Derives anchors from headings as GitHub does. */
const listAnchors = (page) =>
  [...readProse(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const listLinks = (page) =>
  [
    ...readProse(page)
      .replace(/`[^`]*`/g, '')
      .matchAll(/\]\((?!https?:)([^)]+)\)/g),
  ].map(([, link]) => link);

function isValidLink(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || listAnchors(target).includes(anchor));
}

describe('the manual’s links', () => {
  it('lead to files and headings that exist', () => {
    const broken = [...DOCUMENTATION_PAGES, 'CHANGELOG.md', 'examples/README.md'].flatMap((page) =>
      listLinks(page)
        .filter((link) => !isValidLink(page, link))
        .map((link) => `${page}: ${link}`),
    );
    assert.deepEqual(broken, []);
  });

  it('lead from the README to every page', () => {
    const linked = ['README.md', ...listLinks('README.md')];
    assert.deepEqual(
      DOCUMENTATION_PAGES.filter((page) => !linked.includes(page)),
      [],
    );
  });
});
