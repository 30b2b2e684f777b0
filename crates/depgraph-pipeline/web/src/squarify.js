// The squarified layout of Bruls, Huizing and van Wijk.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/**
 * Cuts a box into one for each size, in proportion, and near to squares.
 * @param {number[]} sizes Above zero. The boxes are squarest if the largest come first.
 * @param {Box} box
 */
export function squarify(sizes, { x, y, width, height }) {
  const scale = (width * height) / sizes.reduce((sum, amount) => sum + amount, 0);
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < sizes.length) {
    const isColumn = width >= height;
    const side = isColumn ? height : width;
    const areas = nextStrip(sizes, boxes.length, scale, side);
    const thickness = areas.reduce((sum, area) => sum + area) / side;
    let along = 0;
    for (const length of areas.map((area) => area / thickness)) {
      boxes.push(
        isColumn
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

/** A strip grows while that makes its worst box squarer. @type {(sizes: number[], start: number, scale: number, side: number) => number[]} */
function nextStrip(sizes, start, scale, side) {
  const areas = [];
  for (let index = start, sum = 0, worst = Infinity; index < sizes.length; index++) {
    const area = sizes[index] * scale;
    sum += area;
    const square = (sum / side) ** 2;
    const ratio = Math.max((sizes[start] * scale) / square, square / area, area / square);
    if (ratio > worst) break;
    worst = ratio;
    areas.push(area);
  }
  return areas;
}
