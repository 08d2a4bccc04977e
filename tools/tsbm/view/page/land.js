// The terrain as the page holds it: one sheet of the whole world, and in a large world a few finer
// ones, nested around the place that the camera looks at. That bounds the page's memory.

import { getPlanes, unlessLost } from "./link.js";
import { boxOf, clamp, Sheet, TILE } from "./sheet.js";

/** @import { Tiles, World } from "./link.js" */
/** @import { Lens, Vector } from "./camera.js" */

const FINE_TILES = 4; // Across a fine sheet.
const FINE_SHEETS = 4;
const STALE_MS = 300; // How long a fine sheet of the last save may stand in for this one's.

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class Land {
  /** @type {Map<number, Sheet>} By level. Some may be out of date. */
  #sheets = new Map();
  /** @type {World?} The latest, whose tiles may be yet to come. */
  #latest = null;
  #focus = { x: 0, y: 0, pixel: Infinity };
  #fetching = false;
  #again = false;
  #sharesToMetres = 1;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {() => void} onChange
   */
  constructor(gl, onChange) {
    this.gl = gl;
    this.onChange = onChange;
    /** @type {World?} The one that `shown` belongs to. */
    this.world = null;
    /** @type {Sheet[]} From the finest to the whole. */
    this.shown = [];
    this.layer = "";
    this.exaggeration = 1;
    this.flooded = true;
  }

  get base() {
    return this.shown[this.shown.length - 1];
  }

  /** The world's extent. Like all that follows, it is only for when there is a world. */
  get box() {
    return boxOf(/** @type {World} */ (this.world).levels[0]);
  }

  get size() {
    const [left, top, right, bottom] = this.box;
    return Math.max(right - left, bottom - top, this.base.cell);
  }

  /** From a height to the z that it is drawn at. */
  get zScale() {
    return this.exaggeration * (this.world?.real ? 1 : this.#sharesToMetres);
  }

  /** Its z. */
  get sea() {
    const sea = this.flooded ? this.world?.sea : null;
    return typeof sea === "number" ? sea * this.zScale : null;
  }

  /** The z of the lowest and the highest thing that is drawn. */
  get range() {
    const ends = this.shown.flatMap((sheet) => [sheet.low, sheet.high]);
    const zs = ends.map((height) => Math.max(height * this.zScale, this.sea ?? -Infinity));
    return [Math.min(...zs), Math.max(...zs)];
  }

  /** Whether all that the view calls for has come. */
  get complete() {
    return this.#wanted().every((tiles) => this.#has(tiles));
  }

  /** @type {(x: number, y: number) => Sheet} */
  sheetAt(x, y) {
    return this.shown.find((sheet) => sheet.holds([x, y, x, y])) ?? this.base;
  }

  /** @type {(x: number, y: number) => number} The z of the ground, or of the sea over it. */
  surface(x, y) {
    return Math.max(this.sheetAt(x, y).heightAt(x, y) * this.zScale, this.sea ?? -Infinity);
  }

  /**
   * Where a ray first meets the surface, if that is within the world.
   * @param {Vector} from
   * @param {Vector} direction Of length 1.
   * @returns {Vector?}
   */
  pick(from, direction) {
    const [left, top, right, bottom] = this.box;
    const [low, high] = this.range;
    const slack = this.base.cell;
    let [near, far] = [0, Infinity];
    [
      [left, right],
      [top, bottom],
      [low - slack, high + slack],
    ].forEach((ends, axis) => {
      const times = ends.map((end) => (end - from[axis]) / (direction[axis] || 1e-12));
      near = Math.max(near, Math.min(...times));
      far = Math.min(far, Math.max(...times));
    });
    const at = (/** @type {number} */ t) => from.map((start, axis) => start + t * direction[axis]);
    const isUnder = (/** @type {number[]} */ [x, y, z]) => z <= this.surface(x, y);
    if (near > far || isUnder(at(near))) return null;
    const entry = near;
    let after = near;
    while (!isUnder(at(after))) {
      if (after >= far) return null;
      near = after;
      after = Math.min(
        far,
        after + Math.max(this.shown[0].cell / 2, Math.min(after, far - entry) / 500),
      );
    }
    for (let i = 0; i < 24; i++) {
      const middle = (near + after) / 2;
      if (isUnder(at(middle))) after = middle;
      else near = middle;
    }
    return at(after);
  }

  /** @param {World} world The server has new tiles of it. */
  follow(world) {
    this.#latest = world;
    this.#fetchAll();
  }

  /** @param {string} layer */
  showLayer(layer) {
    this.layer = layer;
    this.#fetchAll();
  }

  /**
   * Detail goes to the middle of the ground in view, where the nearest counts most.
   * @param {Lens} lens
   */
  lookThrough(lens) {
    if (this.#latest?.whole === 0) return;
    const sum = { x: 0, y: 0, pixel: 0, weight: 0 };
    for (let i = 0; i < 12; i++) {
      const pixel = [
        ((i % 3) + 1) * (lens.width / 4),
        (Math.floor(i / 3) + 0.5) * (lens.height / 4),
      ];
      const hit = this.pick(lens.eye, lens.ray(pixel[0], pixel[1]));
      if (!hit) continue;
      const away = Math.hypot(...hit.map((at, axis) => at - lens.eye[axis]));
      const weight = away ** -2;
      sum.x += weight * hit[0];
      sum.y += weight * hit[1];
      sum.pixel += (weight * away) / lens.focal;
      sum.weight += weight;
    }
    const before = this.#wanted();
    const { x, y, pixel, weight } =
      sum.weight > 0 ? sum : { ...lens.pose, pixel: lens.pixel, weight: 1 };
    this.#focus = { x: x / weight, y: y / weight, pixel: pixel / weight };
    if (same(before, this.#wanted())) return;
    this.#hide((sheet) => !this.#needs(sheet.tiles.level));
    this.#fetchAll();
  }

  /** @returns {Tiles[]} The whole world, and then from the finest. */
  #wanted() {
    const world = this.#latest;
    if (!world) return [];
    const around = (/** @type {number} */ level, /** @type {number} */ most) => {
      const { x, y, cell, cols, rows } = world.levels[level];
      const span = (/** @type {number} */ metres, /** @type {number} */ posts) => {
        const all = Math.ceil(posts / TILE);
        const count = Math.min(most, all);
        return [clamp(Math.round(metres / cell / TILE - count / 2), 0, all - count), count];
      };
      const [across, down] = [span(this.#focus.x - x, cols), span(this.#focus.y - y, rows)];
      return { level, x: across[0], y: down[0], across: across[1], down: down[1] };
    };
    const wanted = [around(world.level, Infinity)];
    if (world.level !== world.whole) return wanted;
    // A cell of the finest is about a pixel.
    const finest = Math.max(0, Math.round(Math.log2(this.#focus.pixel / world.levels[0].cell)));
    for (let level = finest; level < Math.min(world.whole, finest + FINE_SHEETS); level++) {
      wanted.push(around(level, FINE_TILES));
    }
    return wanted;
  }

  /** @param {number} level */
  #needs(level) {
    return this.#wanted().some((tiles) => tiles.level === level);
  }

  /** @param {Tiles} tiles */
  #has(tiles) {
    const sheet = this.#sheets.get(tiles.level);
    if (!sheet || !this.shown.includes(sheet) || !same(sheet.tiles, tiles)) return false;
    return sheet.version === this.#latest?.version && sheet.layer === this.layer;
  }

  /** One request at a time. When the server is not ready, its next delivery starts this again. */
  async #fetchAll() {
    this.#again = true;
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#again && this.#latest) {
      this.#again = false;
      const tiles = this.#wanted().find((each) => !this.#has(each));
      if (tiles && (await this.#fetch(this.#latest, tiles).catch(unlessLost))) this.#again = true;
    }
    this.#fetching = false;
  }

  /**
   * @param {World} world
   * @param {Tiles} tiles
   */
  async #fetch(world, tiles) {
    const { layer } = this;
    const kinds = layer ? 3 : 2;
    const held = Array.from({ length: tiles.across * tiles.down * kinds }, (_, i) => {
      const tile = Math.floor(i / kinds);
      const [x, y] = [tiles.x + (tile % tiles.across), tiles.y + Math.floor(tile / tiles.across)];
      return this.#sheets.get(tiles.level)?.planeAt(i % kinds, x, y);
    });
    const planes = await getPlanes(world.version, tiles, layer, held);
    if (!planes) return false;

    const reshaped = !same(world.levels, this.world?.levels);
    for (const [level, sheet] of this.#sheets) {
      const moved = level === tiles.level && !same(sheet.tiles, tiles);
      const passed =
        world.level === world.whole &&
        level < world.whole &&
        level !== tiles.level &&
        !this.#needs(level);
      if (!reshaped && !moved && !passed) continue;
      sheet.dispose();
      this.#sheets.delete(level);
    }
    const sheet =
      this.#sheets.get(tiles.level) ?? new Sheet(this.gl, world.levels[tiles.level], tiles);
    this.#sheets.set(tiles.level, sheet);
    sheet.fill(planes, kinds);
    sheet.version = world.version;
    sheet.layer = layer;

    if (world.version !== this.world?.version)
      setTimeout(() => this.#hide((old) => old.version !== this.world?.version), STALE_MS);
    const rescale = reshaped || this.world?.real;
    this.world = world;
    const standsIn = (/** @type {Sheet} */ old) =>
      world.level === world.whole && old.tiles.level < world.whole && this.shown.includes(old);
    this.shown = [...this.#sheets.values()]
      .filter((each) => each.version === world.version || standsIn(each))
      .sort((a, b) => a.cell - b.cell);
    // Heights with no unit get a scale that suits their first sight, and keep it through saves.
    if (rescale) this.#sharesToMetres = (0.12 * this.size) / Math.max(sheet.high - sheet.low, 0.05);
    this.onChange();
    return true;
  }

  /** @param {(sheet: Sheet) => boolean} unfit It is asked only of fine sheets. */
  #hide(unfit) {
    const rest = this.shown.filter((sheet) => sheet === this.base || !unfit(sheet));
    if (rest.length === this.shown.length) return;
    this.shown = rest;
    this.onChange();
  }
}
