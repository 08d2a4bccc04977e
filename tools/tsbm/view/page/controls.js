// Moves the camera by mouse, trackpad, touch and keys.

/** @import { Camera, Vector } from "./camera.js" */

const CLICK_SLACK = 4; // Pixels.
const TURN_A_PIXEL = 0.005;

/**
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {object} on Places are pixels.
 * @param {(at: number[]?) => void} on.hover
 * @param {(at: number[]) => void} on.click
 * @param {(at: number[]) => void} on.doubleClick
 * @param {(at: number[]) => Vector?} on.pick
 */
export function bindPointer(canvas, camera, on) {
  /** @type {Map<number, number[]>} Those that are down. */
  const pointers = new Map();
  const placeOf = (/** @type {MouseEvent} */ event) => [event.clientX, event.clientY];
  const apart = (/** @type {number[]} */ a, /** @type {number[]} */ b) =>
    Math.hypot(a[0] - b[0], a[1] - b[1]);
  let dragged = false;

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerleave", () => on.hover(null));
  canvas.addEventListener("dblclick", (event) => on.doubleClick(placeOf(event)));

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    dragged = pointers.size > 1;
    camera.settle();
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), placeOf(event)];
    on.hover(dragged && from ? null : to);
    if (!from || (!dragged && apart(from, to) < CLICK_SLACK)) return;
    dragged = true;
    canvas.classList.add("dragged");
    pointers.set(event.pointerId, to);
    const [right, down] = [to[0] - from[0], to[1] - from[1]];
    const other = [...pointers.values()].find((place) => place !== to);
    if (other) {
      camera.zoom((apart(from, other) + 1) / (apart(to, other) + 1));
      camera.pan(right / 2, down / 2);
    } else if (event.buttons !== 1 || event.shiftKey || camera.above) {
      camera.pan(right, down);
    } else {
      camera.orbit(right * TURN_A_PIXEL, down * TURN_A_PIXEL);
    }
    camera.finish();
  });

  for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(ending, (event) => {
      const clicked = pointers.delete(event.pointerId) && !dragged && event.button === 0;
      canvas.classList.remove("dragged");
      if (clicked && ending === "pointerup") on.click(placeOf(event));
    });
  }

  // A trackpad's pinch comes as a wheel with Ctrl, in smaller steps.
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [right, down] = [unit * event.deltaX, unit * event.deltaY];
    camera.settle();
    if (event.shiftKey) {
      camera.pan(-right, -down);
    } else if (Math.abs(right) <= Math.abs(down)) {
      const steps = event.ctrlKey && Math.abs(down) < 50 ? 6 * down : down;
      camera.zoom(Math.exp(steps / 600), on.pick(placeOf(event)));
    } else if (camera.above) {
      camera.pan(-right, 0);
    } else {
      camera.orbit((-right * TURN_A_PIXEL) / 2, 0);
    }
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}

/**
 * @param {Camera} camera
 * @param {Record<string, () => void>} commands By the key's name, in lower case.
 */
export function bindKeys(camera, commands) {
  /** @type {Record<string, number[]>} */
  const arrows = { arrowleft: [1, 0], arrowright: [-1, 0], arrowup: [0, 1], arrowdown: [0, -1] };
  /** @type {Record<string, number>} */
  const zooms = { "+": 0.8, "=": 0.8, "-": 1.25 };
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const { target } = event;
    const typed = target instanceof HTMLInputElement && (target.type === "text" || key in arrows);
    const pressed =
      key === "enter" && target instanceof Element && target.matches("button, summary");
    const modified =
      (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (
      (typed && key !== "escape") ||
      pressed ||
      modified ||
      document.querySelector("dialog[open]")
    )
      return;
    if (key in arrows) {
      const [right, down] = arrows[key];
      camera.settle();
      if (event.shiftKey) camera.orbit(0.12 * right, 0.08 * down);
      else camera.pan(50 * right, 50 * down);
    } else if (key in zooms) {
      camera.settle();
      camera.zoom(zooms[key]);
    } else if (key in commands) {
      commands[key]();
    } else {
      return;
    }
    event.preventDefault();
  });
}
