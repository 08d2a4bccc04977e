/* Replays a stroke file or a log with the masks of a pack, and prints the hash that
 * `tsbm sculpt STROKES --masks PACK --size WIDTHxHEIGHT --json` gives as exact_hash.
 *
 *   cc sculpt.c $(pkg-config --cflags --libs tsbm) -o sculpt
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tsbm/tsbm.h>

static void* ReadFile(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  char* bytes = NULL;
  *size = 0;
  for (size_t room = 65536; file && !feof(file) && !ferror(file); room *= 2) {
    char* more = realloc(bytes, room);
    if (!more) break;
    bytes = more;
    *size += fread(bytes + *size, 1, room - *size, file);
  }
  if (!file || !feof(file)) {
    perror(path);
    exit(1);
  }
  fclose(file);
  return bytes;
}

static void Check(tsbm_status status, const char* path) {
  if (status == TSBM_OK) return;
  if (tsbm_line() == 0) {
    fprintf(stderr, "%s: %s\n", path, tsbm_message());
  } else {
    fprintf(stderr, "%s:%" PRId64 ": %s\n", path, tsbm_line(), tsbm_message());
  }
  exit(1);
}

static tsbm_status FindInPack(void* pack, const char* path, uint64_t* hash) {
  return tsbm_pack_find(pack, path, hash);
}

int main(int argc, char** argv) {
  if (argc != 5) {
    fputs("Usage: sculpt STROKES PACK WIDTH HEIGHT\n", stderr);
    return 2;
  }
  size_t strokes_size, pack_size;
  void* strokes_bytes = ReadFile(argv[1], &strokes_size);
  void* pack_bytes = ReadFile(argv[2], &pack_size);

  tsbm_masks* masks;
  tsbm_pack* pack;
  Check(tsbm_masks_make(0, &masks), argv[2]);
  Check(tsbm_pack_open(pack_bytes, pack_size, &pack), argv[2]);
  Check(tsbm_pack_load(pack, 0, masks), argv[2]);

  tsbm_edits* edits;
  tsbm_spec spec = {.size = sizeof spec};
  Check(tsbm_edits_read(strokes_bytes, strokes_size, FindInPack, pack, NULL, &edits), argv[1]);
  Check(tsbm_edits_spec(edits, &spec), argv[1]);
  spec.bounds.cols = strtoll(argv[3], NULL, 10);
  spec.bounds.rows = strtoll(argv[4], NULL, 10);

  tsbm_replay* replay;
  tsbm_world* world;
  tsbm_world_state state = {.size = sizeof state};
  Check(tsbm_replay_make(edits, &spec.bounds, masks, &replay), argv[1]);
  Check(tsbm_replay_window(replay, NULL, NULL, &world), argv[1]);
  Check(tsbm_world_info(world, &state), argv[1]);
  printf("%016" PRIx64 "\n", state.hash);

  tsbm_free(world);
  tsbm_free(replay);
  tsbm_free(edits);
  tsbm_free(pack);
  tsbm_free(masks);
  free(pack_bytes);
  free(strokes_bytes);
  return 0;
}
