// The sky, the haze and the water, in linear light, and the way from that to the screen.

uniform float hazeLength;
uniform float horizon;  // How far the sea or the plain goes.
uniform vec2 wavePhase;

const vec3 SUNLIGHT = vec3(2.25, 1.97, 1.56);
const vec3 SKYLIGHT = vec3(0.36, 0.47, 0.68);
const vec3 SHALLOWS = vec3(0.035, 0.27, 0.27);
const vec3 DEEPS = vec3(0.006, 0.052, 0.115);

// Smooth noise from 0 to 1, and its gradient.
vec3 noise(vec2 place) {
  vec2 cell = floor(place);
  vec2 part = place - cell;
  vec2 eased = part * part * (3.0 - 2.0 * part);
  float a = random(cell), b = random(cell + vec2(1, 0));
  float c = random(cell + vec2(0, 1)), d = random(cell + vec2(1, 1));
  vec2 gradient = (vec2(b - a, c - a) + (a - b - c + d) * eased.yx) * 6.0 * part * (1.0 - part);
  return vec3(mix(mix(a, b, eased.x), mix(c, d, eased.x), eased.y), gradient);
}

vec3 hazeColour(vec3 ray) {
  float sunward = pow(max(0.5 + 0.5 * dot(ray, sun), 0.0), 4.0);
  return mix(vec3(0.5, 0.64, 0.84), vec3(1.15, 1.0, 0.82), sunward);
}

// `above` is the sine of the angle over the horizon.
vec3 skyColour(vec3 ray, float above) {
  vec3 clear = mix(vec3(0.09, 0.25, 0.64), hazeColour(ray), exp(-5.0 * max(above, 0.0)));
  return clear + SUNLIGHT * 0.25 * pow(max(dot(ray, sun), 0.0), 48.0);
}

// Haze lies low, so that peaks stand out of it.
vec3 throughHaze(vec3 colour, vec3 place) {
  vec3 sight = place - eye;
  float low = 1.0 - 0.4 * clamp((place.z - zRange.x) / (zRange.y - zRange.x + 1e-3), 0.0, 1.0);
  vec3 depth = pow(length(sight) / hazeLength, 1.7) * low * vec3(0.8, 1.0, 1.3);
  vec3 clear = exp(-depth) * (1.0 - 0.85 * pow(smoothstep(0.3, 1.0, length(sight.xy) / horizon), 2.0));
  return mix(hazeColour(normalize(sight)), colour, mix(clear, vec3(1.0), mapness));
}

// Ripples a few pixels long and longer, at any distance. `pixel` is in metres.
vec2 ripples(vec2 place, float pixel) {
  float octave = log2(2.5 * pixel);
  vec2 sum = vec2(0.0);
  for (float i = 0.0; i < 3.0; i++) {
    float weight = i == 0.0 ? 1.0 - fract(octave) : i == 1.0 ? 1.0 : fract(octave);
    vec2 at = mat2(0.36, -0.5, 0.2, 0.9) * (place + wavePhase) / exp2(floor(octave) + i);
    sum += weight * noise(at).yz;
  }
  return sum;
}

// `body` is the colour of the water itself, with whatever shows through it.
vec3 waterColour(vec3 body, vec3 place, float pixel, float sunShare) {
  vec3 ray = normalize(place - eye);
  vec3 normal = normalize(vec3(0.035 * (1.0 - 0.7 * mapness) * ripples(place.xy, pixel), 1.0));
  vec3 mirrored = reflect(ray, normal);
  float fresnel = 0.02 + 0.6 * pow(clamp(1.0 + dot(ray, normal), 0.0, 1.0), 5.0);
  float toSun = max(dot(mirrored, sun), 0.0);
  float glitter = 0.7 * pow(toSun, 260.0) + 0.05 * pow(toSun, 14.0);
  vec3 lit = body * (SUNLIGHT * max(dot(normal, sun), 0.0) * mix(0.3, 1.0, sunShare) + SKYLIGHT);
  return mix(lit, skyColour(mirrored, mirrored.z), fresnel) + SUNLIGHT * glitter * sunShare;
}

// Bright light rolls off, so that sunlit snow keeps its shape. Dither hides bands in the sky.
vec3 onScreen(vec3 light) {
  vec3 rolled = mix(light, 0.5 + 0.5 * tanh(min((light - 0.5) / 0.62, 9.0)), step(0.5, light));
  return pow(max(rolled, 0.0), vec3(1.0 / 2.2)) + (random(gl_FragCoord.xy) - 0.5) / 255.0;
}
