import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeFilesAtomically } from '../../../src/fs/atomic-write';
import { evictUnusedWeights } from '../../../src/model/weight-file-cache';
import { Random } from '../../../src/util/random';
import { loadModel } from '../../../src';
import {
  assertFails,
  DOCUMENT_NAME,
  EXTERNAL_WEIGHTS_DOCUMENT,
  INLINE_WEIGHTS_DOCUMENT,
  interruptTraining,
  readDirectoryFiles,
  readDocumentJson,
  readWeightsFileName,
  runCli,
  runCliSuccessfully,
  setUnlimitedEpochs,
} from '../../support/cli';
import { createArray, createTempDirectory, predictInProcess, ROOT, toCsvText } from '../../support/core';

const KILL_COUNT = 8;
const ONNX_MODEL = fs.readFileSync(join(ROOT, 'test/frozen/m.onnx'));
const NOBODY_UID = 65534;
const TABLE = toCsvText([['x', 'y'], ...createArray(400, (row) => [row, row / 7])]);

const createEmptyCacheEnv = () => ({ XDG_CACHE_HOME: createTempDirectory(), HOME: createTempDirectory() });

/** Kills the process as it starts its nth file operation after training, or else prints how many there were. */
const createKillPrelude = (operation) => `
  import { createHook } from 'node:async_hooks';
  let count;
  createHook({
    init(_, type) {
      if (type === 'Immediate') count = 0;
      if (type.startsWith('FSREQ') && count++ === ${operation}) process.kill(process.pid, 'SIGKILL');
    },
  }).enable();
  process.on('exit', () => console.error('operations: ' + count));`;
/** The contents of the cache would change the number of operations. */
const createKillOptions = (operation) => ({
  prelude: createKillPrelude(operation),
  env: createEmptyCacheEnv(),
});

