// What the colours and lines mean, and what is under the pointer.

import {
  element,
  heightText,
  lengthText,
  make,
  numberText,
  pointText,
  roundStep,
  swatch,
  write,
} from "./text.js";

/** @import { Lens, Vector } from "./camera.js" */
/** @import { Land } from "./land.js" */
/** @import { World } from "./link.js" */
/** @import { Overlays } from "./renderer.js" */

let listed = "";

/**
 * @param {World} world
 * @param {string} chosen
 * @param {(layer: string) => void} choose
 */
export function showLayers({ layers }, chosen, choose) {
  if (listed !== JSON.stringify(layers)) {
    listed = JSON.stringify(layers);
    const buttons = layers.map(({ name, colour }) => {
      const button = make("button", "", swatch(colour), name);
      button.title = `Show this ${colour ? "layer" : "zone"} alone`;
      button.addEventListener("click", () => choose(button.ariaPressed === "true" ? "" : name));
      return button;
    });
    element("layers").replaceChildren(...buttons);
  }
  layers.forEach(({ name }, i) => {
    element("layers").children[i].ariaPressed = String(name === chosen);
  });
}

/** @type {(world: World, land: Land, overlays: Overlays) => void} */
export function showKey({ real, datum, layers }, land, overlays) {
  const heights = land.range.map((z) => heightText(z / land.zScale + datum, real));
  const [key, title, ...ticks] = land.layer
    ? ["layer", land.layer, "0%", "100%"]
    : overlays.slope
      ? ["slope", "Slope", "0°", "15°", "30°", "45°", "60°"]
      : ["height", "Height", ...heights];
  element("key").hidden = key === "height" && layers.some((layer) => layer.colour);
  element("key-ramp").dataset.key = key;
  write("key-title", title);
  element("key-ticks").replaceChildren(...ticks.map((tick) => make("span", "", tick)));

  const interval = real
    ? lengthText(overlays.contours)
    : `${numberText(100 * overlays.contours, 3)}%`;
  const lines = [
    overlays.contours && `Contours every ${interval}`,
    overlays.grid && `Grid every ${lengthText(overlays.grid)}`,
    !real && "Heights have no unit, so they are not to scale.",
  ];
  write("spacings", lines.filter(Boolean).join("\n"));
  write("relief-name", `Height ×${numberText(land.exaggeration, 1)}`);
}

/** @param {Lens} lens */
export function showBearings(lens) {
  const length = roundStep(48 * lens.pixel);
  write("scale", lengthText(length));
  element("scale").style.width = `${length / lens.pixel}px`;
  element("needle").style.rotate = `${-lens.pose.yaw}rad`;
}

/** @type {(world: World, land: Land, place: Vector?) => void} */
export function showReadout({ real, datum, levels }, land, place) {
  if (!place) {
    write("readout", "");
    return;
  }
  const [x, y] = place;
  const sheet = land.sheetAt(x, y);
  const { cell } = sheet;
  const [left, top, right, bottom] = land.box;
  const [west, east] = [Math.max(x - cell, left), Math.min(x + cell, right)];
  const [north, south] = [Math.max(y - cell, top), Math.min(y + cell, bottom)];
  const gradient = Math.hypot(
    (sheet.heightAt(east, y) - sheet.heightAt(west, y)) / (east - west),
    (sheet.heightAt(x, south) - sheet.heightAt(x, north)) / (south - north),
  );
  const about = sheet.tiles.level === 0 ? "" : "about ";
  const parts = [
    pointText(place, levels[0].cell),
    `height ${about}${heightText(sheet.heightAt(x, y) + datum, real)}`,
  ];
  if (real) parts.push(`slope ${Math.round((Math.atan(gradient) * 180) / Math.PI)}°`);
  write("readout", parts.join("  ·  "));
}
