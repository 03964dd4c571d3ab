import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Queue, QueueEvents, Worker } from 'bullmq';
import { loadModel } from '../../src/model/load-model';
import { createStudy } from '../../src/tuning/create-study';
import { packMessage, unpackMessage } from '../../src/tuning/queue/binary-codec';
import { createHoldoutFold } from '../../src/tuning/study-folds';
import { createArray, createTempDirectory, createTestContext, ROOT, toCsvText } from '../support/core';
import { waitUntil } from '../support/wait-until';
import {
  createProject,
  findFreePort,
  killAllProcesses,
  PENGUINS_CSV,
  SECRET,
  spawnCli,
  startServer,
} from './support';

/** The first trial is the defaults, and the second is the document, which never ends. */
const ENDLESS_SEARCH = {
  training: { epochs: 1e9, patience: 0, ensemble: 1 },
  search: { trials: 2, folds: 1 },
};
const SHORT_SEARCH = { search: { trials: 4, folds: 2, epochs: 9 }, training: { epochs: 9, ensemble: 2 } };

describe('mlp tune --queue', () => {
  let server;
  beforeEach(async () => (server = await startServer()));
  afterEach(killAllProcesses);

  const spawnSearch = (cwd, args = ['--queue', server.url], options = {}) =>
    spawnCli(['tune', 'net.mlp.json', '--json', '--out', 'out.mlp.json', ...args], { cwd, ...options });
  const startWorker = (threads = 1, options = {}) =>
    spawnCli(['worker', '--threads', String(threads)], { env: { MLP_QUEUE: server.url }, ...options });
  const findKeys = (pattern) => server.redis.keys(`mlp:*:${pattern}`);
  const findLockKeys = () => findKeys('*:lock');
  const findSearchKeys = () => findKeys('*-*-*');
  async function waitForBuildId(worker) {
    const pattern = /as mlp (\S+)\.\n/;
    await worker.waitForOutput(pattern);
    return pattern.exec(worker.stderr)[1];
  }

  async function waitForResult(cwd, run) {
    const { status, stdout, stderr } = await run.closed;
    assert.equal(status, 0, stderr);
    const { trials, best, metrics } = JSON.parse(stdout);
    return { trials, best, metrics, saved: readFileSync(join(cwd, 'out.mlp.json'), 'utf8') };
  }
  function runLocalSearch(document, files = {}) {
    const cwd = createProject(document, files);
    // MLP_QUEUE without --queue must leave the search local.
    return waitForResult(cwd, spawnSearch(cwd, [], { env: { MLP_QUEUE: server.url } }));
  }
  /** Resolves once one trial is scored and the only worker runs a job that never ends. */
  async function startEndlessSearch() {
    const cwd = createProject(ENDLESS_SEARCH);
    const [worker, search] = [startWorker(), spawnSearch(cwd)];
    await waitUntil(async () => {
      const [lock] = await findLockKeys();
      const data = lock && (await server.redis.hget(lock.replace(/:lock$/, ''), 'data'));
      return data && JSON.parse(data).config.training.epochs === ENDLESS_SEARCH.training.epochs;
    }, 'an endless job');
    return { cwd, worker, search };
  }
  function assertCleanFailure({ status, stderr }, expectedStatus, pattern) {
    assert.match(stderr, pattern);
    assert.equal(status, expectedStatus, stderr);
    assert.doesNotMatch(stderr, /^\s+at /m);
    assert.ok(!stderr.includes(SECRET), stderr);
  }

  it('matches local results for concurrent searches, with workers started before or after them', async () => {
    const [header, ...lines] = PENGUINS_CSV.trim().split('\n');
    const files = {
      'a.csv': [header, ...lines.filter((_, row) => row % 4)].join('\n'),
      'b.csv': [header, ...lines.filter((_, row) => row % 4 === 0)].join('\n'),
    };
    const documents = [
      SHORT_SEARCH,
      {
        ...SHORT_SEARCH,
        search: { trials: 3, epochs: 9 },
        data: { file: 'a.csv', validation: 'b.csv', targets: ['body_mass_g'] },
      },
      {
        ...SHORT_SEARCH,
        data: { file: 'penguins.csv', inputs: ['body_mass_g'], targets: ['species'] },
        layers: [{ units: 2, frozen: true, weights: [[1], [null]], bias: [0, 1] }, { bias: false }],
      },
    ];
    const directories = documents.map((document) => createProject(document, files));
    const firstSearch = spawnSearch(directories[0]);
    await firstSearch.waitForOutput(/Waiting for a worker/);
    const workers = [startWorker(2), startWorker()];
    await Promise.all(workers.map(waitForBuildId));
    const laterSearches = directories
      .slice(1)
      .map((cwd) => spawnSearch(cwd, ['--queue'], { env: { MLP_QUEUE: server.url } }));
    const results = await Promise.all(
      [firstSearch, ...laterSearches].map((run, index) => waitForResult(directories[index], run)),
    );
    assert.deepEqual(await findSearchKeys(), []);
    await killAllProcesses();
    for (const [index, document] of documents.entries())
      assert.deepEqual(results[index], await runLocalSearch(document, files));
  });

  it('matches the local cross-validation of an ensemble, by each split rule', async () => {
    await waitForBuildId(startWorker(2));
    for (const rule of [{ group: 'bill_depth_mm' }, { time: 'body_mass_g' }]) {
      const data = { file: 'penguins.csv', targets: ['species'], ...rule };
      const cwd = createProject({ data, training: { epochs: 3, ensemble: 2 } });
      const [local, remote] = await Promise.all(
        [[], ['--queue', server.url]].map(async (args) => {
          const run = spawnCli(['evaluate', 'net.mlp.json', '--folds', '2', '--json', ...args], { cwd });
          const { status, stdout, stderr } = await run.closed;
          assert.equal(status, 0, stderr);
          return JSON.parse(stdout);
        }),
      );
      assert.equal(local.members, 2);
      assert.deepEqual(remote, local);
    }
  });

  it('matches the local result after two workers are killed on the same job', async () => {
    const document = {
      training: { ensemble: 1 },
      search: { trials: 1, folds: 1, epochs: 5000, depth: 1, width: 64 },
    };
    const cwd = createProject(document);
    const search = spawnSearch(cwd);
    await search.waitForOutput(/Waiting/);
    const killWorkerDuringJob = async () => {
      const worker = startWorker();
      const [lock] = await waitUntil(
        async () => (await findLockKeys()).length > 0 && findLockKeys(),
        'a lock',
      );
      worker.kill('SIGKILL');
      await worker.closed;
      return lock;
    };
    const lock = await killWorkerDuringJob();
    // The first lock is deleted, and the second expires.
    assert.equal(await server.redis.del(lock), 1);
    assert.equal(await killWorkerDuringJob(), lock);
    assert.equal(await server.redis.hget(lock.replace(/:lock$/, ''), 'stc'), '1');
    startWorker();
    const expected = await runLocalSearch(document);
    assert.deepEqual(await waitForResult(cwd, search), expected);
  });

  it('requeues the job of a terminated worker, and saves the best trial on SIGINT', async () => {
    const { cwd, worker, search } = await startEndlessSearch();
    const [lock] = await findLockKeys();
    worker.kill('SIGTERM');
    assert.equal((await worker.closed).status, 0);
    assert.deepEqual([await findLockKeys(), await findKeys('active')], [[], []]);
    const [waitListKey] = await findKeys('wait');
    assert.ok((await server.redis.lrange(waitListKey, 0, -1)).includes(lock.split(':').at(-2)));

    const nextWorker = startWorker();
    await nextWorker.waitForOutput(/Joined/);
    search.kill('SIGINT');
    assert.equal((await waitForResult(cwd, search)).best.status, 'complete');
    await waitUntil(async () => (await findSearchKeys()).length === 0, 'the running job to be dropped');
    nextWorker.kill('SIGINT');
    assert.equal((await nextWorker.closed).status, 0);
  });

  it('removes its keys after --seconds', async () => {
    const run = await spawnSearch(createProject(), ['--queue', server.url, '--seconds', '0.2']).closed;
    assertCleanFailure(run, 1, /Waiting for a worker[^]*ended before any trial/);
    assert.deepEqual([await findSearchKeys(), await findKeys('wait')], [[], []]);
  });

  it('stores a large study in chunks with a TTL, without test rows or the password', async () => {
    const rows = createArray(30_000, (row) => [row + 0.5, row * 3.25, row % 7]);
    const cwd = createProject(
      { ...SHORT_SEARCH, data: { file: 't.csv', targets: ['y'], time: 'a', inputs: ['a', 'b'] } },
      { 't.csv': toCsvText([['a', 'b', 'y'], ...rows]) },
    );
    const search = spawnSearch(cwd);
    await search.waitForOutput(/Waiting/);
    await waitUntil(
      async () =>
        (await findKeys('wait')).length > 0 && (await server.redis.pttl((await findKeys('wait'))[0])) > 0,
      'jobs',
    );
    await waitUntil(
      async () =>
        (await Promise.all((await findKeys('*')).map((key) => server.redis.pttl(key)))).every(
          (ttl) => ttl > 0,
        ),
      'every key to have a lease',
    );
    search.kill('SIGKILL');
    await search.closed;

    const { size, ...chunks } = await server.redis.hgetallBuffer((await findKeys('study:*'))[0]);
    assert.ok(Object.keys(chunks).length > 1);
    const bytes = new Uint8Array(Buffer.concat(Object.values(chunks)));
    assert.equal(bytes.length, Number(size));
    const storedValues = unpackMessage(bytes.buffer).tables[0].inputs[0].values.flatMap((block) => [
      ...block,
    ]);
    assert.deepEqual(
      storedValues.filter((value) => !Number.isNaN(value)),
      rows.slice(0, 27_000).map(([a]) => a),
    );
    await server.redis.config('SET', 'rdbcompression', 'no');
    for (const key of await findKeys('*')) assert.ok(!(await server.redis.dumpBuffer(key)).includes(SECRET));

    // Simulate the expiry of the search's keys while another process renews the queue's keys.
    await server.redis.del(await findSearchKeys());
    const worker = startWorker();
    await waitUntil(
      async () =>
        (await findKeys('wait')).length +
          (await findKeys('active')).length +
          (await findSearchKeys()).length ===
        0,
      'the job ids to be removed',
    );
    assert.doesNotMatch(worker.stderr, /warning|error/);
  });

  it('enqueues a job again if its key is deleted', async () => {
    const cwd = createProject(SHORT_SEARCH);
    const search = spawnSearch(cwd);
    const [job] = await waitUntil(async () => (await findKeys('*-1')).length > 0 && findKeys('*-1'), 'a job');
    await server.redis.del(job);
    startWorker();
    assert.equal((await waitForResult(cwd, search)).trials.length, 4);
  });

  it('saves the best trial if the server dies, and the worker exits with status 1', async () => {
    const { cwd, worker, search } = await startEndlessSearch();
    server.run.kill('SIGKILL');
    for (const run of [search, worker])
      assertCleanFailure(await run.closed, 1, /Cannot continue with the queue at 127.0.0.1:\d+/);
    assert.equal(JSON.parse(search.stdout).best.status, 'complete');
    assert.ok(JSON.parse(readFileSync(join(cwd, 'out.mlp.json'), 'utf8')).fitted);
  });

  it('exits with status 1 if the study key is deleted', async () => {
    const search = spawnSearch(createProject());
    await search.waitForOutput(/Waiting/);
    await server.redis.flushall();
    assertCleanFailure(await search.closed, 1, /no longer has this search’s table/);
  });

  /** Starts a worker, and passes `callback` functions that store studies and submit jobs without a search. */
  async function runWithWorker(callback) {
    const worker = startWorker();
    const name = await waitForBuildId(worker);
    const options = { prefix: 'mlp', connection: { ...server.redis.options, maxRetriesPerRequest: null } };
    const [queue, events] = [
      new Queue(name, options),
      new QueueEvents(name, { ...options, lastEventId: '0' }),
    ];
    async function submitJob(searchId, data = { config: { training: { epochs: 1 } }, fold: 0 }) {
      const jobId = randomUUID();
      const settled = Promise.race(['completed', 'failed'].map((event) => once(events, `${event}:${jobId}`)));
      await queue.add(searchId, data, { jobId });
      const [{ returnvalue, failedReason }] = await settled;
      return failedReason ?? returnvalue;
    }
    async function storeStudy(fields) {
      const searchId = randomUUID();
      await server.redis.hset(`mlp:${name}:study:${searchId}`, fields);
      return searchId;
    }
    const context = createTestContext(createProject());
    const model = await loadModel(
      { version: 1, data: { file: 'penguins.csv', targets: ['species'] } },
      context,
      { weights: 'reset' },
    );
    const bytes = packMessage(createStudy(model, [createHoldoutFold(model)], context.diagnostics));
    try {
      await callback({ submitJob, storeStudy, penguinsStudy: { size: bytes.length, 0: bytes } });
    } finally {
      await Promise.all([queue.close(), events.close()]);
    }
  }

  it('rejects invalid jobs and studies, and keeps the worker running', () =>
    runWithWorker(async ({ submitJob, storeStudy, penguinsStudy }) => {
      const searchId = await storeStudy(penguinsStudy);
      assert.match(await submitJob('../x'), /job name is invalid/);
      assert.match(await submitJob(searchId, 'text'), /job is invalid/);
      assert.match(await submitJob(searchId, { config: {}, fold: 1 }), /fold 2.* 1 fold/);
      const submitLayer = (layer) => submitJob(searchId, { config: { layers: [layer, {}] }, fold: 0 });
      assert.match(await submitLayer({ weights: 'w.safetensors' }), /layers\.0\.weights:/);
      assert.equal((await submitLayer({ units: 1e9 })).code, 'limit-exceeded');
      assert.match(await submitJob(await storeStudy({ size: 5, 0: 'hello' })), /corrupt/);
      assert.match(await submitJob(await storeStudy({ size: 6, 0: 'hello' })), /incomplete/);
      assert.match(await submitJob(await storeStudy({ size: 2 ** 40 })), /1,048,576 MB/);
      assert.ok((await submitJob(searchId)).error > 0);
    }));

  it('fetches a study once, and caches the three most recently used', () =>
    runWithWorker(async ({ submitJob, storeStudy, penguinsStudy }) => {
      const searchIds = await Promise.all(createArray(4, () => storeStudy(penguinsStudy)));
      for (const index of [0, 1, 2, 0, 3]) assert.ok((await submitJob(searchIds[index])).error > 0);
      for (const key of await findKeys('study:*')) await server.redis.hdel(key, '0');
      for (const index of [0, 2, 3]) assert.ok((await submitJob(searchIds[index])).error > 0);
      assert.match(await submitJob(searchIds[1]), /incomplete/);
    }));

  it('exits with status 1 on an invalid job result', async () => {
    const cwd = createProject(SHORT_SEARCH);
    const search = spawnSearch(cwd);
    const [study] = await waitUntil(
      async () => (await findKeys('study:*')).length > 0 && findKeys('study:*'),
      'the study',
    );
    const connection = { ...server.redis.options, maxRetriesPerRequest: null };
    const worker = new Worker(study.split(':')[1], async () => ({ error: 'none' }), {
      prefix: 'mlp',
      connection,
    });
    await search.closed.finally(() => worker.close());
    assertCleanFailure(search, 1, /job result is invalid/);
    assert.ok(!existsSync(join(cwd, 'out.mlp.json')));
  });

  it('runs from the npm package, and ignores workers of another build', async () => {
    const extractDirectory = createTempDirectory();
    const source = createTempDirectory();
    for (const name of ['dist', '.npmignore'])
      cpSync(join(ROOT, name), join(source, name), { recursive: true });
    // Omit the scripts, which would rebuild dist/.
    const manifest = { ...JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')), scripts: {} };
    writeFileSync(join(source, 'package.json'), JSON.stringify(manifest));
    const archive = execFileSync('npm', ['pack', '--silent'], { cwd: source, encoding: 'utf8' }).trim();
    execFileSync('tar', ['-xzf', join(source, archive), '-C', extractDirectory]);
    const [cli, bundle] = ['cli.js', 'queue.js'].map((name) => join(extractDirectory, 'package/dist', name));

    const worker = startWorker();
    const build = await waitForBuildId(worker);
    writeFileSync(bundle, readFileSync(bundle, 'utf8').replaceAll(build.split('+')[1], 'another'));
    const cwd = createProject(SHORT_SEARCH);
    const search = spawnSearch(cwd, undefined, { cli });
    await search.waitForOutput(/this search needs mlp \S+\+another/);
    assert.ok(search.stderr.includes(`mlp ${build},`));
    startWorker(1, { cli });
    assert.equal((await waitForResult(cwd, search)).trials.length, 4);
    assert.doesNotMatch(worker.stderr, /Joined/);
  });

  it('reports an unusable queue without printing the password', async () => {
    const address = `127.0.0.1:${server.port}`;
    const cwd = createProject();
    const suspendedServer = await startServer();
    suspendedServer.run.kill('SIGSTOP');
    const timedOutWorker = spawnCli(['worker', '--queue', suspendedServer.url]);
    const createTuneArgs = (url) => ['tune', 'net.mlp.json', '--queue', url];
    for (const [args, status, pattern] of [
      [
        createTuneArgs(`redis://:${SECRET}@127.0.0.1:${await findFreePort()}`),
        1,
        /Cannot reach the queue at 127.0.0.1:\d+: .*refused/,
      ],
      [createTuneArgs(`redis://:${SECRET}@${address}`), 2, /password is wrong/],
      [['worker', '--queue', `redis://${address}`], 2, /password is wrong or missing/],
      [createTuneArgs(`${server.url}/99`), 2, /no database 99/],
      [createTuneArgs(`http://:${SECRET}@${address}`), 2, /must be redis:/],
      [createTuneArgs(''), 2, /must be redis:/],
      [['worker'], 2, /MLP_QUEUE/],
      [['worker', `--qeue=${server.url}`], 2, /unknown option/],
      [['tune', server.url], 2, /\*\*\*@127/],
    ])
      assertCleanFailure(await spawnCli(args, { cwd, env: { DEBUG: '*' } }).closed, status, pattern);

    await server.redis.config('SET', 'maxmemory', '1');
    assertCleanFailure(await spawnSearch(cwd).closed, 1, /OOM/);
    assertCleanFailure(await timedOutWorker.closed, 1, /Cannot reach .* has not responded/);
  });
});
