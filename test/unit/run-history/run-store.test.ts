import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { createHistory } from '../../../src/run-history/history-index';
import { RunStore } from '../../../src/run-history/run-store';
import { createArray } from '../../support/core';
import { getStoreDirectory, useTemporaryCache } from './temporary-cache';

const HISTORIES = [createHistory(), createHistory()];

describe('RunStore', () => {
  useTemporaryCache();
  const quotas = {
    perDocument: { maxRunCount: 3, maxBytes: 100 },
    total: { maxRunCount: 5, maxBytes: 150 },
  };
  const addEntry = (store, bytes) => store.addEntry(new Map([['file', new Uint8Array(bytes)]]));
  const getEntrySizes = async (store) => (await store.listEntries()).map(({ bytes }) => bytes);

  it('evicts a document’s oldest runs over its count and byte quotas', async () => {
    const store = new RunStore(HISTORIES[0], quotas);
    for (const bytes of [1, 2, 3, 4]) await addEntry(store, bytes);
    assert.deepEqual(await getEntrySizes(store), [4, 3, 2]);
    await addEntry(store, 95);
    assert.deepEqual(await getEntrySizes(store), [95, 4]);
    assert.equal(readdirSync(getStoreDirectory()).length, 2);
  });

  it('evicts the oldest runs of any document over the total quota', async () => {
    const [a, b] = HISTORIES.map((history) => new RunStore(history, quotas));
    await addEntry(a, 60);
    for (const bytes of [10, 20]) await addEntry(b, bytes);
    await addEntry(a, 30);
    await addEntry(b, 40);
    assert.deepEqual([await getEntrySizes(a), await getEntrySizes(b)], [[30], [40, 20, 10]]);
  });

  it('orders runs of different documents that have the same timestamp', async () => {
    const [a, b] = HISTORIES.map((history) => new RunStore(history, quotas));
    const { now } = Date;
    Date.now = () => 1000;
    try {
      await addEntry(a, 90);
      await addEntry(b, 80);
    } finally {
      Date.now = now;
    }
    assert.deepEqual([await getEntrySizes(a), await getEntrySizes(b)], [[], [80]]);
  });

  it('keeps every entry of concurrent writers', async () => {
    const stores = createArray(2, () => new RunStore(HISTORIES[0]));
    await Promise.all(createArray(20, (index) => addEntry(stores[index % 2], index + 1)));
    const entries = await stores[0].listEntries();
    assert.equal(entries.length, 20);
    for (const { id, bytes } of entries)
      assert.equal((await stores[1].readEntryFile(id, 'file')).length, bytes);
    await Promise.all(createArray(6, () => addEntry(new RunStore(HISTORIES[0], quotas), 30)));
    assert.deepEqual(await getEntrySizes(stores[0]), [30, 30, 30]);
  });

  it('deletes a run only for its own document', async () => {
    const [a, b] = HISTORIES.map((history) => new RunStore(history));
    for (const bytes of [1, 2]) await addEntry(a, bytes);
    const [{ id }] = await a.listEntries();
    await b.deleteEntry(id);
    assert.deepEqual(await getEntrySizes(a), [2, 1]);
    await a.deleteEntry(id);
    assert.deepEqual(await getEntrySizes(a), [1]);
  });
});
