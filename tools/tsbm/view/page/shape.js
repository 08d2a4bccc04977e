// Turns clicks into a `shape` line.

import { element, input, pointText, write } from "./text.js";

/** @import { Lens } from "./camera.js" */
/** @import { Land } from "./land.js" */
/** @import { World } from "./link.js" */

const STEPS = 24; // That a leg is drawn in, so that it follows the ground.
const COLUMNS = 96;

/**
 * Places along the way through the points. A curve is Catmull-Rom's, as in a stroke file.
 * @type {(points: number[][], curve: boolean, closed: boolean) => number[][]}
 */
function wayThrough(points, curve, closed) {
  const count = points.length;
  const point = (/** @type {number} */ i) =>
    points[closed ? (i + count) % count : Math.min(Math.max(i, 0), count - 1)];
  const legs = closed ? count : count - 1;
  return Array.from({ length: count < 2 ? 0 : legs * STEPS + 1 }, (_, step) => {
    const leg = Math.floor(step / STEPS);
    const t = step / STEPS - leg;
    return [0, 1].map((axis) => {
      const [a, b, c, d] = [-1, 0, 1, 2].map((offset) => point(leg + offset)[axis]);
      if (!curve) return b + t * (c - b);
      return b + (t / 2) * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
    });
  });
}

export class ShapeCard {
  /** @type {number[][]} */
  #points = [];

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    element("shape").addEventListener("input", onChange);
    element("shape-copy").addEventListener("click", () => this.#copy());
    element("shape-clear").addEventListener("click", () => {
      this.#points = [];
      onChange();
    });
  }

  /** @param {number[]} place */
  add([x, y]) {
    const [lastX, lastY] = this.#points.at(-1) ?? [];
    if (x !== lastX || y !== lastY) this.#points.push([x, y]);
    this.onChange();
  }

  takeBack() {
    this.#points.pop();
    this.onChange();
  }

  /** @type {(open: boolean, world: World, land: Land, lens: Lens) => void} */
  update(open, world, land, lens) {
    const points = open ? this.#points : [];
    const curve = input("shape-curve").checked;
    const closed = input("shape-closed").checked && points.length > 2;
    const pixels = (/** @type {number[][]} */ places) =>
      places.map(([x, y]) => lens.project([x, y, land.surface(x, y)]));
    const way = pixels(wayThrough(points, curve, closed));
    const line = way.map((pixel, i) => (pixel ? `${way[i - 1] ? "L" : "M"}${pixel}` : ""));
    element("shape-line").setAttribute("d", line.join(""));
    element("shape-points").setAttribute(
      "d",
      pixels(points)
        .map((pixel) => (pixel ? `M${pixel}h0` : ""))
        .join(""),
    );

    const name =
      input("shape-name")
        .value.toLowerCase()
        .match(/[\p{L}\p{N}_]+/gu)
        ?.join("-") ?? "outline";
    const lines = [`shape ${name}${curve ? " curve=yes" : ""}${closed ? " closed=yes" : ""}`];
    for (const point of points) {
      const word = pointText(point, world.levels[0].cell);
      if (lines[lines.length - 1].length + word.length >= COLUMNS) lines.push(" ");
      lines[lines.length - 1] += ` ${word}`;
    }
    const text = points.length > 0 ? lines.join(" \\\n") : "";
    if (text !== element("shape-text").textContent) write("shape-copy", "Copy");
    write("shape-text", text);
    element("shape-copy").toggleAttribute("disabled", text === "");
    element("shape").hidden = !open;
  }

  async #copy() {
    const text = element("shape-text");
    try {
      await navigator.clipboard.writeText(`${text.textContent}\n`);
      write("shape-copy", "Copied");
    } catch {
      getSelection()?.selectAllChildren(text);
      write("shape-copy", "Press Ctrl+C");
    }
  }
}
