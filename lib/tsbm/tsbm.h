/* tsbm for C99, and for every language that can call it. Link with `pkg-config --libs tsbm`, or
 * with the CMake target tsbm::c. Later releases only add to this file. The Python module reads
 * its declarations from here.
 *
 * Errors    A call gives TSBM_OK, or another status and changes nothing. tsbm_message says why.
 *           Bytes, text and numbers may be untrusted. No exception leaves a call.
 * Handles   A function whose last argument is a handle's address makes one, or sets it to null.
 *           Give each to tsbm_free, in any order: a handle keeps alive the others that it needs.
 * Threads   Threads may share a handle in calls that take it as const, and a tsbm_masks or a
 *           tsbm_packer in any call. Otherwise one thread at a time may use it.
 * Structs   Where the first field is `size`, set it to the struct's sizeof, for results too. A
 *           shorter struct, from an older header, takes defaults for the fields that it lacks.
 * Buffers   A result of unknown length takes `out, capacity, count`, in elements. `count` gets the
 *           length, also with TSBM_SHORT_BUFFER: call again with that much room. A result of
 *           chars is UTF-8, and its NUL is counted. An empty array may be null.
 * Units     Lengths are metres, rounded to millimetres. Angles are degrees, from +X toward +Y.
 *           A share is from 0 to 1. A *height* is in metres on the layer "height" of a world that
 *           has real heights, and is otherwise a share of the range. A flag is 0 or 1.
 */
#ifndef TSBM_TSBM_H
#define TSBM_TSBM_H

#include <stddef.h>
#include <stdint.h>

#ifndef TSBM_API
#if defined(_WIN32) && defined(TSBM_BUILD_SHARED)
#define TSBM_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TSBM_API __attribute__((visibility("default")))
#else
#define TSBM_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming) */

/* ---- Versions, errors and handles ---- */

enum { TSBM_VERSION = 2 }; /* Of this interface. It rises with each release that adds to it. */

typedef int32_t tsbm_status;
enum {
  TSBM_OK = 0,
  /* About the call. */
  TSBM_NULL_ARGUMENT = -1,
  TSBM_WRONG_SIZE = -2,
  TSBM_WRONG_HANDLE = -3, /* Of another type, or one that is calling you back. */
  TSBM_SHORT_BUFFER = -4,
  TSBM_OUT_OF_MEMORY = -5,
  TSBM_CALLBACK_FAILED = -6, /* For your callbacks to give, as they may give any status. */
  TSBM_UNEXPECTED = -7,      /* An exception of no known cause. */
  TSBM_NO_ROOM = -8,         /* In a heap of pages. */
  /* About the data: those of tsbm::ErrorCode, and of the commands' JSON. */
  TSBM_SHORT_HEADER = 1,
  TSBM_BAD_MAGIC = 2,
  TSBM_BAD_VERSION = 3,
  TSBM_BAD_BITS = 4,
  TSBM_BAD_SIDE = 5,
  TSBM_TOO_FEW_BYTES = 6,
  TSBM_TRAILING_BYTES = 7,
  TSBM_HASH_COLLISION = 8,
  TSBM_OVER_BUDGET = 9,
  TSBM_UNKNOWN_HASH = 10,
  TSBM_UNKNOWN_FORMAT = 11,
  TSBM_UNSUPPORTED_FORMAT = 12, /* Also for what a build leaves out, which the message names. */
  TSBM_CORRUPT_IMAGE = 13,
  TSBM_NEEDS_RAW_SIZE = 14,
  TSBM_NEEDS_RANGE = 15,
  TSBM_NEEDS_SIDE = 16,
  TSBM_NOT_FINITE = 17,
  TSBM_BAD_TEXT = 18,
  TSBM_BAD_VALUE = 19,
  TSBM_PAST_LIMIT = 20,
  TSBM_DAMAGED = 21,
  TSBM_CANNOT_UNDO = 22,
  TSBM_CORRUPT_PACK = 23,
  TSBM_UNKNOWN_NAME = 24
};

/* The library's TSBM_VERSION, which must be at least the header's. */
TSBM_API int32_t tsbm_version(void);
/* A stable name, such as "bad-magic". */
TSBM_API const char* tsbm_status_name(tsbm_status status);
/* Of this thread's last failure: the cause for people, and its line in text or else 0. */
TSBM_API const char* tsbm_message(void);
TSBM_API int64_t tsbm_line(void);
/* Frees a handle of any type. Null is ignored. */
TSBM_API void tsbm_free(void* handle);

/* ---- Masks ---- */

typedef struct tsbm_masks tsbm_masks; /* Holds masks. A mask is named by its hash, never 0. */

typedef struct tsbm_mask_info {
  size_t size;
  int32_t side;
  int32_t bits;
  int32_t levels;
  size_t bytes; /* In memory. */
} tsbm_mask_info;

/* A budget of 0 is the default of tsbm::BrushMaskRegistry. */
TSBM_API tsbm_status tsbm_masks_make(size_t budget_bytes, tsbm_masks** masks);
/* From, and to, the bytes of a .tsbm file. */
TSBM_API tsbm_status tsbm_masks_decode(tsbm_masks* masks, const void* bytes, size_t byte_count,
                                       uint64_t* hash);
