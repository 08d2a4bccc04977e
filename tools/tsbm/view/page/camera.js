// A camera that orbits a point. X runs east and Y south, in the stroke file's metres, and Z is up.

import { clamp } from "./sheet.js";

/** @import { Land } from "./land.js" */
/** @typedef {number[]} Vector */
/**
 * @typedef {object} Pose
 * @property {number} x The point in the middle of the view.
 * @property {number} y
 * @property {number} z
 * @property {number} distance From the eye to there, or what it would be without `flat`.
 * @property {number} yaw Clockwise from north, in radians.
 * @property {number} pitch Down from level.
 * @property {number} flat 1 takes the eye so far away that the view is a map.
 */

const TAN_HALF_VIEW = 0.4;
const USUAL_PITCH = 0.46;
const EASE_MS = 70;

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector, times: number) => Vector} */
export const plus = (a, b, times) => a.map((part, axis) => part + times * b[axis]);

/** What a pose sees in a window of some size, in CSS pixels. */
export class Lens {
  /**
   * @param {Pose} pose
   * @param {number} width
   * @param {number} height
   */
  constructor(pose, width, height) {
    const { yaw, pitch } = pose;
    const away = 1 / (1 - 0.97 * pose.flat);
    this.pose = pose;
    this.width = width;
    this.height = height;
    this.target = [pose.x, pose.y, pose.z];
    this.right = [Math.cos(yaw), Math.sin(yaw), 0];
    this.ahead = [Math.sin(yaw), -Math.cos(yaw), 0];
    this.forward = plus([0, 0, -Math.sin(pitch)], this.ahead, Math.cos(pitch));
    this.up = plus([0, 0, Math.cos(pitch)], this.ahead, Math.sin(pitch));
    this.range = pose.distance * away;
    this.eye = plus(this.target, this.forward, -this.range);
    this.focal = (away * Math.min(height, width / 1.4)) / (2 * TAN_HALF_VIEW);
    /** In metres, at the target. */
    this.pixel = this.range / this.focal;
  }

  /** @type {(x: number, y: number) => Vector} Through a pixel, of length 1. */
  ray(x, y) {
    const aside = plus(this.forward, this.right, (x - this.width / 2) / this.focal);
    const through = plus(aside, this.up, (this.height / 2 - y) / this.focal);
    return plus([0, 0, 0], through, 1 / Math.hypot(...through));
  }

  /** @type {(point: Vector) => number[]?} The pixel, or null behind the eye. */
  project(point) {
    const seen = plus(point, this.eye, -1);
    const scale = this.focal / dot(seen, this.forward);
    if (!(scale > 0 && scale < 1000 / this.pixel)) return null;
    return [
      this.width / 2 + scale * dot(seen, this.right),
      this.height / 2 - scale * dot(seen, this.up),
    ];
  }
}

export class Camera {
  /** @type {Pose} */
  #now = { x: 0, y: 0, z: 0, distance: 1, yaw: 0, pitch: USUAL_PITCH, flat: 0 };
  #goal = { ...this.#now };
  #movedAt = 0;

  /**
   * @param {HTMLElement} canvas
   * @param {Land} land
   * @param {() => void} onChange
   */
  constructor(canvas, land, onChange) {
    this.canvas = canvas;
    this.land = land;
    this.onChange = onChange;
  }

  /** As it is drawn: tilted, if need be, to keep the eye out of the ground. */
  get lens() {
    const [left, top, right, bottom] = this.land.box;
    for (let { pitch } = this.#now; ; pitch += 0.004) {
      const lens = this.#lensOf({ ...this.#now, pitch });
      const [x, y, z] = lens.eye;
      const outside = Math.hypot(x - clamp(x, left, right), y - clamp(y, top, bottom));
      if (pitch > 1.5 || z + outside > this.land.surface(x, y) + 0.03 * lens.range) return lens;
    }
  }

  get above() {
    return this.#goal.flat === 1;
  }

  /** For the address, so that a reload keeps the view. */
  get text() {
    return Object.values(this.#goal)
      .map((value) => Number(value.toFixed(3)))
      .join();
  }

  /** @param {string} text If it is no pose, the camera takes in the whole world. */
  start(text) {
    const values = text.split(",").map(Number);
    const [x, y, z, distance, yaw, pitch, flat] = values;
    if (values.length === 7 && values.every(Number.isFinite)) {
      this.#aim({ x, y, z, distance, yaw, pitch, flat: flat === 1 ? 1 : 0 });
    } else {
      this.home();
    }
    this.finish();
  }

  /** @param {Pose} pose */
  #lensOf(pose) {
    return new Lens(
      pose,
      Math.max(this.canvas.clientWidth, 1),
      Math.max(this.canvas.clientHeight, 1),
    );
  }

