// Starts the page, or says why it cannot.

import { openContext } from "./gl.js";
import { followState } from "./link.js";
import { Renderer } from "./renderer.js";
import { showUnable } from "./status.js";
import { element } from "./text.js";
import { Viewer } from "./viewer.js";

const canvas = /** @type {HTMLCanvasElement} */ (element("view"));
canvas.addEventListener("webglcontextlost", (event) => {
  event.preventDefault(); // So that it may be restored.
  showUnable("The graphics were reset", "Reload the page to go on from the same view.");
});
canvas.addEventListener("webglcontextrestored", () => location.reload());

const gl = openContext(canvas);
if (gl) {
  try {
    const viewer = new Viewer(canvas, await Renderer.load(gl));
    await followState((state) => viewer.follow(state));
  } catch (error) {
    showUnable("The page has stopped", `${error}. Reload it to try again.`);
    throw error;
  }
} else {
  showUnable(
    "This browser cannot draw the terrain",
    "The page needs WebGL2, with textures of floats. Turn on graphics acceleration in the " +
      "browser's settings, or open this address in another browser. For a flat picture, which " +
      "needs neither, run tsbm sculpt with --preview.",
  );
}