TSBM_API tsbm_status tsbm_masks_encode(const tsbm_masks* masks, uint64_t hash, void* out,
                                       size_t capacity, size_t* count);
TSBM_API tsbm_status tsbm_masks_info(const tsbm_masks* masks, uint64_t hash, tsbm_mask_info* info);
/* One mip, of side >> level, row after row, from 0 to 65535. */
TSBM_API tsbm_status tsbm_masks_level(const tsbm_masks* masks, uint64_t hash, int32_t level,
                                      uint16_t* out, size_t capacity, size_t* count);
TSBM_API tsbm_status tsbm_masks_list(const tsbm_masks* masks, uint64_t* out, size_t capacity,
                                     size_t* count);
/* The mask lives on in the worlds that were edited with it. */
TSBM_API tsbm_status tsbm_masks_remove(tsbm_masks* masks, uint64_t hash);

/* ---- Import. `options` is null, or flags of `tsbm encode`, as in "--side 512 --fade 20". ---- */

enum { TSBM_UINT8 = 1, TSBM_UINT16 = 2, TSBM_UINT32 = 3, TSBM_FLOAT = 4 }; /* Types of sample. */

typedef struct tsbm_pixels { /* Top row first, with the channels interleaved. */
  size_t size;
  int32_t width;
  int32_t height;
  int32_t channels; /* 1 gray, 2 gray and alpha, 3 RGB, 4 RGBA. */
  int32_t type;     /* Any but TSBM_UINT32. */
  size_t row_bytes; /* 0 if rows have no padding. */
} tsbm_pixels;

typedef struct tsbm_set tsbm_set; /* A file of many tips: ABR, GIH, VBR, a Krita bundle or a zip. */

TSBM_API tsbm_status tsbm_import_pixels(tsbm_masks* masks, const tsbm_pixels* layout,
                                        const void* bytes, size_t byte_count, const char* options,
                                        uint64_t* hash);
/* From an image or elevation file. Its name may be null, unless the format has no signature. */
TSBM_API tsbm_status tsbm_import_file(tsbm_masks* masks, const char* name, const void* bytes,
                                      size_t byte_count, const char* options, uint64_t* hash);
TSBM_API tsbm_status tsbm_import_tip(tsbm_masks* masks, const tsbm_set* set, size_t index,
                                     const char* options, uint64_t* hash);
/* What this thread's last import or tsbm_set_open has to tell the artist: lines of "CODE: TEXT",
 * where CODE is a finding's, or "note", or "skipped". */
TSBM_API const char* tsbm_findings(void);

/* The bytes are not copied, and must outlive the set. The name may be null. */
TSBM_API tsbm_status tsbm_set_open(const char* name, const void* bytes, size_t byte_count,
                                   tsbm_set** set);
TSBM_API tsbm_status tsbm_set_count(const tsbm_set* set, size_t* count);
TSBM_API tsbm_status tsbm_set_name(const tsbm_set* set, size_t index, char* out, size_t capacity,
                                   size_t* count);

/* ---- Packs ---- */

typedef struct tsbm_pack tsbm_pack;
typedef struct tsbm_packer tsbm_packer;

/* Reads only the index. The bytes are not copied, and must outlive the pack. */
TSBM_API tsbm_status tsbm_pack_open(const void* bytes, size_t byte_count, tsbm_pack** pack);
TSBM_API tsbm_status tsbm_pack_count(const tsbm_pack* pack, size_t* count);
TSBM_API tsbm_status tsbm_pack_name(const tsbm_pack* pack, size_t index, char* out, size_t capacity,
                                    size_t* count);
/* By name, or by the path of the file that was packed: "art/rock/a.png" finds the first there is of
 * "art/rock/a", "rock/a" and "a". */
TSBM_API tsbm_status tsbm_pack_find(const tsbm_pack* pack, const char* name, uint64_t* hash);
/* The size of a mask, without unpacking it. */
TSBM_API tsbm_status tsbm_pack_info(const tsbm_pack* pack, size_t index, tsbm_mask_info* info);
/* Unpacks and checks one mask. A hash of 0 loads every mask, or if one fails, none. */
TSBM_API tsbm_status tsbm_pack_load(const tsbm_pack* pack, uint64_t hash, tsbm_masks* masks);

TSBM_API tsbm_status tsbm_packer_make(tsbm_packer** packer);
TSBM_API tsbm_status tsbm_packer_add(tsbm_packer* packer, const char* name, const tsbm_masks* masks,
                                     uint64_t hash);
TSBM_API tsbm_status tsbm_packer_write(const tsbm_packer* packer, void* out, size_t capacity,
                                       size_t* count);

/* ---- Brushes and dabs. tsbm-strokes(5) says what each field of a brush does. ---- */

