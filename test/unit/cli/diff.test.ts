import assert from 'node:assert/strict';
import { runCli } from '../../support/cli';
import { createTempDirectory } from '../../support/core';
import { createTestDocument, XOR } from '../../support/networks';

describe('mlp diff', () => {
  const untrained = createTestDocument({ file: 't.csv', targets: ['y'] }, [{ units: 2 }, {}]);
  const cwd = createTempDirectory({
    'a.mlp.json': createTestDocument(XOR, [{ name: 'hidden', units: 2 }, {}]),
    'b.mlp.json': createTestDocument(XOR, [{ name: 'hidden', units: 2, frozen: true }, {}]),
    'bad.mlp.json': createTestDocument(XOR, [{ units: 2, activation: 'rellu' }, {}]),
    't.csv': 'x,y\n1,0.5\n2,1.5\n3,2.7\n4,3.1\n',
    'net.mlp.json': { ...untrained, training: { epochs: 7 } },
    'other/copy.json': untrained,
  });
  const runDiff = (...args) => runCli(cwd, ['diff', ...args]);

  it('prints text by default, and JSON with --json', () => {
    assert.match(runDiff('a.mlp.json', 'a.mlp.json').stdout, /^The two networks are the same\.\n$/);
    assert.match(runDiff('a.mlp.json', 'b.mlp.json').stdout, /^Layer "hidden"\n {2}frozen: false → true\n/);
    const { status, stdout } = runDiff('a.mlp.json', 'b.mlp.json', '--json');
    assert.equal(status, 0);
    assert.deepEqual(JSON.parse(stdout).layers[0].settings, [{ key: 'frozen', before: false, after: true }]);
  });

  it('loads the table from the other document’s directory as a fallback', () => {
    assert.match(runDiff('other/copy.json', 'net.mlp.json').stdout, /epochs: not set → 7/);
  });

  it('names the invalid file, and exits with status 2', () => {
    const { status, stderr } = runDiff('a.mlp.json', 'bad.mlp.json');
    assert.equal(status, 2);
    assert.match(stderr, /^error: bad\.mlp\.json:1:.*"relu"/);
  });
});
