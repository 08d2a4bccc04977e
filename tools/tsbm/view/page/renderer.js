// Draws the land. Shaders get places relative to the camera's target, so that their floats are
// precise wherever the world lies.

import { dot, plus } from "./camera.js";
import { drawsInSoftware, Program } from "./gl.js";
import { clamp } from "./sheet.js";

/** @import { Lens } from "./camera.js" */
/** @import { Land } from "./land.js" */
/** @import { Box, Sheet } from "./sheet.js" */
/**
 * @typedef {object} Overlays
 * @property {number} contours Their interval, in heights, or 0.
 * @property {number} grid Its spacing, or 0.
 * @property {boolean} slope
 * @property {number} sun Where it stands, in radians clockwise from north.
 */

const QUADS = 32; // Across a patch, as ground.vert.glsl has it.
const QUAD_PIXELS = 6; // The most that one is across.
const SUN_HEIGHT = 0.47; // Radians.

/** The triangles of a patch and of the skirt around it. A vertex's number says where it is. */
function patchIndexes() {
  const side = QUADS + 3;
  const indexes = [];
  for (let row = 0; row < side - 1; row++) {
    for (let at = row * side; at < (row + 1) * side - 1; at++) {
      indexes.push(at, at + side, at + side + 1, at, at + side + 1, at + 1);
    }
  }
  return new Uint16Array(indexes);
}

/**
 * Splits the world into squares that look about as large as each other, and lists those in view,
 * from the nearest.
 * @param {Land} land
 * @param {Lens} lens
 * @param {number} floor The lowest z that is drawn.
 * @param {number} quadPixels
 */
function choosePatches(land, lens, floor, quadPixels) {
  const [left, top, right, bottom] = land.box;
  const zs = [floor, land.range[1]];
  const { distance } = lens.pose;
  const [x, y, z] = plus(lens.target, lens.forward, -distance);
  const altitude = clamp(z - land.surface(x, y), 0, distance);
  // A patch is split while it is nearer than this many of its sides.
  const nearness = Math.max(3, distance / lens.pixel / (QUADS * quadPixels));
  const planes = [1, -1].flatMap((sign) => [
    plus(lens.forward, lens.right, (sign * 2 * lens.focal) / lens.width),
    plus(lens.forward, lens.up, (sign * 2 * lens.focal) / lens.height),
  ]);
  /** @type {{box: Box, side: number, away: number, sheets: Sheet[]}[]} */
  const patches = [];

  /** @type {(x0: number, y0: number, side: number) => void} */
  const visit = (x0, y0, side) => {
    if (x0 >= right || y0 >= bottom) return;
    /** @type {Box} */
    const box = [x0, y0, Math.min(x0 + side, right), Math.min(y0 + side, bottom)];
    const isBeyond = (/** @type {number[]} */ plane) => {
      const corner = [
        box[plane[0] > 0 ? 2 : 0],
        box[plane[1] > 0 ? 3 : 1],
        zs[plane[2] > 0 ? 1 : 0],
      ];
      return dot(plus(corner, lens.eye, -1), plane) < 0;
    };
    if (planes.some(isBeyond)) return;
    const away = Math.hypot(x - clamp(x, x0, x0 + side), y - clamp(y, y0, y0 + side), altitude);
    if (away < nearness * side && side > 1.01 * QUADS * land.shown[0].cell) {
      for (let i = 0; i < 4; i++)
        visit(x0 + ((i & 1) * side) / 2, y0 + ((i >> 1) * side) / 2, side / 2);
    } else {
      patches.push({ box, side, away, sheets: land.shown.filter((sheet) => sheet.holds(box)) });
    }
  };
  const least = QUADS * land.base.cell;
  visit(left, top, least * 2 ** Math.max(0, Math.ceil(Math.log2(land.size / least))));
  patches.sort((a, b) => a.away - b.away);
  return { patches, detail: [x - lens.target[0], y - lens.target[1], altitude, nearness] };
}

