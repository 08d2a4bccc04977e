// All that is not the terrain: the sky, and the open sea or a plain floor.

in vec2 clip;
out vec4 pixel;

vec3 cloudy(vec3 ray, float above) {
  vec2 at = 1.6 * normalize(ray.xy) * (1.0 - above) / (above + 0.12);
  float cloud = 0.0;
  for (float size = 0.5; size > 0.02; size *= 0.5) {
    cloud += size * noise(at).x;
    at = mat2(1.7, 1.2, -1.2, 1.7) * at + 7.0;
  }
  float cover = 0.6 * smoothstep(0.5, 0.8, cloud) * smoothstep(0.0, 0.1, above);
  return mix(skyColour(ray, above), vec3(1.3, 1.3, 1.32), cover);
}

void main() {
  vec3 ray = normalize(forward + right * clip.x / zoom.x + up * clip.y / zoom.y);
  float altitude = max(eye.z - floorZ, 1e-4 * range);
  // The floor ends, so the horizon lies below level, as it does from an aircraft.
  float above = ray.z + altitude / length(vec2(altitude, horizon));
  vec3 place = eye + ray * altitude / max(-ray.z, 1e-6);
  float across = sqrt(length(dFdx(place)) * length(dFdy(place)));
  float edge = clamp(0.5 + above / max(fwidth(above), 1e-9), 0.0, 1.0);

  vec3 colour = vec3(0.0);
  if (edge < 1.0 && hasSea == 1.0) {
    colour = throughHaze(waterColour(DEEPS, place, across, 1.0), place);
  } else if (edge < 1.0) {
    vec2 shaded = place.xy + 0.012 * worldSize() * sun.xy;
    float away = distance(shaded, clamp(shaded, world.xy, world.zw)) / worldSize();
    colour = throughHaze(vec3(0.085, 0.115, 0.16) * (1.0 - 0.6 * exp(-28.0 * away)), place);
  }
  if (edge > 0.0) colour = mix(colour, cloudy(ray, max(above, 0.0)), edge);
  pixel = vec4(onScreen(colour), 1.0);
}