enum { TSBM_LAYER_BYTES = 40 }; /* Room for a layer's name, of up to 32, and its NUL. */
enum { TSBM_FALLOFF_NONE = 0, TSBM_FALLOFF_LINEAR = 1, TSBM_FALLOFF_SMOOTH = 2 };
enum {
  TSBM_MODE_RAISE = 0,
  TSBM_MODE_LOWER = 1,
  TSBM_MODE_SET = 2,
  TSBM_MODE_MAX = 3,
  TSBM_MODE_FILL = 4,
  TSBM_MODE_CUT = 5,
  TSBM_MODE_SMOOTH = 6,
  TSBM_MODE_TERRACE = 7
};

/* New brush keys are given only as text: see tsbm_world_edit and tsbm_stroke_begin_text. */
typedef struct tsbm_brush {
  size_t size;
  /* Its shape, which is all that tsbm_dab uses. */
  uint64_t mask; /* 0 for none. */
  double half_side;
  double angle;
  double hardness;
  int32_t falloff;
  int32_t mirror;
  /* What it does. */
  char layer[TSBM_LAYER_BYTES];
  int32_t mode;
  int32_t ground; /* For set, fill and cut: the amount is counted from the ground. */
  double amount;  /* A height. */
  double strength;
  double zero;
  double radius;
  double step; /* A height. */
  double riser;
  int32_t pile;
  int32_t cubic;
  /* Where. An end that is infinite is open. */
  double height_low;
  double height_high;
  double height_feather;
  double slope_low;
  double slope_high;
  double slope_feather;
  /* How its dabs are laid. */
  double spacing;
  int32_t curve;
  int32_t follow;
  double jitter_position;
  double jitter_angle;
  double jitter_size;
  double jitter_amount;
  uint32_t seed;
} tsbm_brush;

typedef struct tsbm_region { /* Post (col, row) stands at (col * cell, row * cell). */
  int64_t col;
  int64_t row;
  int64_t cols;
  int64_t rows;
} tsbm_region;

/* Sets every field to its default, and `size`. There is no default half-side, amount or spacing. */
TSBM_API tsbm_status tsbm_brush_init(tsbm_brush* brush, size_t size);
/* The posts outside which a dab at (x, y) has no weight. */
TSBM_API tsbm_status tsbm_dab_bounds(const tsbm_masks* masks, const tsbm_brush* brush, double cell,
                                     double x, double y, tsbm_region* bounds);
/* A weight from 0 to 65536 for each post of any region. Rows start `pitch` apart; 0 is its cols. */
TSBM_API tsbm_status tsbm_dab(const tsbm_masks* masks, const tsbm_brush* brush, double cell,
                              double x, double y, const tsbm_region* region, uint32_t* weights,
                              size_t capacity, size_t pitch);

/* ---- Edits. An edit is the bytes of its record in tsbm-edits(5): to apply, send and log. ---- */

enum { TSBM_BLENDED_BYTES = 1056 }; /* Room for 32 layers' names. */

typedef struct tsbm_spec { /* What all who share a world agree on. */
  size_t size;
  double cell;        /* Whole millimetres. */
  tsbm_region bounds; /* Up to 2^31 a side. All 0 in a stroke file that has none. */
  double low;         /* What the lowest and the highest post stand for. Both 0 for no real */
  double high;        /* heights. */
  double base;        /* The height at which the world starts. */
  double sea;         /* The height of the water, if has_sea is set. It changes no post. */
  int32_t has_sea;
  char blended[TSBM_BLENDED_BYTES]; /* As on a `layers` line, such as "grass rock", or empty. */
} tsbm_spec;

enum { TSBM_STROKE = 0, TSBM_PATH = 1, TSBM_SCATTER = 2, TSBM_UNDO = 3, TSBM_REDO = 4 };
enum { TSBM_OWN_STRENGTH = 1, TSBM_OWN_HALF_SIDE = 2, TSBM_OWN_AMOUNT = 4, TSBM_OWN_GROUND = 8 };

typedef struct tsbm_point {
  size_t size;
  double x;
  double y;
  uint32_t own;  /* Which values it gives, in place of the brush's. GROUND needs AMOUNT. */
  uint32_t dabs; /* On a stroke: this many more, on the spot. */
  double strength;
  double half_side;
  double amount;
} tsbm_point;

typedef struct tsbm_cost {
  size_t size;
  tsbm_region bounds; /* No post outside these changes. */
  int64_t dabs;
  int64_t work; /* From above. One is about a nanosecond. */
} tsbm_cost;

/* A dab is a stroke of one point, and a scatter has two corners. Undo and redo use no other input,
 * and their brush may be null. Each dab picks among the brush's mask and `more_masks`. */
TSBM_API tsbm_status tsbm_edit_make(const tsbm_spec* spec, int32_t kind, const tsbm_brush* brush,
                                    const uint64_t* more_masks, size_t mask_count,
                                    const tsbm_point* points, size_t point_count, void* out,
                                    size_t capacity, size_t* count);
/* Takes time for each point, but not for each dab or post. */
TSBM_API tsbm_status tsbm_edit_cost(const tsbm_spec* spec, const void* edit, size_t byte_count,
                                    tsbm_cost* cost);
