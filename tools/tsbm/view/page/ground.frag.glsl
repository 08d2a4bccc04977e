// The ground's colour: its paint or an overlay, lit, under any water, through the haze.

uniform sampler2D nearPaint;
uniform sampler2D nearLayer;
uniform sampler2D nearLight;
uniform sampler2D farPaint;
uniform sampler2D farLayer;
uniform sampler2D farLight;

uniform vec2 contours;  // Their interval or 0, and their phase.
uniform vec3 grid;  // Its phase, and its spacing or 0.
uniform float showsSlope;
uniform float showsLayer;
uniform float showsHeight;
uniform float metresAHeight;

in vec3 place;
in float wall;
out vec4 pixel;

// The legend in style.css has the same colours.
const vec3 SLOPES[5] = vec3[](vec3(232, 240, 220), vec3(242, 214, 92), vec3(236, 138, 58),
                              vec3(200, 50, 60), vec3(79, 42, 110));
const vec3 HEIGHTS[5] = vec3[](vec3(102, 133, 79), vec3(150, 160, 97), vec3(176, 154, 110),
                               vec3(148, 132, 122), vec3(217, 214, 208));

vec3 linear(vec3 bytes) { return pow(bytes / 255.0, vec3(2.2)); }

vec3 ramp(vec3 stops[5], float share) {
  vec3 bytes = stops[0];
  for (int i = 1; i < 5; i++) bytes = mix(bytes, stops[i], clamp(4.0 * share - float(i - 1), 0.0, 1.0));
  return linear(bytes);
}

// How much of a pixel a line at each whole number covers. Crowded lines fade out.
float lines(float value, float pixels) {
  float change = max(length(vec2(dFdx(value), dFdy(value))), 1e-6);
  float away = abs(fract(value + 0.5) - 0.5) / change;
  float level = smoothstep(1e-5, 1e-4, change);  // A plain at a line's very height is no line.
  return clamp(0.5 + 0.5 * pixels - away, 0.0, 1.0) * (1.0 - smoothstep(0.15, 0.4, change)) * level;
}

// Every fifth is bold.
float ruled(float value) { return max(0.5 * lines(value, 1.0), 0.8 * lines(value / 5.0, 1.7)); }

float gridCover(vec2 place) {
  if (grid.z == 0.0) return 0.0;
  vec2 squares = (place + grid.xy) / grid.z;
  return max(ruled(squares.x), ruled(squares.y));
}

struct Ground {
  vec3 relief;  // The gradient of the height, and the height.
  vec4 paint;
  vec3 shares;  // Of the sun, of the sky, and of the layer on show.
};

// `across` is the size of a pixel.
Ground groundOf(sampler2D heights, sampler2D paint, sampler2D layer, sampler2D light, vec3 frame,
                float across) {
  vec2 size = vec2(textureSize(heights, 0));
  vec2 uv = uvOf(heights, frame, place.xy);
  float mip = max(log2(across / frame.z) - 0.4, 0.0);
  // Central differences, which are one-sided at the edge.
  vec2 before = max(uv - exp2(mip) / size, 0.5 / size);
  vec2 after = min(uv + exp2(mip) / size, 1.0 - 0.5 / size);
  vec2 rise = vec2(
      textureLod(heights, vec2(after.x, uv.y), mip).r - textureLod(heights, vec2(before.x, uv.y), mip).r,
      textureLod(heights, vec2(uv.x, after.y), mip).r - textureLod(heights, vec2(uv.x, before.y), mip).r);
  vec2 gradient = rise / (max((after - before) * size, 0.5) * frame.z);
  float lightMip = mip + log2(float(textureSize(light, 0).x) / size.x);
  return Ground(vec3(gradient, textureLod(heights, uv, 0.0).r), textureLod(paint, uv, mip),
                vec3(textureLod(light, uv, lightMip).rg, showsLayer * textureLod(layer, uv, mip).r));
}

vec3 lit(vec3 albedo, vec3 normal, float sunShare, float skyShare) {
  float facing = dot(normal, sun);
  // The sky is brightest overhead, and sunlit ground warms the slopes that face away from the sun.
  vec3 sky = SKYLIGHT * (0.62 + 0.38 * normal.z + 0.2 * facing) * skyShare * (0.35 + 0.65 * skyShare);
  vec3 bounce = vec3(0.1, 0.09, 0.06) * (1.0 - normal.z) * (0.6 - 0.4 * facing);
  return albedo * (SUNLIGHT * max(facing, 0.0) * sunShare * (0.7 + 0.3 * skyShare) + sky + bounce);
}

