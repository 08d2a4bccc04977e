// The card that says what is at a clicked place, and which lines made it.

import { getProbe, unlessLost } from "./link.js";
import { element, heightText, make, numberText, pointText, swatch, write } from "./text.js";

/** @import { Lens } from "./camera.js" */
/** @import { Land } from "./land.js" */
/** @import { Probe, World } from "./link.js" */

const MOST_LINES = 200;

export class ProbeCard {
  /** @type {number[]?} */
  #place = null;
  #asked = "";

  /** @param {number[]?} place Null closes it. */
  open(place) {
    this.#place = place;
    this.#asked = "";
    element("probe").hidden = !place;
    this.#say("Working it out…");
  }

  /** @param {string} words In place of the facts. */
  #say(words) {
    write("probe-facts", words);
    element("probe-layers").replaceChildren();
    element("probe-lines").replaceChildren();
  }

  /**
   * Moves the pin, and after a save asks again.
   * @type {(world: World, land: Land, lens: Lens) => void}
   */
  update(world, land, lens) {
    const place = this.#place;
    const pixel = place && lens.project([place[0], place[1], land.surface(place[0], place[1])]);
    element("pin").setAttribute("d", pixel ? `M${pixel}v-18a5 5 0 1 1 .01 0` : "");
    if (!place) return;
    const at = pointText(place, world.levels[0].cell);
    const question = `${at} ${world.version}`;
    if (this.#asked === "") write("probe-place", at);
    if (question === this.#asked || (this.#asked !== "" && world.level !== world.whole)) return;
    this.#asked = question;
    getProbe(at)
      .then((probe) => question === this.#asked && this.#show(probe, world))
      .catch(unlessLost);
  }

  /** @type {(probe: Probe, world: World) => void} */
  #show(probe, world) {
    if (probe.error) {
      this.#say(probe.error);
      return;
    }
    const { x_m, y_m, height_m, slope, sources } = probe;
    write("probe-place", pointText([x_m, y_m], 0));
    write(
      "probe-facts",
      typeof height_m === "number" && world.real
        ? `Height ${height_m.toFixed(2)} m · slope ${slope?.toFixed(1)}°`
        : `Height ${numberText(probe.units, 1)} units, or ${heightText(probe.units / 65535, false)}`,
    );
    const layers = world.layers
      .filter(({ name }) => probe.layers[name] >= 0.005)
      .map(({ name, colour }) =>
        make("li", "", swatch(colour), `${name} ${Math.round(100 * probe.layers[name])}%`),
      );
    element("probe-layers").replaceChildren(...layers);

    const lines = sources.slice(-MOST_LINES).map(({ line, text, brush }) => {
      const item = make(
        "li",
        "",
        make("b", "", String(line)),
        make("span", "", text),
        make("span", "faint", brush),
      );
      item.title = `${brush}\n${text}`.trim();
      return item;
    });
    const more = sources.length - lines.length;
    if (more > 0) lines.unshift(make("p", "faint", `After ${more} earlier lines:`));
    if (sources.length === 0) lines.push(make("p", "faint", "No edit has changed this post."));
    element("probe-lines").replaceChildren(...lines);
  }
}
