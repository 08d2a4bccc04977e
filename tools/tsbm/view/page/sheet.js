// A rectangle of one level's tiles: their bytes, for the pointer, and their textures.

import { makeTexture } from "./gl.js";

/** @import { Level, Plane, Tiles } from "./link.js" */
/** @typedef {[left: number, top: number, right: number, bottom: number]} Box In metres. */

export const TILE = 256;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(level: Level) => Box} */
export const boxOf = ({ x, y, cell, cols, rows }) => [
  x,
  y,
  x + (cols - 1) * cell,
  y + (rows - 1) * cell,
];

export class Sheet {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   * @param {Tiles} tiles
   */
  constructor(gl, level, tiles) {
    this.gl = gl;
    this.tiles = tiles;
    this.cell = level.cell;
    this.x = level.x + tiles.x * TILE * level.cell;
    this.y = level.y + tiles.y * TILE * level.cell;
    this.cols = Math.min(tiles.across * TILE, level.cols - tiles.x * TILE);
    this.rows = Math.min(tiles.down * TILE, level.rows - tiles.y * TILE);
    /** @type {Box} Where it gives way to a coarser sheet, which is never at the world's edge. */
    this.seams = boxOf(this);
    const ends = [
      tiles.x === 0,
      tiles.y === 0,
      (tiles.x + tiles.across) * TILE >= level.cols,
      (tiles.y + tiles.down) * TILE >= level.rows,
    ];
    ends.forEach((end, side) => {
      if (end) this.seams[side] += (side < 2 ? -TILE : TILE) * level.cell;
    });

    this.version = 0;
    this.layer = "";
    /** @type {Plane[][]} Heights, paint and the layer, each tile by tile. */
    this.planes = [[], [], []];
    /** @type {Float32Array[]} */
    this.heights = [];
    /** @type {number[][]} The lowest and highest of each tile. */
    this.ranges = [];
    this.low = 0;
    this.high = 0;

    const formats = [gl.R32F, gl.SRGB8_ALPHA8, gl.R8];
    this.textures = formats.map((format) => makeTexture(gl, format, this.cols, this.rows));
    const shrink = Math.max(this.cols, this.rows) > 5 * TILE ? 2 : 1;
    this.lightSize = [Math.ceil(this.cols / shrink), Math.ceil(this.rows / shrink)];
    this.light = makeTexture(gl, gl.RG8, this.lightSize[0], this.lightSize[1]);
    /** It changes with the heights. */
    this.stamp = "";
    /** What `light` was made for. */
    this.litFor = "";
  }

  dispose() {
    for (const texture of [...this.textures, this.light]) this.gl.deleteTexture(texture);
  }

  /**
   * @param {number} kind
   * @param {number} x A tile of the level, which need not be in this sheet.
   * @param {number} y
   */
  planeAt(kind, x, y) {
    const [col, row] = [x - this.tiles.x, y - this.tiles.y];
    const { across } = this.tiles;
    return col >= 0 && col < across ? this.planes[kind][row * across + col] : undefined;
  }

  /**
   * Uploads those that are new.
   * @param {Plane[]} planes Tile by tile.
   * @param {number} kinds How many each tile has.
   */
  fill(planes, kinds) {
    const { gl } = this;
    for (let kind = 0; kind < kinds; kind++) {
      const own = planes.filter((_, i) => i % kinds === kind);
      const fresh = [...own.keys()].filter((i) => own[i].hash !== this.planes[kind][i]?.hash);
      this.planes[kind] = own;
      gl.bindTexture(gl.TEXTURE_2D, this.textures[kind]);
      for (const tile of fresh) this.#upload(kind, tile);
      if (fresh.length > 0) gl.generateMipmap(gl.TEXTURE_2D);
    }
    this.low = Math.min(...this.ranges.map((range) => range[0]));
    this.high = Math.max(...this.ranges.map((range) => range[1]));
    this.stamp = this.planes[0].map((plane) => plane.hash).join();
  }

  /**
   * @param {number} kind
   * @param {number} tile
   */
  #upload(kind, tile) {
    const { gl } = this;
    const x = (tile % this.tiles.across) * TILE;
    const y = Math.floor(tile / this.tiles.across) * TILE;
    const [width, height] = [Math.min(TILE, this.cols - x), Math.min(TILE, this.rows - y)];
    const { bytes } = this.planes[kind][tile];
    if (kind !== 0) {
      const values = bytes.byteLength > 0 ? new Uint8Array(bytes) : new Uint8Array(width * height);
      const format = kind === 1 ? gl.RGBA : gl.RED;
      gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, width, height, format, gl.UNSIGNED_BYTE, values);
      return;
    }
    const heights = new Float32Array(bytes);
    let low = Infinity;
    let high = -Infinity;
    for (let i = 0; i < heights.length; i++) {
      if (heights[i] < low) low = heights[i];
      if (heights[i] > high) high = heights[i];
    }
    this.heights[tile] = heights;
    this.ranges[tile] = [low, high];
    gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, width, height, gl.RED, gl.FLOAT, heights);
  }

  /** @param {Box} box */
  holds([left, top, right, bottom]) {
    const { seams } = this;
    const slack = 2 * this.cell;
    return (
      left >= seams[0] - slack &&
      top >= seams[1] - slack &&
      right <= seams[2] + slack &&
      bottom <= seams[3] + slack
    );
  }

  /** @type {(col: number, row: number) => number} */
  #post(col, row) {
    const [x, y] = [Math.min(col, this.cols - 1), Math.min(row, this.rows - 1)];
    const width = Math.min(TILE, this.cols - (x - (x % TILE)));
    const tile = Math.floor(y / TILE) * this.tiles.across + Math.floor(x / TILE);
    return this.heights[tile][(y % TILE) * width + (x % TILE)];
  }

  /** @type {(x: number, y: number) => number} */
  heightAt(x, y) {
    const u = clamp((x - this.x) / this.cell, 0, this.cols - 1);
    const v = clamp((y - this.y) / this.cell, 0, this.rows - 1);
    const [col, row] = [Math.floor(u), Math.floor(v)];
    const along = (/** @type {number} */ at) =>
      this.#post(col, at) * (col + 1 - u) + this.#post(col + 1, at) * (u - col);
    return along(row) * (row + 1 - v) + along(row + 1) * (v - row);
  }
}