export class Renderer {
  /** @param {WebGL2RenderingContext} gl */
  static async load(gl) {
    const programs = await Promise.all([
      Program.load(
        gl,
        ["scene", "sheets", "ground.vert"],
        ["scene", "sheets", "air", "ground.frag"],
      ),
      Program.load(gl, ["screen.vert"], ["scene", "air", "backdrop.frag"]),
      Program.load(gl, ["screen.vert"], ["scene", "sheets", "light.frag"]),
    ]);
    return new Renderer(gl, programs);
  }

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Program[]} programs
   */
  constructor(gl, [ground, backdrop, light]) {
    this.gl = gl;
    this.ground = ground;
    this.backdrop = backdrop;
    this.light = light;
    this.slow = drawsInSoftware(gl);
    this.framebuffer = gl.createFramebuffer();
    const indexes = patchIndexes();
    this.indexCount = indexes.length;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indexes, gl.STATIC_DRAW);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
  }

  /**
   * @param {Land} land
   * @param {Lens} lens
   * @param {Overlays} overlays
   * @param {boolean} rough With far fewer pixels and triangles.
   */
  draw(land, lens, overlays, rough) {
    const { gl } = this;
    const [x, y] = lens.target;
    const relative = (/** @type {number[]} */ places) =>
      places.map((at, i) => at - (i % 2 ? y : x));
    const [low, high] = land.range;
    const floor = land.sea ?? low - 0.012 * land.size;
    const datum = land.world?.datum ?? 0;
    const flat = Math.cos(SUN_HEIGHT);
    const scene = {
      eye: [...relative(lens.eye.slice(0, 2)), lens.eye[2]],
      right: lens.right,
      up: lens.up,
      forward: lens.forward,
      zoom: [(2 * lens.focal) / lens.width, (2 * lens.focal) / lens.height],
      range: lens.range,
      mapness: lens.pose.flat,
      hazeLength: 4.2 * Math.sqrt(lens.pose.distance * land.size),
      horizon: 1.6 * land.size + 1.6 * lens.range,
      sun: [flat * Math.sin(overlays.sun), -flat * Math.cos(overlays.sun), Math.sin(SUN_HEIGHT)],
      world: relative(land.box),
      zScale: land.zScale,
      zRange: [low, high],
      floorZ: floor,
      hasSea: Number(land.sea !== null),
      wavePhase: [x % 65536, y % 65536],
      contours: [overlays.contours, datum % (5 * overlays.contours || 1)],
      grid: [x % (5 * overlays.grid || 1), y % (5 * overlays.grid || 1), overlays.grid],
      showsSlope: Number(overlays.slope),
      showsLayer: Number(land.layer !== ""),
      showsHeight: Number(!land.world?.layers.some((layer) => layer.colour)),
      metresAHeight: land.world?.real ? 1 : land.zScale / land.exaggeration,
    };
    /** @type {(name: string, sheet: Sheet) => Record<string, number[] | WebGLTexture>} */
    const uniformsOf = (name, sheet) => ({
      [`${name}Frame`]: [...relative([sheet.x, sheet.y]), sheet.cell],
      [`${name}Seams`]: relative(sheet.seams),
      [`${name}Heights`]: sheet.textures[0],
      [`${name}Paint`]: sheet.textures[1],
      [`${name}Layer`]: sheet.textures[2],
      [`${name}Light`]: sheet.light,
    });

    for (const sheet of land.shown) {
      const inputs = [sheet.stamp, land.base.stamp, overlays.sun, land.zScale, land.sea].join();
      if (sheet.litFor === inputs) continue;
      sheet.litFor = inputs;
      this.#relight(sheet, {
        ...scene,
        ...uniformsOf("near", sheet),
        ...uniformsOf("far", land.base),
      });
    }

    const density = rough ? 1 / 3 : Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(lens.width * density), Math.round(lens.height * density)];
    if (gl.canvas.width !== width || gl.canvas.height !== height)
      Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.DEPTH_BUFFER_BIT);

    const { patches, detail } = choosePatches(land, lens, floor, QUAD_PIXELS * (rough ? 4 : 1));
    this.ground.use({ ...scene, detail });
    /** @type {Sheet[]} */
    let bound = [];
    for (const { box, side, sheets } of patches) {
      const [near = land.base, far = land.base] = sheets;
      if (near !== bound[0] || far !== bound[1]) {
        this.ground.use({ ...uniformsOf("near", near), ...uniformsOf("far", far) });
        bound = [near, far];
      }
      this.ground.use({ square: [...relative(box.slice(0, 2)), side] });
      gl.drawElements(gl.TRIANGLES, this.indexCount, gl.UNSIGNED_SHORT, 0);
    }
    this.backdrop.use(scene);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /**
   * Finds how much of the sun and the sky each post sees. That is slow, so it is kept.
   * @param {Sheet} sheet
   * @param {Parameters<Program["use"]>[0]} uniforms
   */
  #relight(sheet, uniforms) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, sheet.light, 0);
    gl.viewport(0, 0, sheet.lightSize[0], sheet.lightSize[1]);
    this.light.use(uniforms);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, null, 0);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.bindTexture(gl.TEXTURE_2D, sheet.light);
    gl.generateMipmap(gl.TEXTURE_2D);
  }
}