  /** @param {Partial<Pose>} change */
  #aim(change) {
    const { land } = this;
    const [left, top, right, bottom] = land.box;
    const goal = { ...this.#goal, ...change };
    const margin = 0.1 * land.size;
    goal.x = clamp(goal.x, left - margin, right + margin);
    goal.y = clamp(goal.y, top - margin, bottom + margin);
    goal.distance = clamp(goal.distance, 8 * (land.world?.levels[0].cell ?? 1), 6 * land.size);
    goal.pitch = goal.flat === 1 ? Math.PI / 2 : clamp(goal.pitch, 0.02, Math.PI / 2);
    this.#goal = goal;
    this.#movedAt ||= performance.now();
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.finish();
    this.onChange();
  }

  /** Goes all the way to where it is heading. */
  finish() {
    this.#now = { ...this.#goal };
    this.#movedAt = 0;
  }

  /** Eases toward where it is heading, and returns whether there is farther to go. */
  step() {
    if (this.#movedAt === 0) return false;
    const time = performance.now();
    const share = 1 - Math.exp((this.#movedAt - time) / EASE_MS);
    this.#movedAt = time;
    let left = 0;
    for (const key of /** @type {(keyof Pose)[]} */ (Object.keys(this.#now))) {
      this.#now[key] += share * (this.#goal[key] - this.#now[key]);
      const unit = ["yaw", "pitch", "flat"].includes(key) ? 1 : this.#goal.distance;
      left = Math.max(left, Math.abs(this.#goal[key] - this.#now[key]) / unit);
    }
    if (left < 5e-4) this.finish();
    return this.#movedAt !== 0;
  }

  /** Slides the target along the line of sight onto the ground, which changes nothing in view. */
  settle() {
    if (this.#movedAt !== 0) return;
    const { lens } = this;
    const hit = this.land.pick(lens.eye, lens.forward);
    if (!hit) return;
    const [x, y, z] = hit;
    const distance = (lens.pose.distance * dot(plus(hit, lens.eye, -1), lens.forward)) / lens.range;
    this.#goal = { ...lens.pose, x, y, z, distance };
    this.finish();
  }

  home() {
    const [left, top, right, bottom] = this.land.box;
    const [low, high] = this.land.range;
    // A coast can fill the view, but a block's corners should be in it.
    const [room, sunk] = this.above ? [1.4, 0] : this.land.sea === null ? [1.36, 0.05] : [0.98, 0];
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const z = low + 0.2 * (high - low) - sunk * this.land.size;
    const distance = room * Math.max(this.land.size, 1.5 * (high - low));
    this.#aim({ x, y, z, distance, yaw: this.#nearest(this.above ? 0 : -0.3), pitch: USUAL_PITCH });
  }

  /** @param {number} yaw */
  #nearest(yaw) {
    return yaw + 2 * Math.PI * Math.round((this.#goal.yaw - yaw) / (2 * Math.PI));
  }

  faceNorth() {
    this.#aim({ yaw: this.#nearest(0) });
  }

  /** @param {boolean} above */
  lookDown(above) {
    this.settle();
    this.#aim(above ? { flat: 1, yaw: this.#nearest(0) } : { flat: 0, pitch: USUAL_PITCH });
  }

  /** @type {(yaw: number, pitch: number) => void} */
  orbit(yaw, pitch) {
    this.#aim({ yaw: this.#goal.yaw + yaw, pitch: this.#goal.pitch + pitch });
  }

  /** @type {(right: number, down: number) => void} Moves the ground by about so many pixels. */
  pan(right, down) {
    const lens = this.#lensOf(this.#goal);
    const across = plus(lens.target, lens.right, -right * lens.pixel);
    const [x, y] = plus(
      across,
      lens.ahead,
      (down * lens.pixel) / Math.max(Math.sin(lens.pose.pitch), 0.3),
    );
    const rise = this.land.surface(x, y) - this.land.surface(lens.pose.x, lens.pose.y);
    // From the top, nothing shows that the camera rises with the ground.
    this.#aim({ x, y, z: lens.pose.z + (this.above ? rise : 0) });
  }

  /**
   * @param {number} factor
   * @param {Vector?} fixed The point that stays where it is in the view.
   */
  zoom(factor, fixed = null) {
    const { target, pose } = this.#lensOf(this.#goal);
    this.#aim({ distance: pose.distance * factor });
    if (!fixed) return;
    const [x, y, z] = plus(fixed, plus(target, fixed, -1), this.#goal.distance / pose.distance);
    this.#aim({ x, y, z });
  }

  /** @param {Vector} place */
  goTo([x, y, z]) {
    this.#aim({ x, y, z, distance: this.#goal.distance / 2.5 });
  }

  /** @param {number} factor What every z has just been multiplied by. */
  stretch(factor) {
    this.#aim({ z: this.#goal.z * factor });
    this.finish();
  }
}
