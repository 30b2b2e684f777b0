// What `src/analysis/report/data.rs` writes into the page. An asset is an index into `paths` and `bytes`.

/**
 * @typedef {object} Data
 * @property {string} project
 * @property {string[]} paths
 * @property {number[]} bytes
 * @property {Package[]} packages
 * @property {number[]} unused
 * @property {[asset: number, reason: string][]} unsure
 * @property {number[]} unshipped The last step to each file that is used, and is in no package.
 * @property {Step[]} steps
 * @property {{file: string, line: number, severity: string, code: string, message: string}[]} problems
 */

/**
 * @typedef {object} Package
 * @property {string} name
 * @property {string[]} requires
 * @property {boolean} released
 * @property {number[]} files
 * @property {number[]} causes The last step to each file that its roots bring into it, or into a shared package.
 */

/**
 * A link of a chain. That of a root has only its asset; `file` is empty if the reference is in the asset before.
 * @typedef {[asset: number, edge: [before: number, kind: string, line: number, file: string, variant: string] | null]} Step
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** The steps from a root to the given one. @param {number} last */
export function chainTo(last) {
  const chain = [data.steps[last]];
  for (let edge = chain[0][1]; edge; edge = chain[chain.length - 1][1]) chain.push(data.steps[edge[0]]);
  return chain.reverse();
}
