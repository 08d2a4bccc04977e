// Everything that the page asks of `tsbm view`. The other end is view/server.cpp.

/**
 * @typedef {object} Level A level of detail, in metres and posts. Level L has every 2^L-th post.
 * @property {number} cell
 * @property {number} x Of its first post.
 * @property {number} y
 * @property {number} cols
 * @property {number} rows
 *
 * @typedef {object} World
 * @property {number} version Counts the terrains that the server has shown.
 * @property {Level[]} levels
 * @property {number} level The one that is complete: `whole`, or else a quick draft.
 * @property {number} whole Finer levels are computed only where they are asked for.
 * @property {boolean} real Whether heights are metres. Otherwise they are shares of the range.
 * @property {number} datum What was taken from every height, and from the next two.
 * @property {number} ceiling The top of the `heights` line.
 * @property {number?} sea
 * @property {{name: string, colour: string?}[]} layers A zone has no colour.
 *
 * @typedef {object} State
 * @property {number} serial
 * @property {number} deliveries It changes when there are new tiles to ask for.
 * @property {string} file
 * @property {World} [world]
 * @property {{task: string, share: number, line: number}?} [busy]
 * @property {{file: string, line: number, message: string, text: string}?} [error]
 * @property {{line: number, message: string}[]} [notes]
 *
 * @typedef {object} Probe The record of `tsbm probe --json`, and the text of its lines.
 * @property {string} [error] If so, there is nothing else.
 * @property {number} x_m
 * @property {number} y_m
 * @property {number?} height_m
 * @property {number?} slope
 * @property {number} units
 * @property {Record<string, number>} layers
 * @property {{line: number, text: string, brush: string}[]} sources
 *
 * @typedef {{level: number, x: number, y: number, across: number, down: number}} Tiles
 * @typedef {{hash: number, bytes: ArrayBuffer}} Plane With no bytes, it is all 0.
 */

/** Thrown when the server cannot be reached, or is another run's. */
export class Lost extends Error {}

/**
 * @param {string} name
 * @param {Record<string, string | number>} query
 * @returns {Promise<ArrayBuffer>} Empty if the server has nothing yet.
 */
async function get(name, query = {}) {
  const pairs = Object.entries(query).map(([key, value]) => [key, String(value)]);
  try {
    const reply = await fetch(`${name}?${new URLSearchParams(pairs)}`);
    if (reply.ok) return await reply.arrayBuffer();
  } catch (cause) {
    throw new Lost(name, { cause });
  }
  throw new Lost(name);
}

/** @type {(name: string, query?: Record<string, string | number>) => Promise<string>} */
export const getText = async (name, query) => new TextDecoder().decode(await get(name, query));

/**
 * For a promise's `catch`. `followState` is what reports a lost connection.
 * @param {unknown} error
 */
export function unlessLost(error) {
  if (!(error instanceof Lost)) throw error;
}

/**
 * Reports each new state for ever, and null while the connection is lost.
 * @param {(state: State?) => void} report
 */
export async function followState(report) {
  for (let after = 0; ; ) {
    try {
      /** @type {State} */
      const state = JSON.parse(await getText("state", { after }));
      if (state.serial !== after) report(state);
      after = state.serial;
    } catch (error) {
      unlessLost(error);
      after = 0;
      report(null);
      await new Promise((resume) => setTimeout(resume, 2000));
    }
  }
}

/**
 * @param {number} version
 * @param {Tiles} tiles
 * @param {string} layer One to send besides heights and paint, or "".
 * @param {(Plane | undefined)[]} held For each plane of each tile. Those that are still right do
 *   not travel.
 * @returns {Promise<Plane[]?>} Null if they are not ready.
 */
export async function getPlanes(version, tiles, layer, held) {
  const have = held.map((plane) => plane?.hash ?? "").join(".");
  const reply = await get("tiles", { version, ...tiles, layer, have });
  if (reply.byteLength === 0) return null;
  let at = 0;
  return held.map((plane) => {
    const [hash, size] = new Uint32Array(reply, at, 2);
    const bytes = reply.slice(at + 8, at + 8 + size);
    at += 8 + 4 * Math.ceil(size / 4);
    return plane?.hash === hash ? plane : { hash, bytes };
  });
}

/**
 * @param {string} at A point, as a stroke file writes one.
 * @returns {Promise<Probe>}
 */
export async function getProbe(at) {
  return JSON.parse(await getText("probe", { at }));
}