/* The hashes of the masks that it needs. */
TSBM_API tsbm_status tsbm_edit_masks(const void* edit, size_t byte_count, uint64_t* out,
                                     size_t capacity, size_t* count);

typedef struct tsbm_edits tsbm_edits; /* A spec and a list of edits: a stroke file, or a log. */
/* Gives the hash of a mask that a stroke file names by path. */
typedef tsbm_status (*tsbm_find_mask)(void* user, const char* path, uint64_t* hash);
/* Gives the bytes of a file, which must last until the next callback or the end of the call. The
 * path is relative to the first stroke file, and may be absolute or hold "..": you decide what the
 * text may read. Give TSBM_UNKNOWN_NAME for a file that is not there, or may not be read. */
typedef tsbm_status (*tsbm_read_file)(void* user, const char* path, const void** bytes,
                                      size_t* byte_count);
enum { TSBM_AS_TEXT = 0, TSBM_AS_LOG = 1 };

TSBM_API tsbm_status tsbm_edits_make(const tsbm_spec* spec, tsbm_edits** edits);
/* From text or a log. `find_mask`, `user` and `whole_bytes` may be null. With `whole_bytes`, a cut
 * or damaged log is not refused: you get its whole records, and where they end. */
TSBM_API tsbm_status tsbm_edits_read(const void* bytes, size_t byte_count, tsbm_find_mask find_mask,
                                     void* user, size_t* whole_bytes, tsbm_edits** edits);
/* The same for text that names other files. `read_file` gives those that it includes. It also gives
 * masks, pictures and their options files, which are imported into `masks` as `tsbm sculpt` does:
 * by any #RRGGBB or #red, and stretched for an area. If `find_mask` is not null, that answers for
 * every mask instead. */
TSBM_API tsbm_status tsbm_edits_read_files(const void* bytes, size_t byte_count,
                                           tsbm_read_file read_file, tsbm_find_mask find_mask,
                                           void* user, tsbm_masks* masks, tsbm_edits** edits);
/* A log grows by appending edits to it. */
TSBM_API tsbm_status tsbm_edits_write(const tsbm_edits* edits, int32_t form, void* out,
                                      size_t capacity, size_t* count);
TSBM_API tsbm_status tsbm_edits_spec(const tsbm_edits* edits, tsbm_spec* spec);
TSBM_API tsbm_status tsbm_edits_count(const tsbm_edits* edits, size_t* count);
TSBM_API tsbm_status tsbm_edits_get(const tsbm_edits* edits, size_t index, void* out,
                                    size_t capacity, size_t* count);
TSBM_API tsbm_status tsbm_edits_add(tsbm_edits* edits, const void* edit, size_t byte_count);

/* ---- Worlds. An exact post is from 0 to 65535, with 16 bits of fraction. ---- */

typedef struct tsbm_world tsbm_world;
enum { TSBM_TILE_SIDE = 64, TSBM_TILE_POSTS = 4096, TSBM_TILE_BYTES = 16384 };

typedef struct tsbm_tile { /* Its first post is (64 x, 64 y). */
  char layer[TSBM_LAYER_BYTES];
  int64_t x;
  int64_t y;
} tsbm_tile;

typedef struct tsbm_change {
  char layer[TSBM_LAYER_BYTES];
  tsbm_region posts; /* Within one tile. */
} tsbm_change;

/* These are called on the thread that called the world, and must not use or free that world. */
/* Supplies a tile's exact posts, as last stored or else as they start. They arrive at the base. */
typedef tsbm_status (*tsbm_load_tile)(void* user, const tsbm_tile* tile, uint32_t* posts);
/* Takes back a changed tile, to make room. Without it, only unchanged tiles are dropped. */
typedef tsbm_status (*tsbm_store_tile)(void* user, const tsbm_tile* tile, const uint32_t* posts);
/* Gives TSBM_TILE_BYTES, aligned as malloc does, or null. */
typedef void* (*tsbm_allocate_tile)(void* user);
typedef void (*tsbm_free_tile)(void* user, void* memory);
/* Calls job(batch, i) for each i below `count`, on any threads. When it returns, the world waits
 * for the jobs that have started and runs the others itself; a later job(batch, i) does nothing.
 * To fail the world's call, call job(batch, TSBM_JOBS_FAILED). The call finishes all the same while
 * a stroke is live, once any has been offered, and in a build without C++ exceptions. */
enum { TSBM_JOBS_FAILED = -1 };
typedef void (*tsbm_job)(void* batch, int32_t index);
typedef void (*tsbm_run_jobs)(void* user, int32_t count, tsbm_job job, void* batch);

typedef struct tsbm_world_options { /* 0 or null takes the default of tsbm::WorldOptions. */
  size_t size;
  size_t budget_bytes;    /* For all tiles, those kept for undo too. */
  size_t undo_bytes;      /* At most half the budget is used. 1 keeps no history. */
  int64_t most_work;      /* Of one edit, as tsbm_cost counts it. */
  uint64_t starting_hash; /* The sum of tsbm_tile_hash over all that load_tile starts with. */
  int32_t workers;        /* Up to 1024. Without run_jobs, the world starts one thread fewer. */
  void* user;
  tsbm_load_tile load_tile;
  tsbm_store_tile store_tile;
  tsbm_allocate_tile allocate_tile;
  tsbm_free_tile free_tile;
  tsbm_run_jobs run_jobs;
  size_t most_edit_bytes; /* The memory that one edit may take while it is applied. */
} tsbm_world_options;

