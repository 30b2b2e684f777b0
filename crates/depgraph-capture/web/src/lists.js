// A list of numbers for each key, in two flat arrays.

/** @typedef {(key: number) => Int32Array} Lists */

/**
 * @param {number} keys
 * @param {(add: (key: number, value: number) => void) => void} fill Called twice: to count, and to store.
 * @returns {Lists}
 */
export function makeLists(keys, fill) {
  const starts = new Int32Array(keys + 1);
  fill((key) => starts[key + 1]++);
  for (let key = 0; key < keys; key++) starts[key + 1] += starts[key];
  const values = new Int32Array(starts[keys]);
  const next = starts.slice();
  fill((key, value) => (values[next[key]++] = value));
  return (key) => values.subarray(starts[key], starts[key + 1]);
}
