// What every shader knows. X and Y are metres from the camera's target.

uniform vec3 eye;
uniform vec3 right;
uniform vec3 up;
uniform vec3 forward;
uniform vec2 zoom;      // From the tangent of an angle to clip space.
uniform float range;    // From the eye to its target.
uniform float mapness;  // 1 in the view from the top.

uniform vec3 sun;
uniform vec4 world;    // Left, top, right and bottom.
uniform float zScale;  // From a height to its z.
uniform vec2 zRange;
uniform float floorZ;  // Of the sea, or else of the plain that the world stands on.
uniform float hasSea;

// How far a place lies within a box. It is negative outside.
float within(vec4 box, vec2 place) {
  vec2 room = min(place - box.xy, box.zw - place);
  return min(room.x, room.y);
}

float worldSize() { return max(world.z - world.x, world.w - world.y); }

// The z that is drawn for a height.
float surfaceOf(float height) { return max(height * zScale, floorZ); }

// From 0 to 1, for whole numbers.
float random(vec2 cell) {
  uvec2 bits = uvec2(ivec2(cell));
  uint mixed = bits.x * 0x9e3779b1u ^ bits.y * 0x85ebca77u;
  mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
  return float((mixed ^ mixed >> 13) >> 8 & 0xffffu) / 65535.0;
}