void main() {
  float across = sqrt(length(dFdx(place.xy)) * length(dFdy(place.xy))) + 1e-6 * nearFrame.z;
  vec3 facet = normalize(cross(dFdx(place), dFdy(place)));
  Ground ground = groundOf(nearHeights, nearPaint, nearLayer, nearLight, nearFrame, across);
  float share = nearShare(place.xy);
  if (share < 1.0) {
    Ground far = groundOf(farHeights, farPaint, farLayer, farLight, farFrame, across);
    ground = Ground(mix(far.relief, ground.relief, share), mix(far.paint, ground.paint, share),
                    mix(far.shares, ground.shares, share));
  }
  float z = ground.relief.z * zScale;
  vec3 normal = normalize(vec3(-ground.relief.xy * zScale, 1.0));

  vec3 albedo = ground.paint.rgb;
  float wet = ground.paint.a;
  if (showsHeight == 1.0) albedo = 0.8 * ramp(HEIGHTS, (z - zRange.x) / (zRange.y - zRange.x + 1e-6));
  if (showsSlope == 1.0) albedo = 0.6 * ramp(SLOPES, degrees(atan(length(ground.relief.xy) * metresAHeight)) / 60.0);
  if (showsLayer == 1.0) albedo = 0.8 * linear(mix(vec3(140), vec3(255, 61, 139), ground.shares.z));
  // An overlay is there to be read, so no shadow or lake may hide it.
  float reading = max(showsSlope, showsLayer);
  float sunShare = mix(ground.shares.x, 1.0, max(reading, 0.5 * mapness));
  vec3 colour = lit(albedo, normal, sunShare, ground.shares.y);
  colour = mix(colour, albedo * 1.3, 0.45 * reading);
  wet *= 1.0 - reading;

  float depth = hasSea * (floorZ - z) / zScale * metresAHeight;
  float flooded = hasSea * clamp(0.5 + depth / max(fwidth(depth), 1e-6), 0.0, 1.0);
  vec3 body = 0.75 * albedo;
  if (flooded > 0.0) {
    // Toward the world's edge it deepens, to meet the open sea.
    float open = 1.0 - smoothstep(0.0, 0.04 * worldSize(), within(world, place.xy));
    depth = max(depth, 0.0);
    vec3 water = mix(DEEPS, SHALLOWS, exp(-depth / 14.0));
    body = mix(water, albedo, 0.7 * exp(-depth / 2.5));
    float surf = exp(-depth / 0.35) * noise((place.xy + wavePhase) / (2.0 * nearFrame.z)).x;
    body = mix(mix(body, vec3(0.8), 0.5 * surf * (1.0 - wet)), DEEPS, open);
    wet = max(wet, flooded);
  }
  if (wet > 0.02) colour = mix(colour, waterColour(body, place, across, sunShare), wet);

  float contour = contours.x == 0.0 ? 0.0 : ruled((ground.relief.z + contours.y) / contours.x);
  // A line at the very bottom would only trace the last bit of each slope.
  if (hasSea == 0.0 && z < zRange.x + 0.05 * contours.x * zScale) contour = 0.0;
  float squares = gridCover(place.xy);
  if (wall > 1e-3 * nearFrame.z) {
    facet *= sign(dot(facet, eye - place));
    vec3 earth = mix(vec3(0.075, 0.06, 0.04), vec3(0.16, 0.13, 0.085), exp(-40.0 * wall / worldSize()));
    colour = lit(earth, facet, 0.7, 1.0);
    contour = squares = 0.0;
  }
  vec3 shown = onScreen(throughHaze(colour, place));
  vec3 ink = mix(vec3(0.16, 0.09, 0.03), vec3(0.75, 0.9, 1.0), flooded);
  shown = mix(shown, ink, contour * (0.9 - 0.5 * flooded));
  pixel = vec4(mix(shown, vec3(1.0), 0.75 * squares), 1.0);
}
