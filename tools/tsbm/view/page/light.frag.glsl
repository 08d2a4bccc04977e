// For each post of the near sheet, its share of the sun and of the sky, from the highest ground
// that it sees in their directions. The far sheet is the whole world.

in vec2 clip;
out vec2 shares;

const int SUN_STEPS = 28;
const int SKY_DIRECTIONS = 6;
const int SKY_STEPS = 4;
const float PENUMBRA = 0.075;

// The tangent of the angle up to the ground that lies so far off.
float rise(vec3 from, vec2 direction, float away, float blur) {
  vec2 place = from.xy + away * direction;
  if (within(world, place) < 0.0) return -1.0;
  float height = within(nearSeams, place) > 0.0
                     ? heightOf(nearHeights, nearFrame, place, log2(blur / nearFrame.z))
                     : heightOf(farHeights, farFrame, place, log2(blur / farFrame.z));
  return (surfaceOf(height) - from.z) / away;
}

void main() {
  float cell = nearFrame.z;
  vec2 place = nearFrame.xy + ((0.5 * clip + 0.5) * vec2(textureSize(nearHeights, 0)) - 0.5) * cell;
  vec3 from = vec3(place, surfaceOf(heightOf(nearHeights, nearFrame, place, 0.0)));
  // Neighbours sample at different places, which the filter then averages.
  float jitter = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));

  float sunRise = sun.z / length(sun.xy);
  float reach = (zRange.y - from.z) / (sunRise - PENUMBRA);
  float horizon = 0.0;
  for (int i = 0; i < SUN_STEPS; i++) {
    float along = (float(i) + 0.25 + 0.5 * jitter) / float(SUN_STEPS);
    horizon = max(horizon, rise(from, normalize(sun.xy), 1.5 * cell + reach * along * along, cell));
  }

  float hidden = 0.0;
  float growth = pow(30.0 * min(farFrame.z / cell, 16.0), 1.0 / float(SKY_STEPS - 1));
  for (int i = 0; i < SKY_DIRECTIONS; i++) {
    float highest = 0.0;
    float away = 3.0 * cell;
    for (int j = 0; j < SKY_STEPS; j++, away *= growth) {
      float angle = 6.2831853 * (float(i) + 0.37 * float(j)) / float(SKY_DIRECTIONS);
      highest = max(highest, rise(from, vec2(cos(angle), sin(angle)), away, 0.3 * away));
    }
    hidden += highest / sqrt(1.0 + highest * highest);
  }
  shares = vec2(1.0 - smoothstep(sunRise - PENUMBRA, sunRise + PENUMBRA, horizon),
                1.0 - hidden / float(SKY_DIRECTIONS));
}
