// A square patch of ground. Around it hangs a skirt, which hides cracks between patches, and at the
// world's edge reaches the floor.

uniform vec3 square;  // Its corner and its side.
uniform vec4 detail;  // Where detail is measured from, and how many sides away a patch is split.

out vec3 place;
out float wall;  // How far below the world's rim.

const int QUADS = 32;

void main() {
  vec2 numbered = vec2(gl_VertexID % (QUADS + 3), gl_VertexID / (QUADS + 3)) - 1.0;
  vec2 corner = clamp(numbered, 0.0, float(QUADS));
  float quad = square.z / float(QUADS);
  // With distance, odd vertices slide onto even ones, until it is the next coarser patch.
  float away = length(vec3(square.xy + corner * quad - detail.xy, detail.z)) / (detail.w * square.z);
  vec2 slid = square.xy + (corner - mod(corner, 2.0) * smoothstep(1.55, 1.95, away)) * quad;
  vec2 at = mix(slid, world.zw, step(world.zw, square.xy + corner * quad));

  float share = nearShare(at);
  float height = heightOf(nearHeights, nearFrame, at, 0.0);
  if (share < 1.0) height = mix(heightOf(farHeights, farFrame, at, 0.0), height, share);
  place = vec3(at, surfaceOf(height));
  wall = 0.0;
  if (numbered != corner) {
    wall = within(world, at) < 0.01 * quad ? place.z - floorZ : 0.0;
    place.z = max(place.z - max(wall, quad), floorZ);
  }

  vec3 seen = place - eye;
  float depth = dot(seen, forward);
  float nearest = range * mix(0.01, 0.1, mapness);
  gl_Position = vec4(vec2(dot(seen, right), dot(seen, up)) * zoom, depth - 2.0 * nearest, depth);
}