typedef struct tsbm_world_state {
  size_t size;
  uint64_t hash; /* Of all exact posts. It is kept up, so it costs nothing. */
  size_t bytes;  /* Of the tiles in memory. */
  int32_t can_undo;
  int32_t can_redo;
  int32_t drawing; /* A live stroke has begun, and not ended. */
} tsbm_world_state;

/* The options may be null. */
TSBM_API tsbm_status tsbm_world_make(const tsbm_spec* spec, const tsbm_masks* masks,
                                     const tsbm_world_options* options, tsbm_world** world);
/* From a height for each post of the spec's bounds, row after row: TSBM_FLOAT heights, or
 * TSBM_UINT16 from the spec's low to its high. A height outside those is refused. */
TSBM_API tsbm_status tsbm_world_from_heights(const tsbm_spec* spec, int32_t type, const void* bytes,
                                             size_t byte_count, const tsbm_masks* masks,
                                             const tsbm_world_options* options, tsbm_world** world);
/* The spec, the changed tiles and the history, as in tsbm-world(5). Asking for the length costs as
 * much as saving; the state's `bytes` and 64 KiB more are nearly always room enough. */
TSBM_API tsbm_status tsbm_world_save(tsbm_world* world, void* out, size_t capacity, size_t* count);
/* It keeps as much of the history as undo_bytes holds. A world that had a load_tile needs one with
 * the same starting ground. It refuses more than `most_bytes` of tiles, or for 0, 16 GiB. */
TSBM_API tsbm_status tsbm_world_load(const void* bytes, size_t byte_count, const tsbm_masks* masks,
                                     const tsbm_world_options* options, uint64_t most_bytes,
                                     tsbm_world** world);
/* The masks that a saved world's history uses. Only revising those edits needs them. */
TSBM_API tsbm_status tsbm_saved_masks(const void* bytes, size_t byte_count, uint64_t* out,
                                      size_t capacity, size_t* count);
TSBM_API tsbm_status tsbm_world_spec(const tsbm_world* world, tsbm_spec* spec);
TSBM_API tsbm_status tsbm_world_info(const tsbm_world* world, tsbm_world_state* state);
/* Their names with spaces between: "height", then the others in the order first named. */
TSBM_API tsbm_status tsbm_world_layers(const tsbm_world* world, char* out, size_t capacity,
                                       size_t* count);

/* Applies the brush and edit lines of a stroke file: all of them, or if one fails, none. Header
 * lines may be left out, and must agree with the world's spec. `find_mask` may be null. */
TSBM_API tsbm_status tsbm_world_edit(tsbm_world* world, const char* text, tsbm_find_mask find_mask,
                                     void* user);
/* Reads the same text without applying it, to get its edits as bytes. */
TSBM_API tsbm_status tsbm_world_parse(tsbm_world* world, const char* text, tsbm_find_mask find_mask,
                                      void* user, tsbm_edits** edits);
/* Strokes that are live or on offer stay on top of the edit. One that is this very edit ends. */
TSBM_API tsbm_status tsbm_world_apply(tsbm_world* world, const void* edit, size_t byte_count);
TSBM_API tsbm_status tsbm_world_undo(tsbm_world* world);
TSBM_API tsbm_status tsbm_world_redo(tsbm_world* world);

/* Any edit that the history holds can be changed, and later ones are done again over the change.
 * An edit's id counts up from 1. These give those in force, oldest first, and the last, or 0. */
TSBM_API tsbm_status tsbm_world_history(const tsbm_world* world, uint64_t* out, size_t capacity,
                                        size_t* count);
TSBM_API tsbm_status tsbm_world_last_edit(const tsbm_world* world, uint64_t* id);
TSBM_API tsbm_status tsbm_world_edit_at(const tsbm_world* world, uint64_t id, void* out,
                                        size_t capacity, size_t* count);
TSBM_API tsbm_status tsbm_world_take_back(tsbm_world* world, uint64_t id);
TSBM_API tsbm_status tsbm_world_put_back(tsbm_world* world, uint64_t id);
TSBM_API tsbm_status tsbm_world_replace(tsbm_world* world, uint64_t id, const void* edit,
                                        size_t byte_count);

/* A live stroke begins as a stroke with a spacing, and ends as the edit that gives what was drawn.
 * Reads and queries show it at once. A point's strength is the pen's pressure, and scales
 * the brush's strength. To rest is to dab again on the last point. */
TSBM_API tsbm_status tsbm_stroke_begin(tsbm_world* world, const void* edit, size_t byte_count);
/* From one `brush` line, whose first word may be left out. A spacing of 0 is a quarter of the
 * half-side. `find_mask` may be null. */
