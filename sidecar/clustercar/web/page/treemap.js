// The squarified layout of Bruls, Huizing and van Wijk.

/** A box `{x, y, width, height}` for each of `sizes`, which are positive and best sorted. */
export function treemap(sizes, width, height) {
  const scale = (width * height) / sum(sizes);
  const waiting = sizes.map((size) => size * scale);
  const free = { x: 0, y: 0, width, height };
  const boxes = [];
  while (waiting.length) {
    const side = Math.min(free.width, free.height);
    const row = [waiting.shift()];
    while (waiting.length && worst([...row, waiting[0]], side) <= worst(row, side)) {
      row.push(waiting.shift());
    }
    const [along, length, across, depth] =
      free.width < free.height ? ["x", "width", "y", "height"] : ["y", "height", "x", "width"];
    const thickness = sum(row) / side;
    let offset = free[along];
    for (const area of row) {
      boxes.push({ [along]: offset, [length]: area / thickness, [across]: free[across], [depth]: thickness });
      offset += area / thickness;
    }
    free[across] += thickness;
    free[depth] -= thickness;
  }
  return boxes;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The least square aspect ratio in a row of areas laid along `side`. */
function worst(row, side) {
  const square = (sum(row) / side) ** 2;
  return Math.max(square / Math.min(...row), Math.max(...row) / square);
}
