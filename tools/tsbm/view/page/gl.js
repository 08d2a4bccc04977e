// The little that WebGL needs around it.

import { getText } from "./link.js";

/** @typedef {WebGL2RenderingContext} GL */

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {GL?} Null without WebGL2, or without textures of floats.
 */
export function openContext(canvas) {
  const gl = canvas.getContext("webgl2", { alpha: false, powerPreference: "high-performance" });
  const needed = ["EXT_color_buffer_float", "OES_texture_float_linear"];
  if (!gl || !needed.every((name) => gl.getExtension(name))) return null;
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  return gl;
}

/** @param {GL} gl */
export function drawsInSoftware(gl) {
  const unmasked = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL;
  return /swiftshader|llvmpipe|basic render/i.test(gl.getParameter(unmasked ?? gl.RENDERER));
}

/**
 * A filtered texture with room for its mips.
 * @param {GL} gl
 * @param {number} format
 * @param {number} width
 * @param {number} height
 */
export function makeTexture(gl, format, width, height) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 32 - Math.clz32(Math.max(width, height)), format, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  return texture;
}

export class Program {
  /**
   * Each shader is the named files, joined.
   * @param {GL} gl
   * @param {string[]} vertex
   * @param {string[]} fragment
   */
  static async load(gl, vertex, fragment) {
    const precise = ["float", "int", "sampler2D"].map((type) => `precision highp ${type};\n`);
    const head = `#version 300 es\n${precise.join("")}`;
    const join = async (/** @type {string[]} */ names) =>
      head + (await Promise.all(names.map((name) => getText(`${name}.glsl`)))).join("\n");
    return new Program(gl, await Promise.all([join(vertex), join(fragment)]));
  }

  /**
   * @param {GL} gl
   * @param {string[]} sources
   */
  constructor(gl, sources) {
    this.gl = gl;
    this.program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((kind, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, sources[i]);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      return shader;
    });
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) {
      const logs = shaders.map((shader) => gl.getShaderInfoLog(shader));
      throw new Error(
        `A shader does not compile: ${logs.join("")}${gl.getProgramInfoLog(this.program)}`,
      );
    }
    /** @type {Map<string, {place: WebGLUniformLocation?, unit: number}>} */
    this.uniforms = new Map();
    const count = gl.getProgramParameter(this.program, gl.ACTIVE_UNIFORMS);
    for (let i = 0, units = 0; i < count; i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.program, i));
      const unit = type === gl.SAMPLER_2D ? units++ : -1;
      this.uniforms.set(name, { place: gl.getUniformLocation(this.program, name), unit });
    }
  }

  /**
   * Makes this the program in use, and sets those of the uniforms that it has.
   * @param {Record<string, number | number[] | WebGLTexture>} values
   */
  use(values) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(values)) {
      const uniform = this.uniforms.get(name);
      if (!uniform) continue;
      const { place, unit } = uniform;
      if (typeof value === "number") {
        gl.uniform1f(place, value);
      } else if (!Array.isArray(value)) {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, value);
        gl.uniform1i(place, unit);
      } else if (value.length === 2) {
        gl.uniform2fv(place, value);
      } else if (value.length === 3) {
        gl.uniform3fv(place, value);
      } else {
        gl.uniform4fv(place, value);
      }
    }
  }
}
