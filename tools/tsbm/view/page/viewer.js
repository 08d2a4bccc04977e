// Joins the parts of the page. It draws only when something has changed.

import { Camera } from "./camera.js";
import { bindKeys, bindPointer } from "./controls.js";
import { Land } from "./land.js";
import { showBearings, showKey, showLayers, showReadout } from "./legend.js";
import { ProbeCard } from "./probe.js";
import { ShapeCard } from "./shape.js";
import { showStatus } from "./status.js";
import { element, input, roundStep } from "./text.js";

/** @import { State } from "./link.js" */
/** @import { Renderer } from "./renderer.js" */

/** @param {string} id */
const isOn = (id) => element(id).ariaPressed === "true";

export class Viewer {
  /** @type {State?} */
  #state = null;
  #lost = false;
  /** @type {number[]?} */
  #pointer = null;
  #started = false;
  #scheduled = false;
  #stale = false; // Whether the picture must be drawn again, and not only what lies over it.
  #rough = false;
  #arrivedAt = "";
  #addressTimer = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Renderer} renderer
   */
  constructor(canvas, renderer) {
    this.canvas = canvas;
    this.renderer = renderer;
    this.land = new Land(renderer.gl, () => this.#redraw());
    this.camera = new Camera(canvas, this.land, () => this.#redraw());
    this.probe = new ProbeCard();
    this.shape = new ShapeCard(() => this.#refresh());
    element("legend-list").toggleAttribute("open", innerWidth >= 700 && innerHeight >= 500);
  }

  /** @param {State?} state Null if the connection is lost. */
  follow(state) {
    const delivered = this.#lost || state?.deliveries !== this.#state?.deliveries;
    this.#lost = !state;
    this.#state = state ?? this.#state;
    if (state?.world && delivered) this.land.follow(state.world);
    if (!this.#stale) showStatus(this.#state, this.#lost, this.land);
  }

  #redraw() {
    this.#stale = true;
    this.#refresh();
  }

  #refresh() {
    if (!this.#scheduled) requestAnimationFrame(() => this.#frame());
    this.#scheduled = true;
  }

  #frame() {
    const { land, camera } = this;
    const { world } = land;
    if (world && !this.#started) this.#start();
    this.#scheduled = false;
    if (!world) return;
    if (land.layer && !world.layers.some(({ name }) => name === land.layer)) land.showLayer("");
    const moving = camera.step();
    const { lens } = camera;
    if (this.#stale) {
      const [low, high] = land.range;
      const interval =
        Math.min(7 * lens.pixel, Math.max(high - low, lens.pixel) / 12) / land.zScale;
      const overlays = {
        contours: isOn("contours") ? roundStep(interval) : 0,
        grid: isOn("grid") ? roundStep(50 * lens.pixel) : 0,
        slope: isOn("slope") && world.real,
        sun: (input("sun").valueAsNumber * Math.PI) / 180,
      };
      // Without a graphics card, a good frame is too slow to steer by.
      this.#rough = this.renderer.slow && (moving || this.canvas.classList.contains("dragged"));
      this.renderer.draw(land, lens, overlays, this.#rough);
      showLayers(world, land.layer, (layer) => this.#showLayer(layer));
      showKey(world, land, overlays);
      showBearings(lens);
      element("sea").hidden = world.sea === null;
      element("slope").hidden = !world.real;
      element("above").ariaPressed = String(camera.above);
      document.body.dataset.version = String(world.version);
      if (!moving) this.#arrive();
    }
    this.#stale = false;
    showReadout(world, land, this.#pointer && this.#pick(this.#pointer));
    this.probe.update(world, land, lens);
    this.shape.update(isOn("draw"), world, land, lens);
    showStatus(this.#state, this.#lost, land);
    if (moving) this.#redraw();
  }

  /** Asks for detail where the camera has come to, and keeps its pose in the address. */
  #arrive() {
    const { lens } = this.camera;
    const view = `${this.camera.text} ${lens.width} ${lens.height} ${this.land.box}`;
    if (view === this.#arrivedAt) return;
    this.#arrivedAt = view;
    this.land.lookThrough(lens);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(
      () => history.replaceState(null, "", `#${this.camera.text}`),
      200,
    );
  }

  /** @param {number[]} pixel */
  #pick([x, y]) {
    const { lens } = this.camera;
    return this.land.pick(lens.eye, lens.ray(x, y));
  }

  /** @param {number[]} pixel */
  #click(pixel) {
    const place = this.#pick(pixel);
    if (!isOn("draw")) this.probe.open(place);
    else if (place) this.shape.add(place);
    this.#refresh();
  }

  /** @param {string} layer */
  #showLayer(layer) {
    if (layer) element("slope").ariaPressed = "false";
    this.land.showLayer(layer);
    this.#redraw();
  }

  /** @param {number} by */
  #stepLayer(by) {
    const names = ["", ...(this.land.world?.layers ?? []).map(({ name }) => name)];
    this.#showLayer(names[(names.indexOf(this.land.layer) + by + names.length) % names.length]);
  }

  /** @param {string} id A button that stays pressed. */
  #toggle(id) {
    if (element(id).hidden) return;
    element(id).ariaPressed = String(!isOn(id));
    this.land.flooded = isOn("sea");
    if (isOn("slope")) this.land.showLayer("");
    if (isOn("draw")) this.probe.open(null);
    if (id === "draw") this.#refresh();
    else this.#redraw();
  }

  #close() {
    if (isOn("draw")) this.#toggle("draw");
    this.probe.open(null);
    this.#refresh();
  }

  /** Nothing can be moved or pressed until there is a terrain. */
  #start() {
    const { canvas, camera, land } = this;
    this.#started = true;
    camera.start(location.hash.slice(1));
    const help = /** @type {HTMLDialogElement} */ (element("help"));
    /** @type {[key: string, button: string, act: () => void][]} */
    const commands = [
      ["t", "above", () => camera.lookDown(!camera.above)],
      ["h", "home", () => camera.home()],
      ["n", "north", () => camera.faceNorth()],
      ["c", "contours", () => this.#toggle("contours")],
      ["g", "grid", () => this.#toggle("grid")],
      ["s", "slope", () => this.#toggle("slope")],
      ["w", "sea", () => this.#toggle("sea")],
      ["d", "draw", () => this.#toggle("draw")],
      ["?", "ask", () => help.showModal()],
      ["[", "", () => this.#stepLayer(-1)],
      ["]", "", () => this.#stepLayer(1)],
      ["enter", "", () => this.#click([canvas.clientWidth / 2, canvas.clientHeight / 2])],
      ["backspace", "", () => isOn("draw") && this.shape.takeBack()],
      ["escape", "probe-close", () => this.#close()],
      ["", "shape-close", () => this.#close()],
      ["", "help-close", () => help.close()],
    ];
    for (const [, button, act] of commands) {
      if (button) element(button).addEventListener("click", act);
    }
    bindKeys(camera, Object.fromEntries(commands.map(([key, , act]) => [key, act])));
    bindPointer(canvas, camera, {
      hover: (pixel) => {
        this.#pointer = pixel;
        this.#refresh();
      },
      click: (pixel) => this.#click(pixel),
      doubleClick: (pixel) => {
        const place = this.#pick(pixel);
        if (place && !isOn("draw")) camera.goTo(place);
      },
      pick: (pixel) => this.#pick(pixel),
    });
    element("sun").addEventListener("input", () => this.#redraw());
    element("relief").addEventListener("input", () => {
      const before = land.exaggeration;
      land.exaggeration = 2 ** input("relief").valueAsNumber;
      camera.stretch(land.exaggeration / before);
    });
    canvas.addEventListener("lostpointercapture", () => this.#rough && this.#redraw());
    addEventListener("resize", () => this.#redraw());
    addEventListener("hashchange", () => camera.start(location.hash.slice(1)));
  }
}
