// The finest sheet that holds what is being drawn, and the coarser one that it fades into.

uniform vec3 nearFrame;  // The place of its first post, and its cell.
uniform vec4 nearSeams;
uniform sampler2D nearHeights;
uniform vec3 farFrame;
uniform sampler2D farHeights;

vec2 uvOf(sampler2D heights, vec3 frame, vec2 place) {
  return ((place - frame.xy) / frame.z + 0.5) / vec2(textureSize(heights, 0));
}

float heightOf(sampler2D heights, vec3 frame, vec2 place, float mip) {
  return textureLod(heights, uvOf(heights, frame, place), mip).r;
}

float nearShare(vec2 place) { return smoothstep(0.0, 64.0 * nearFrame.z, within(nearSeams, place)); }