TSBM_API tsbm_status tsbm_stroke_begin_text(tsbm_world* world, const char* brush,
                                            const tsbm_point* point, double spacing, int32_t curve,
                                            tsbm_find_mask find_mask, void* user);
TSBM_API tsbm_status tsbm_stroke_extend(tsbm_world* world, const tsbm_point* point);
TSBM_API tsbm_status tsbm_stroke_rest(tsbm_world* world, uint32_t dabs);
TSBM_API tsbm_status tsbm_stroke_end(tsbm_world* world, void* out, size_t capacity, size_t* count);
/* Ends it for a server to put in order. It shows as if live until it, or a later offer, comes back
 * and is applied. The next stroke may begin at once. Cancelling drops the live stroke, or if
 * there is none, the oldest on offer. */
TSBM_API tsbm_status tsbm_stroke_offer(tsbm_world* world, void* out, size_t capacity,
                                       size_t* count);
TSBM_API tsbm_status tsbm_stroke_cancel(tsbm_world* world);

/* What has changed, by any means, since this last gave TSBM_OK. */
TSBM_API tsbm_status tsbm_world_take_changes(tsbm_world* world, tsbm_change* out, size_t capacity,
                                             size_t* count);
/* TSBM_UINT32 is exact, TSBM_UINT16 rounded, and TSBM_FLOAT heights. Past the world's edge lie the
 * edge's posts. Rows start `pitch` posts apart; 0 is the region's cols. An unknown layer fails. */
TSBM_API tsbm_status tsbm_world_read(tsbm_world* world, const char* layer,
                                     const tsbm_region* region, int32_t type, void* posts,
                                     size_t capacity_bytes, size_t pitch);
/* The same for every 2^level-th post: the region's (c, r) is post (c << level, r << level). */
TSBM_API tsbm_status tsbm_world_read_level(tsbm_world* world, const char* layer,
                                           const tsbm_region* region, int32_t level, int32_t type,
                                           void* posts, size_t capacity_bytes, size_t pitch);
/* For a region within the bounds: the smooth unit normal of each post, as X, Y and up. */
TSBM_API tsbm_status tsbm_world_read_normals(tsbm_world* world, const tsbm_region* region,
                                             float* normals, size_t capacity);
/* Likewise, `channels` weights a post, of the drawn layers from `first_layer`. All sum to 255. */
TSBM_API tsbm_status tsbm_world_read_splat(tsbm_world* world, const tsbm_region* region,
                                           int32_t first_layer, int32_t channels, uint8_t* weights,
                                           size_t capacity);

typedef struct tsbm_vector { /* A place or a direction. */
  double x;
  double y;
  double height;
} tsbm_vector;

/* The surface is two triangles a cell, which meet on the diagonal from post (c, r) to post
 * (c + 1, r + 1). This sets the height of each place. Past the world's edge lies the edge's. */
TSBM_API tsbm_status tsbm_world_heights_at(tsbm_world* world, tsbm_vector* places,
                                           size_t place_count);
TSBM_API tsbm_status tsbm_world_normal_at(tsbm_world* world, double x, double y,
                                          tsbm_vector* normal);
/* Where a ray first meets the surface, from above or below, within `reach`, which may be infinite.
 * If it does not, `met` gets 0. */
TSBM_API tsbm_status tsbm_world_raycast(tsbm_world* world, const tsbm_vector* origin,
                                        const tsbm_vector* direction, double reach,
                                        tsbm_vector* place, int32_t* met);
/* The heights of a region's lowest and highest post, without a scan. */
TSBM_API tsbm_status tsbm_world_range(tsbm_world* world, const tsbm_region* region, double* low,
                                      double* high);

/* The world's hash, as if all posts outside the region were at their base. */
TSBM_API tsbm_status tsbm_world_hash(tsbm_world* world, const tsbm_region* region, uint64_t* hash);

/* To resync, a peer sends its inventory, and restores the tiles that you find to differ. With no
 * inventory, those are all that have changed: a saved game. Restoring a tile that differs ends all
 * undo. */
TSBM_API tsbm_status tsbm_world_inventory(const tsbm_world* world, void* out, size_t capacity,
                                          size_t* count);
TSBM_API tsbm_status tsbm_world_differences(tsbm_world* world, const void* inventory,
                                            size_t byte_count, tsbm_tile* out, size_t capacity,
                                            size_t* count);
TSBM_API tsbm_status tsbm_world_save_tile(tsbm_world* world, const tsbm_tile* tile, void* out,
                                          size_t capacity, size_t* count);
TSBM_API tsbm_status tsbm_world_restore_tile(tsbm_world* world, const void* bytes,
                                             size_t byte_count);
/* Gives store_tile each tile that it has not seen as it is. To go on later, the next world takes
 * this one's hash as its starting_hash, and resumes from its inventory. */
TSBM_API tsbm_status tsbm_world_store_all(tsbm_world* world);
TSBM_API tsbm_status tsbm_world_resume(tsbm_world* world, const void* inventory, size_t byte_count);
/* What a tile of TSBM_TILE_POSTS exact posts adds, modulo 2^64, to a world's hash. */
TSBM_API tsbm_status tsbm_tile_hash(const tsbm_spec* spec, const tsbm_tile* tile,
                                    const uint32_t* posts, size_t post_count, uint64_t* hash);

