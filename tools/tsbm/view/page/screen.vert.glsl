// One triangle over the whole target, behind everything.

out vec2 clip;

void main() {
  clip = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  gl_Position = vec4(clip, 1.0, 1.0);
}