describe('saving', function () {
  this.timeout(120_000);
  /** The files of a trained network, in each form of storage. */
  const trained = {};
  before(() => {
    for (const [storage, document] of Object.entries({
      inline: INLINE_WEIGHTS_DOCUMENT,
      large: EXTERNAL_WEIGHTS_DOCUMENT,
    })) {
      const directory = createTempDirectory({ [DOCUMENT_NAME]: document });
      runCliSuccessfully(directory, 'train', DOCUMENT_NAME);
      trained[storage] = readDirectoryFiles(directory);
    }
  });

  describe('when killed', () => {
    for (const storage of ['inline', 'large']) {
      it(`leaves the old or the new network, and no temporary file after the next run: ${storage}`, async () => {
        const completeDirectory = createTempDirectory(trained[storage]);
        const { stderr } = runCli(completeDirectory, ['train', DOCUMENT_NAME], createKillOptions(Infinity));
        const operationCount = Number(/operations: (\d+)/.exec(stderr)[1]);
        const versions = [trained[storage], readDirectoryFiles(completeDirectory)];
        const random = new Random(1, storage);
        const killIndices = createArray(KILL_COUNT, (index) =>
          Math.floor(((index + random.nextUniform()) * operationCount) / KILL_COUNT),
        );
        const [seen, withTempFiles] = [new Set(), []];
        for (const killIndex of killIndices) {
          const directory = createTempDirectory(trained[storage]);
          assert.equal(
            runCli(directory, ['train', DOCUMENT_NAME], createKillOptions(killIndex)).signal,
            'SIGKILL',
          );
          const remainingFiles = readDirectoryFiles(directory);
          const version = versions.find((files) =>
            files[DOCUMENT_NAME].equals(remainingFiles[DOCUMENT_NAME]),
          );
          assert.ok(version, `operation ${killIndex}`);
          for (const [name, bytes] of Object.entries(version)) assert.deepEqual(remainingFiles[name], bytes);
          seen.add(version);
          if (Object.keys(remainingFiles).some((name) => name.endsWith('.tmp')))
            withTempFiles.push(remainingFiles);
        }
        assert.equal(seen.size, 2);
        assert.ok(withTempFiles.length > 0);

        const directory = createTempDirectory(Object.assign({}, ...withTempFiles, ...versions));
        runCliSuccessfully(directory, 'train', DOCUMENT_NAME);
        assert.deepEqual(fs.readdirSync(directory).sort(), [
          ...(storage === 'large' ? [readWeightsFileName(directory)] : []),
          DOCUMENT_NAME,
        ]);
      });
    }

    it('removes the temporary file of another machine only after a timeout', async () => {
      const [recent, old] = ['00000001', '00000002'].map(
        (end) => `.mlp-${'0'.repeat(16)}-999999999-${end}.tmp`,
      );
      const directory = createTempDirectory({ [recent]: '', [old]: '' });
      fs.utimesSync(join(directory, old), 0, 0);
      await writeFilesAtomically([{ path: join(directory, 'a'), contents: '' }]);
      assert.deepEqual(fs.readdirSync(directory).sort(), [recent, 'a']);
    });
  });

  describe('on a full disk', () => {
    // As on a full disk, the write that passes the limit is partial, and only the next one fails.
    const runWithFileLimit = (directory, args, blocks = 2) =>
      runCli(directory, args, { shell: `ulimit -f ${blocks}; exec "$@"` });

    for (const [storage, ...args] of [
      ['inline', 'train', DOCUMENT_NAME],
      ['large', 'train', DOCUMENT_NAME],
      ['large', 'train', DOCUMENT_NAME, '--out', 'other.mlp.json'],
      ['inline', 'import', 'm.onnx'],
      ['inline', 'export', DOCUMENT_NAME, '--to', 'onnx', '--out', 'm.onnx'],
    ]) {
      it(`reports the error and changes no file: ${args.join(' ')}, ${storage}`, () => {
        const directory = createTempDirectory({ ...trained[storage], 'm.onnx': ONNX_MODEL });
        const before = readDirectoryFiles(directory);
        assertFails(runWithFileLimit(directory, args), 1, /error: Cannot write .*: file too large\./);
        assert.deepEqual(readDirectoryFiles(directory), before);
      });
    }

    it('replaces a PyTorch module and its weights together or not at all', () => {
      const args = ['export', DOCUMENT_NAME, '--to', 'pytorch', '--out', 'm.py'];
      const directory = createTempDirectory(trained.inline);
      runCliSuccessfully(directory, ...args);
      const before = { ...readDirectoryFiles(directory), ...trained.large };
      const later = createTempDirectory(before);
      assertFails(runWithFileLimit(later, args, 32), 1, /Cannot write m.safetensors: file too large/);
      assert.deepEqual(readDirectoryFiles(later), before);
    });

    it('detects a full disk before training or creating a network', () => {
      const directory = createTempDirectory({
        [DOCUMENT_NAME]: setUnlimitedEpochs(INLINE_WEIGHTS_DOCUMENT),
        't.csv': TABLE,
      });
      assertFails(
        runWithFileLimit(directory, ['train', DOCUMENT_NAME], 0),
        2,
        /Cannot write net.mlp.json: file too large/,
      );
      assertFails(
        runWithFileLimit(directory, ['new', 't.csv', '--target', 'y'], 0),
        2,
        /Cannot write t.mlp.json/,
      );
      assert.deepEqual(fs.readdirSync(directory).sort(), [DOCUMENT_NAME, 't.csv']);
    });

    it('exits with status 1 when stdout is truncated', () => {
      const shell = 'ulimit -f 1; exec "$@" > answers.csv';
      assertFails(
        runCli(createTempDirectory(trained.inline), ['predict', DOCUMENT_NAME], { shell }),
        1,
        /Cannot write the output/,
      );
    });
  });

  describe('without permission', () => {
    let installDirectory;
    let directory;
    // Root may write anywhere, so the command runs as another user, from a copy that anyone can read.
    before(() => {
      installDirectory = fs.mkdtempSync(join(tmpdir(), 'mlp-test-'));
      fs.cpSync(join(ROOT, 'dist'), join(installDirectory, 'dist'), { recursive: true });
      fs.cpSync(join(ROOT, 'package.json'), join(installDirectory, 'package.json'));
      const files = {
        ...trained.large,
        'long.mlp.json': setUnlimitedEpochs(INLINE_WEIGHTS_DOCUMENT),
        't.csv': TABLE,
        'm.onnx': ONNX_MODEL,
      };
      fs.cpSync(createTempDirectory(files), (directory = join(installDirectory, 'work')), {
        recursive: true,
      });
      execFileSync('chmod', ['-R', 'a+rX', installDirectory]);
    });
    after(() => {
      fs.chmodSync(directory, 0o755);
      fs.rmSync(installDirectory, { recursive: true });
    });
    const runUnprivileged = (...args) =>
      runCli(directory, args, {
        cli: join(installDirectory, 'dist/cli.js'),
        prelude: `if (process.getuid() === 0) process.setuid(${NOBODY_UID});`,
      });

    it('refuses a read-only directory before training, and still predicts in it', () => {
      fs.chmodSync(join(directory, 'long.mlp.json'), 0o666);
      fs.chmodSync(directory, 0o555);
      const before = readDirectoryFiles(directory);
      for (const args of [
        ['train', 'long.mlp.json'],
        ['train', 'long.mlp.json', '--out', 'other.mlp.json'],
        ['new', 't.csv', '--target', 'y'],
        ['import', 'm.onnx'],
        ['export', DOCUMENT_NAME, '--to', 'c', '--out', 'm.h'],
      ])
        assertFails(runUnprivileged(...args), 2, /^error: Cannot write \S+: permission denied\.\n$/);
      assert.equal(runUnprivileged('predict', DOCUMENT_NAME).status, 0);
      assert.deepEqual(readDirectoryFiles(directory), before);
    });

    it('refuses a read-only document in a writable directory', () => {
      fs.chmodSync(directory, 0o777);
      fs.chmodSync(join(directory, 'long.mlp.json'), 0o444);
      assertFails(
        runUnprivileged('train', 'long.mlp.json'),
        2,
        /Cannot write long.mlp.json: permission denied/,
      );
    });
  });

  describe('after a long run', () => {
    // The three runs wait for their first line of progress concurrently.
    const runs = {};
    before(async () => {
      const start = async (name, args, beforeInterrupt) => {
        const directory = createTempDirectory({
          [DOCUMENT_NAME]: setUnlimitedEpochs(EXTERNAL_WEIGHTS_DOCUMENT),
          'out/other.mlp.json': INLINE_WEIGHTS_DOCUMENT,
        });
        runs[name] = {
          directory,
          ...(await interruptTraining(directory, [DOCUMENT_NAME, ...args], (child) =>
            beforeInterrupt(directory, child),
          )),
        };
      };
      const out = ['--out', 'out/other.mlp.json'];
      await Promise.all([
        start('changed', out, (directory) =>
          fs.writeFileSync(join(directory, 'out/other.mlp.json'), 'edited'),
        ),
        start('removed', out, (directory) => fs.rmSync(join(directory, 'out'), { recursive: true })),
        start('repeatedSignal', [], (_, child) => {
          child.stderr.destroy();
          // SIGINT repeats, and therefore also arrives while the result is being saved.
          const signalTimer = setInterval(() => child.kill('SIGINT'), 1);
          child.on('exit', () => clearInterval(signalTimer));
        }),
      ]);
    });
    const countPredictions = async (directory, name) =>
      (await predictInProcess(readDocumentJson(directory, name), directory)).predictions.length;

    it('does not overwrite an --out that has changed, and saves the result beside it', async () => {
      const { directory, stderr } = runs.changed;
      assertFails(runs.changed, 1, /other.mlp.json has changed since it was read/);
      assert.equal(fs.readFileSync(join(directory, 'out/other.mlp.json'), 'utf8'), 'edited');
      assert.equal(
        await countPredictions(join(directory, 'out'), /other\.trained-\d+\.mlp\.json/.exec(stderr)[0]),
        40,
      );
    });

    it('saves an unwritable result to the cache, where a copy of it finds its weights', async () => {
      const { directory, stderr } = runs.removed;
      assertFails(runs.removed, 1, /Cannot write .*no such file or directory/);
      fs.copyFileSync(/The result is in (.*)\. Copy it/.exec(stderr)[1], join(directory, DOCUMENT_NAME));
      assert.equal(await countPredictions(directory, DOCUMENT_NAME), 40);
    });

    it('saves despite repeated SIGINT and a closed stderr', async () => {
      assert.equal(await countPredictions(runs.repeatedSignal.directory, DOCUMENT_NAME), 40);
    });
  });

  describe('through symbolic links', () => {
    it('keeps the link and the mode, and writes the weights beside the target with the same mode', async () => {
      const directory = createTempDirectory({ 'store/real.mlp.json': EXTERNAL_WEIGHTS_DOCUMENT });
      const store = join(directory, 'store');
      fs.symlinkSync('store/real.mlp.json', join(directory, DOCUMENT_NAME));
      fs.chmodSync(join(store, 'real.mlp.json'), 0o640);
      createArray(2, () => runCliSuccessfully(directory, 'train', DOCUMENT_NAME));
      assert.ok(fs.lstatSync(join(directory, DOCUMENT_NAME)).isSymbolicLink());
      const modes = fs.readdirSync(store).map((name) => fs.statSync(join(store, name)).mode & 0o777);
      assert.deepEqual(modes, [0o640, 0o640]);
      assert.deepEqual(
        await (await loadModel(join(directory, DOCUMENT_NAME))).predict(),
        await predictInProcess(readDocumentJson(directory), store),
      );
    });

    it('follows a dangling --out link for export, but not for a new network', () => {
      const directory = createTempDirectory({ ...trained.inline, 't.csv': TABLE });
      fs.symlinkSync('later', join(directory, 'link'));
      assertFails(runCli(directory, ['new', 't.csv', '--target', 'y', '--out', 'link']), 2, /exists already/);
      runCliSuccessfully(directory, 'export', DOCUMENT_NAME, '--to', 'svg', '--out', 'link');
      assert.match(fs.readFileSync(join(directory, 'later'), 'utf8'), /<svg/);
    });
  });

  it('refuses to export over a table, the weights of another module, or a FIFO', () => {
    const document = {
      ...JSON.parse(trained.inline[DOCUMENT_NAME]),
      data: { file: 't.csv', targets: ['class'] },
    };
    const directory = createTempDirectory({
      [DOCUMENT_NAME]: document,
      't.csv': TABLE,
      'm.py': '# mine',
      'm.safetensors': 'mine',
    });
    execFileSync('mkfifo', [join(directory, 'pipe')]);
    const before = readDirectoryFiles(directory);
    for (const [out, message] of [
      ['t.csv', /The network needs t.csv/],
      ['m.py', /would replace m.safetensors/],
      ['pipe', /Cannot write pipe: it is not a file/],
    ])
      assertFails(runCli(directory, ['export', DOCUMENT_NAME, '--to', 'pytorch', '--out', out]), 2, message);
    assert.deepEqual(readDirectoryFiles(directory), before);
  });

  describe('a weights file', () => {
    const getWeightsFileName = (files) => JSON.parse(files[DOCUMENT_NAME]).layers[0].weights;

    it('is named in the error of every command when it is missing or corrupt', () => {
      const name = getWeightsFileName(trained.large);
      const altered = Buffer.from(trained.large[name]);
      altered[altered.length - 4] ^= 1;
      const env = createEmptyCacheEnv();
      const commands = [
        ...['check', 'train', 'evaluate', 'predict', 'trace'].map((command) => [command, DOCUMENT_NAME]),
        ['export', DOCUMENT_NAME, '--to', 'c', '--out', 'm.h'],
        ['diff', DOCUMENT_NAME, DOCUMENT_NAME],
      ];
      for (const [files, state] of [
        [{ [DOCUMENT_NAME]: trained.large[DOCUMENT_NAME] }, 'missing'],
        [{ ...trained.large, [name]: altered }, 'corrupt'],
      ]) {
        const directory = createTempDirectory(files);
        for (const args of commands)
          assertFails(
            runCli(directory, args, { env }),
            2,
            new RegExp(`layers\\[0\\].weights: .*${name}" is ${state}`),
          );
        assert.deepEqual(readDirectoryFiles(directory), files);
      }
    });

    it('of a renamed document is evicted by the next run, and restored for the old version', async () => {
      const { [DOCUMENT_NAME]: text, ...weights } = trained.large;
      const directory = createTempDirectory({ ...weights, 'renamed.mlp.json': text });
      const before = await predictInProcess(JSON.parse(text), directory);
      runCliSuccessfully(directory, 'train', 'renamed.mlp.json');
      const names = [readWeightsFileName(directory, 'renamed.mlp.json'), 'renamed.mlp.json'];
      assert.deepEqual(fs.readdirSync(directory).sort(), names);
      assert.deepEqual(await predictInProcess(JSON.parse(text), directory), before);
    });

    it('is not evicted while a copy of the document under any name refers to it', async () => {
      const name = getWeightsFileName(trained.large);
      for (const copy of [
        'b.mlp.json',
        'B.MLP.JSON',
        'net.mlp copy.json',
        'net.mlp.json.bak',
        'net.json',
        'best',
      ]) {
        const directory = createTempDirectory({
          ...trained.large,
          [DOCUMENT_NAME]: EXTERNAL_WEIGHTS_DOCUMENT,
          [copy]: trained.large[DOCUMENT_NAME],
        });
        await evictUnusedWeights(join(directory, DOCUMENT_NAME));
        assert.ok(fs.existsSync(join(directory, name)), copy);
        fs.rmSync(join(directory, copy));
        await evictUnusedWeights(join(directory, DOCUMENT_NAME));
        assert.deepEqual(fs.readdirSync(directory), [DOCUMENT_NAME]);
      }
    });
  });
});