typedef struct tsbm_replay tsbm_replay; /* Edits, checked, of which any window can be computed. */

/* The bounds may be null, for the edits' own. */
TSBM_API tsbm_status tsbm_replay_make(const tsbm_edits* edits, const tsbm_region* bounds,
                                      const tsbm_masks* masks, tsbm_replay** replay);
/* A world with no history whose bounds are the window, or for null, the whole. It has the bits that
 * it has in the whole, and costs only the edits that it depends on. The options may be null. */
TSBM_API tsbm_status tsbm_replay_window(const tsbm_replay* replay, const tsbm_region* window,
                                        const tsbm_world_options* options, tsbm_world** world);

typedef struct tsbm_path_report { /* The last three are the greatest along the centre line. */
  int64_t line;
  double length;
  double grade; /* Rise over run. */
  double cut;
  double fill;
} tsbm_path_report;

/* For a world from tsbm_replay_window: each path with a grade or a bank that it depended on. */
TSBM_API tsbm_status tsbm_world_paths(const tsbm_world* world, tsbm_path_report* out,
                                      size_t capacity, size_t* count);

/* ---- A host and its guests. They take and give bytes, in pieces of any size, over any transport
 * that keeps their order. One thread at a time may use a host or a guest, and its world. ---- */

typedef struct tsbm_host tsbm_host;
typedef struct tsbm_guest tsbm_guest;

typedef struct tsbm_allowance { /* For each player. 0 takes the default, which suits strangers. */
  size_t size;
  int64_t most_work; /* In one edit, or in a burst of them. */
  int64_t work_a_second;
  int64_t most_edits; /* In a burst. */
  int64_t edits_a_second;
  size_t most_edit_bytes;
  size_t most_world_bytes; /* Of new tiles, from all their edits. */
  size_t catch_up_bytes_a_second;
} tsbm_allowance;

/* Sees each edit, undo and redo that the host would accept. To refuse it, give another status than
 * TSBM_OK, and if you like, text for the guest in `reason`. It may read the world. */
enum { TSBM_REASON_BYTES = 256 };
typedef tsbm_status (*tsbm_allow)(void* user, uint64_t player, const void* edit, size_t byte_count,
                                  const tsbm_cost* cost, void* reason);

/* Guests may use the layers that the world has, and the masks listed, or if none is, all that the
 * world's tsbm_masks holds. `allowance` and `allow` may be null. */
TSBM_API tsbm_status tsbm_host_make(tsbm_world* world, const tsbm_allowance* allowance,
                                    const uint64_t* listed_masks, size_t mask_count,
                                    tsbm_allow allow, void* user, tsbm_host** host);
/* For each new connection. `player` is the game's own number, the same after a reconnection.
 * `allowance` may be null, for the host's. */
TSBM_API tsbm_status tsbm_host_connect(tsbm_host* host, uint64_t player,
                                       const tsbm_allowance* allowance);
/* Unless `forget` is set, the player's undo and allowance are kept for their return. */
TSBM_API tsbm_status tsbm_host_disconnect(tsbm_host* host, uint64_t player, int32_t forget);
/* A refused edit is no failure. After a failure, whose earlier messages still count, send the
 * player's output and close the connection. */
TSBM_API tsbm_status tsbm_host_receive(tsbm_host* host, uint64_t player, const void* bytes,
                                       size_t byte_count);
/* What to send now. Call it for every player every frame. */
TSBM_API tsbm_status tsbm_host_take_output(tsbm_host* host, uint64_t player, void* out,
                                           size_t capacity, size_t* count);
/* An edit, undo or redo of the game's own. */
TSBM_API tsbm_status tsbm_host_apply(tsbm_host* host, const void* edit, size_t byte_count);

typedef struct tsbm_guest_state {
  size_t size;
  size_t pending;  /* Edits that the host has yet to answer. */
  int32_t in_step; /* It has caught up. Before that, its world's spec may change. */
} tsbm_guest_state;

/* The world may be any that has the host's masks. It is sent what it lacks, or if the host's spec
 * is another, it starts afresh with that. Read it and draw live strokes on it as on any other.
 * Until the guest is freed, strokes end, and all other changes are made, only through the guest. */
TSBM_API tsbm_status tsbm_guest_make(tsbm_world* world, tsbm_guest** guest);
TSBM_API tsbm_status tsbm_guest_info(const tsbm_guest* guest, tsbm_guest_state* state);
/* For each new connection. Edits that were not answered are sent again, and count once. */
TSBM_API tsbm_status tsbm_guest_connect(tsbm_guest* guest);
/* After a failure, whose earlier messages still count, close the connection. */
TSBM_API tsbm_status tsbm_guest_receive(tsbm_guest* guest, const void* bytes, size_t byte_count);
TSBM_API tsbm_status tsbm_guest_take_output(tsbm_guest* guest, void* out, size_t capacity,
                                            size_t* count);
