// Turns clicks into a `shape` line.

import { plus } from "./camera.js";
import { element, input, pointText, write } from "./text.js";

/** @import { Lens } from "./camera.js" */
/** @import { Land } from "./land.js" */
/** @import { World } from "./link.js" */

const STEPS = 24; // That a leg is drawn in, so that it follows the ground.
const COLUMNS = 96;

/** @type {(a: number[], b: number[], times: number) => number[]} */
const toward = (a, b, times) => a.map((at, axis) => at + times * (b[axis] - at));

/**
 * A curve's control point on the way from `at` to `next`, as tsbm-arithmetic(5) has it.
 * @type {(before: number[], at: number[], next: number[]) => number[]}
 */
function handle(before, at, next) {
  const [back, on] = [before, next].map(([x, y]) => Math.hypot(x - at[0], y - at[1]) || 1e-9);
  const mean = at.map((here, axis) => (here - before[axis]) / back + (next[axis] - here) / on);
  const reach = Math.sqrt(on * Math.min(back, on)) / 3 / (Math.hypot(...mean) || 1);
  return plus(at, mean, reach);
}

/** @type {(points: number[][], curve: boolean, closed: boolean) => number[][]} */
function wayThrough(points, curve, closed) {
  const knots = closed ? [...points.slice(-1), ...points, ...points.slice(0, 2)] : points;
  const way = [];
  for (let i = Number(closed); i + 1 + Number(closed) < knots.length; i++) {
    const [before, from, to, after] = [-1, 0, 1, 2].map((offset) => knots[i + offset]);
    const first = curve && before ? handle(before, from, to) : null;
    const second = curve && after ? handle(after, to, from) : null;
    const controls = [
      from,
      first ?? toward(from, second ?? to, 0.5),
      second ?? toward(to, first ?? from, 0.5),
      to,
    ];
    for (let step = 0; step <= STEPS; step++) {
      let row = controls;
      while (row.length > 1) row = row.slice(1).map((at, j) => toward(row[j], at, step / STEPS));
      way.push(row[0]);
    }
  }
  return way;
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
