// Fuzzing: mutates bytes and JSON values at random, and checks the errors that readers throw for them.

import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { RunError } from '../../src/util/errors';

/** `FUZZ_SEED` sets the fast-check seed, and `FUZZ_RUN_FACTOR` multiplies `runCount`. */
export const getFuzzParameters = (runCount) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: runCount * Number(process.env.FUZZ_RUN_FACTOR ?? 1),
});

const indexArbitrary = fc.noBias(fc.nat());
const createChoiceArbitrary = (...values) => fc.noBias(fc.constantFrom(...values));
const createMutationListArbitrary = (mutation) => fc.array(mutation, { minLength: 1, maxLength: 3 });

const HUGE_VARINT = [0xfe, 0xff, 0xff, 0xff, 0x07];
const SNIPPETS = [...'\0\n\r",;\t[]{}:-.e09<>/\\ é', '1e999', '999999999', 'null', '\uFEFF'];
const fragmentArbitrary = fc.oneof(
  fc.noBias(fc.uint8Array({ minLength: 1, maxLength: 2 })),
  createChoiceArbitrary(Buffer.from(HUGE_VARINT), ...SNIPPETS.map((text) => Buffer.from(text))),
);
const BYTE_MUTATIONS = {
  overwrite: (bytes, offset, fragment) => [
    bytes.subarray(0, offset),
    fragment,
    bytes.subarray(offset + fragment.length),
  ],
  insert: (bytes, offset, fragment) => [bytes.subarray(0, offset), fragment, bytes.subarray(offset)],
  remove: (bytes, offset, fragment) => [bytes.subarray(0, offset), bytes.subarray(offset + fragment.length)],
  truncate: (bytes, offset) => [bytes.subarray(0, offset)],
};

/** Generates functions that mutate bytes. Most keep the length, so a binary format's offsets stay valid. */
export const byteMutatorArbitrary = createMutationListArbitrary(
  fc.tuple(
    createChoiceArbitrary('overwrite', 'overwrite', 'overwrite', ...Object.keys(BYTE_MUTATIONS)),
    indexArbitrary,
    fragmentArbitrary,
  ),
).map((mutations) =>
  Object.assign(
    (original) =>
      mutations.reduce(
        (bytes, [mutationName, offset, fragment]) =>
          Buffer.concat(BYTE_MUTATIONS[mutationName](bytes, offset % (bytes.length + 1), fragment)),
        Buffer.from(original),
      ),
    { toString: () => fc.stringify(mutations) },
  ),
);

const EDGE_CASE_NUMBERS = [0, 1, 2, 3, 7, -1, 0.5, 1e-300, 2 ** 31, 2 ** 53 - 1, 1e39, 1e308, -1e308];
const EDGE_CASE_VALUES = [null, true, false, '', ' ', 'x', '__proto__', 'constructor', '\0', [], [[]], {}];

/** Lists each `[parent, key]` in `value`. Long arrays give only their ends, so they do not dominate. */
function listJsonLocations(value) {
  if (typeof value !== 'object' || value === null) return [];
  const keys = Object.keys(value).filter(
    (_, index, allKeys) => !Array.isArray(value) || index < 3 || index === allKeys.length - 1,
  );
  return keys.flatMap((key) => [[value, key], ...listJsonLocations(value[key])]);
}

const selectByIndex = (items, index) => items[index % items.length];
const VALUE_MUTATIONS = {
  remove: (parent, key) =>
    Array.isArray(parent) ? parent.splice(key, 1) : Reflect.deleteProperty(parent, key),
  repeat: (parent, key) => Array.isArray(parent) && parent.push(structuredClone(parent[key])),
  replace: (parent, key, index) =>
    (parent[key] = structuredClone(selectByIndex([...EDGE_CASE_NUMBERS, ...EDGE_CASE_VALUES], index))),
  /** Substitutes a value of the same type, which passes schema validation. */
  substitute(parent, key, index, locations) {
    const sameTypeValues = [
      ...EDGE_CASE_NUMBERS,
      ...locations.map(([container, name]) => container[name]),
    ].filter((value) => typeof value === typeof parent[key]);
    parent[key] = structuredClone(
      typeof parent[key] === 'number'
        ? selectByIndex(EDGE_CASE_NUMBERS, index)
        : selectByIndex(sameTypeValues, index),
    );
  },
};

/** Generates functions that return a mutated copy of a JSON value. */
export const jsonMutatorArbitrary = createMutationListArbitrary(
  fc.tuple(
    createChoiceArbitrary('substitute', 'substitute', ...Object.keys(VALUE_MUTATIONS)),
    indexArbitrary,
    indexArbitrary,
  ),
).map((mutations) =>
  Object.assign(
    (original) => {
      const value = JSON.parse(JSON.stringify(original));
      for (const [mutationName, locationIndex, index] of mutations) {
        const locations = listJsonLocations(value);
        if (locations.length > 0)
          VALUE_MUTATIONS[mutationName](...selectByIndex(locations, locationIndex), index, locations);
      }
      return value;
    },
    { toString: () => fc.stringify(mutations) },
  ),
);

/** Matches the messages of JavaScript runtime errors, which a reader must not expose. */
const INTERNAL_ERROR_PATTERN =
  /Cannot read prop|is not (?:a function|iterable)|call stack|(?:array|string) length|DataView|\[object |undefined/i;

/**
 * Returns the result of `callback`, or undefined if it throws a `RunError`, or an `InputError` that has a
 * document location or matches `filePattern`. Any other error fails the test.
 */
export async function runAllowingUserError(callback, filePattern) {
  try {
    return await callback();
  } catch (error) {
    // Compared by name, because tsx gives lazily imported readers a separate copy of the error classes.
    const errorName = error instanceof RunError ? 'RunError' : error.constructor.name;
    assert.ok(errorName === 'InputError' || errorName === 'RunError', error.stack);
    assert.doesNotMatch(error.message, INTERNAL_ERROR_PATTERN);
    const hasLocation =
      errorName === 'RunError' ||
      (error.path ?? error.offset) !== undefined ||
      filePattern.test(error.message);
    assert.ok(hasLocation, `No file or location: ${error.message}`);
  }
}