/* These ask the host. A stroke shows until the answer. An undo is of the player's own last edit. */
TSBM_API tsbm_status tsbm_guest_end_stroke(tsbm_guest* guest);
TSBM_API tsbm_status tsbm_guest_apply(tsbm_guest* guest, const void* edit, size_t byte_count);
/* Fails with the oldest refusal that it has not yet given, or gives TSBM_OK if there is none. */
TSBM_API tsbm_status tsbm_guest_take_refusal(tsbm_guest* guest);

/* ---- Allocators of pages. They never touch the pages themselves. ---- */

typedef struct tsbm_pages tsbm_pages;
/* A call that an allocator lacks gives TSBM_BAD_VALUE. The first has them all. */
enum {
  TSBM_FIRST_FIT = 0, /* Exact placement in up to 2^32 pages, with the least metadata. */
  TSBM_PLAIN = 1,     /* The same placements, simply and slowly. */
  TSBM_GAP = 2,       /* Constant time, in up to 2^48 pages. It grows a node for each allocation. */
  TSBM_LOCK_FREE = 3  /* Runs of up to 32 pages, which threads may allocate and release at once. */
};
enum {
  TSBM_PLACE_ANY = 0,   /* Fails only if there is no place. */
  TSBM_PLACE_QUICK = 1, /* Passes over tight places that are slow to find. */
  TSBM_PLACE_TOP = 2    /* The highest that fits. */
};

typedef struct tsbm_run {
  uint64_t first;
  uint64_t count;
  uint64_t id; /* Names the allocation. It is `first`, except with TSBM_GAP. */
} tsbm_run;

typedef struct tsbm_pages_state {
  size_t size;
  uint64_t pages;
  uint64_t used;
  uint64_t largest_free_run; /* At most 32 with TSBM_LOCK_FREE. */
  uint64_t metadata_bytes;
} tsbm_pages_state;

/* Gives the alignment of the allocation at `first`, or 0 if it must stay where it is. */
typedef uint64_t (*tsbm_alignment_of)(void* user, uint64_t first);
/* Tells of a move, to pages that were free before the call. The copying is yours. */
typedef void (*tsbm_moved)(void* user, uint64_t from, uint64_t to, uint64_t count);

/* TSBM_FIRST_FIT keeps an index for each of `alignments`, which makes it quick to meet. */
TSBM_API tsbm_status tsbm_pages_make(int32_t allocator, uint64_t page_count,
                                     const uint64_t* alignments, size_t alignment_count,
                                     tsbm_pages** pages);
TSBM_API tsbm_status tsbm_pages_allocate(tsbm_pages* pages, uint64_t count, uint64_t alignment,
                                         int32_t place, tsbm_run* run);
/* Allocates just those pages, with `first` as their id. */
TSBM_API tsbm_status tsbm_pages_reserve(tsbm_pages* pages, uint64_t first, uint64_t count);
/* In place. */
TSBM_API tsbm_status tsbm_pages_resize(tsbm_pages* pages, uint64_t id, uint64_t count);
/* Moves the allocation at page `from` to pages that are all free. With TSBM_GAP it keeps its id,
 * as it does when defragmenting moves it, and this takes a step for each allocation. */
TSBM_API tsbm_status tsbm_pages_move(tsbm_pages* pages, uint64_t from, uint64_t to);
TSBM_API tsbm_status tsbm_pages_release(tsbm_pages* pages, uint64_t id);
TSBM_API tsbm_status tsbm_pages_reset(tsbm_pages* pages);
/* Grows or shrinks the heap, but never cuts off an allocation. */
TSBM_API tsbm_status tsbm_pages_set_count(tsbm_pages* pages, uint64_t page_count);
TSBM_API tsbm_status tsbm_pages_info(const tsbm_pages* pages, tsbm_pages_state* state);
/* The allocations, lowest first. */
TSBM_API tsbm_status tsbm_pages_list(const tsbm_pages* pages, tsbm_run* out, size_t capacity,
                                     size_t* count);
/* Moves at most `budget` pages, to gather the free ones. Call it until it moves none.
 * `alignment_of` may be null, for 1, and so may `user`. Neither callback may use the heap. */
TSBM_API tsbm_status tsbm_pages_defragment(tsbm_pages* pages, uint64_t budget,
                                           tsbm_alignment_of alignment_of, tsbm_moved moved,
                                           void* user, uint64_t* pages_moved);
/* The bytes of mipfield-heap(5). They say how many pages there are, up to `most_pages`. If that
 * is 0, the limit is 2^28 pages, or as many as the heap has already; with TSBM_GAP it is 2^48.
 * Ids are not saved: tsbm_pages_list gives the new ones. */
TSBM_API tsbm_status tsbm_pages_save(const tsbm_pages* pages, void* out, size_t capacity,
                                     size_t* count);
TSBM_API tsbm_status tsbm_pages_restore(tsbm_pages* pages, const void* bytes, size_t byte_count,
                                        uint64_t most_pages);
/* Reads all of the metadata, and gives TSBM_DAMAGED if it disagrees with itself. */
TSBM_API tsbm_status tsbm_pages_validate(const tsbm_pages* pages);

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
