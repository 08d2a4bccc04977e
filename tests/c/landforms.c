/* Prints what test_landforms.py compares, for the stroke file in the current folder. */
#include <inttypes.h>
#include <stdio.h>
#include <tsbm/tsbm.h>

static tsbm_status ReadFile(void* user, const char* path, const void** bytes, size_t* count) {
  FILE* file = fopen(path, "rb");
  if (!file) return TSBM_UNKNOWN_NAME;
  *count = fread(user, 1, 65536, file);
  *bytes = user;
  fclose(file);
  return TSBM_OK;
}

int main(void) {
  static char text[65536], room[65536];
  const void* bytes = NULL;
  size_t count = 0;
  tsbm_masks* masks;
  tsbm_edits* edits;
  tsbm_replay* replay;
  tsbm_world* world;
  tsbm_spec spec = {.size = sizeof spec};
  tsbm_world_state state = {.size = sizeof state};
  tsbm_path_report path;
  if (ReadFile(text, "all.strokes", &bytes, &count) || tsbm_masks_make(0, &masks) ||
      tsbm_edits_read_files(bytes, count, ReadFile, NULL, room, masks, &edits) ||
      tsbm_replay_make(edits, NULL, masks, &replay) ||
      tsbm_replay_window(replay, NULL, NULL, &world) || tsbm_world_info(world, &state) ||
      tsbm_world_spec(world, &spec) || tsbm_world_paths(world, &path, 1, &count)) {
    fprintf(stderr, "%s\n", tsbm_message());
    return 1;
  }
  printf("%016" PRIx64 " %s %d %g %" PRId64 " %.0f\n", state.hash, spec.blended, spec.has_sea,
         spec.sea, path.line, path.length);
  return 0;
}
