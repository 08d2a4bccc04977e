// The functions of <tsbm/tsbm.h>.
using System;
using System.Runtime.InteropServices;

namespace Tsbm {

static class Native {
#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
  const string Library = "__Internal"; // There, tsbm.cpp is compiled into the game.
#else
  const string Library = "tsbm";
#endif
  const CallingConvention C = CallingConvention.Cdecl;

  [UnmanagedFunctionPointer(C)]
  internal delegate Status FindMask(IntPtr user, IntPtr path, out ulong hash);
  [UnmanagedFunctionPointer(C)]
  internal delegate Status ReadFile(IntPtr user, IntPtr path, out IntPtr bytes,
      out UIntPtr byteCount);
  [UnmanagedFunctionPointer(C)]
  internal delegate Status LoadTile(IntPtr user, ref Tile tile, IntPtr posts);
  [UnmanagedFunctionPointer(C)]
  internal delegate Status StoreTile(IntPtr user, ref Tile tile, IntPtr posts);
  [UnmanagedFunctionPointer(C)]
  internal delegate IntPtr AllocateTile(IntPtr user);
  [UnmanagedFunctionPointer(C)]
  internal delegate void FreeTile(IntPtr user, IntPtr memory);
  [UnmanagedFunctionPointer(C)]
  internal delegate void Job(IntPtr batch, int index);
  [UnmanagedFunctionPointer(C)]
  internal delegate void RunJobs(IntPtr user, int count, IntPtr job, IntPtr batch);
  [UnmanagedFunctionPointer(C)]
  internal delegate Status Allow(IntPtr user, ulong player, IntPtr edit, UIntPtr byteCount,
      ref Cost cost, IntPtr reason);
  [UnmanagedFunctionPointer(C)]
  internal delegate ulong AlignmentOf(IntPtr user, ulong first);
  [UnmanagedFunctionPointer(C)]
  internal delegate void Moved(IntPtr user, ulong from, ulong to, ulong count);

  [DllImport(Library, CallingConvention = C)]
  internal static extern int tsbm_version();
  [DllImport(Library, CallingConvention = C)]
  internal static extern IntPtr tsbm_status_name(Status status);
  [DllImport(Library, CallingConvention = C)]
  internal static extern IntPtr tsbm_message();
  [DllImport(Library, CallingConvention = C)]
  internal static extern long tsbm_line();
  [DllImport(Library, CallingConvention = C)]
  internal static extern void tsbm_free(IntPtr handle);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_masks_make(UIntPtr budgetBytes, out IntPtr masks);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_masks_decode(Handle masks, byte[] bytes, UIntPtr byteCount,
      out ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_masks_encode(Handle masks, ulong hash, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_masks_info(Handle masks, ulong hash, ref MaskInfo info);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_masks_level(Handle masks, ulong hash, int level,
      [Out] ushort[] result, UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_masks_list(Handle masks, [Out] ulong[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_masks_remove(Handle masks, ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_import_pixels(Handle masks, ref Pixels layout, IntPtr bytes,
      UIntPtr byteCount, byte[] options, out ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_import_file(Handle masks, byte[] name, byte[] bytes,
      UIntPtr byteCount, byte[] options, out ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_import_tip(Handle masks, Handle tips, UIntPtr index,
      byte[] options, out ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern IntPtr tsbm_findings();
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_set_open(byte[] name, IntPtr bytes, UIntPtr byteCount,
      out IntPtr tips);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_set_count(Handle tips, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_set_name(Handle tips, UIntPtr index, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pack_open(IntPtr bytes, UIntPtr byteCount, out IntPtr pack);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pack_count(Handle pack, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pack_name(Handle pack, UIntPtr index, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pack_find(Handle pack, byte[] name, out ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pack_info(Handle pack, UIntPtr index, ref MaskInfo info);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pack_load(Handle pack, ulong hash, Handle masks);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_packer_make(out IntPtr packer);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_packer_add(Handle packer, byte[] name, Handle masks,
      ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_packer_write(Handle packer, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_brush_init([In, Out] Brush brush, UIntPtr size);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_dab_bounds(Handle masks, Brush brush, double cell, double x,
      double y, out Region bounds);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_dab(Handle masks, Brush brush, double cell, double x, double y,
      ref Region region, [Out] uint[] weights, UIntPtr capacity, UIntPtr pitch);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edit_make(Spec spec, EditKind kind, Brush brush,
      ulong[] moreMasks, UIntPtr maskCount, Point[] points, UIntPtr pointCount, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edit_cost(Spec spec, byte[] edit, UIntPtr byteCount,
      ref Cost cost);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edit_masks(byte[] edit, UIntPtr byteCount,
      [Out] ulong[] result, UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_make(Spec spec, out IntPtr edits);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_read(byte[] bytes, UIntPtr byteCount, FindMask findMask,
      IntPtr user, [Out] UIntPtr[] wholeBytes, out IntPtr edits);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_read_files(byte[] bytes, UIntPtr byteCount,
      ReadFile readFile, FindMask findMask, IntPtr user, Handle masks, out IntPtr edits);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_write(Handle edits, Form form, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_spec(Handle edits, [In, Out] Spec spec);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_count(Handle edits, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_get(Handle edits, UIntPtr index, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_edits_add(Handle edits, byte[] edit, UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_make(Spec spec, Handle masks, NativeOptions options,
      out IntPtr world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_spec(Handle world, [In, Out] Spec spec);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_info(Handle world, ref WorldState state);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_layers(Handle world, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_edit(Handle world, byte[] text, FindMask findMask,
      IntPtr user);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_parse(Handle world, byte[] text, FindMask findMask,
      IntPtr user, out IntPtr edits);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_apply(Handle world, byte[] edit, UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_undo(Handle world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_redo(Handle world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_stroke_begin(Handle world, byte[] edit, UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_stroke_begin_text(Handle world, byte[] brush, ref Point point,
      double spacing, bool curve, FindMask findMask, IntPtr user);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_stroke_extend(Handle world, ref Point point);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_stroke_rest(Handle world, uint dabs);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_stroke_end(Handle world, [Out] byte[] result, UIntPtr capacity,
      out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_stroke_offer(Handle world, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_stroke_cancel(Handle world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_take_changes(Handle world, [Out] Change[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_read(Handle world, byte[] layer, ref Region region,
      Sample type, IntPtr posts, UIntPtr capacityBytes, UIntPtr pitch);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_hash(Handle world, ref Region region, out ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_inventory(Handle world, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_differences(Handle world, byte[] inventory,
      UIntPtr byteCount, [Out] Tile[] result, UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_save_tile(Handle world, ref Tile tile,
      [Out] byte[] result, UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_restore_tile(Handle world, byte[] bytes,
      UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_store_all(Handle world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_resume(Handle world, byte[] inventory,
      UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_tile_hash(Spec spec, ref Tile tile, uint[] posts,
      UIntPtr postCount, out ulong hash);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_replay_make(Handle edits, Region[] bounds, Handle masks,
      out IntPtr replay);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_replay_window(Handle replay, Region[] window,
      NativeOptions options, out IntPtr world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_paths(Handle world, [Out] PathReport[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_from_heights(Spec spec, Sample type, IntPtr bytes,
      UIntPtr byteCount, Handle masks, NativeOptions options, out IntPtr world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_save(Handle world, [Out] byte[] result, UIntPtr capacity,
      out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_load(byte[] bytes, UIntPtr byteCount, Handle masks,
      NativeOptions options, ulong mostBytes, out IntPtr world);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_saved_masks(byte[] bytes, UIntPtr byteCount,
      [Out] ulong[] result, UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_history(Handle world, [Out] ulong[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_last_edit(Handle world, out ulong id);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_edit_at(Handle world, ulong id, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_take_back(Handle world, ulong id);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_put_back(Handle world, ulong id);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_replace(Handle world, ulong id, byte[] edit,
      UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_read_level(Handle world, byte[] layer, ref Region region,
      int level, Sample type, IntPtr posts, UIntPtr capacityBytes, UIntPtr pitch);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_read_normals(Handle world, ref Region region,
      [Out] float[] normals, UIntPtr capacity);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_read_splat(Handle world, ref Region region,
      int firstLayer, int channels, [Out] byte[] weights, UIntPtr capacity);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_heights_at(Handle world, ref Vector places,
      UIntPtr placeCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_normal_at(Handle world, double x, double y,
      out Vector normal);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_raycast(Handle world, ref Vector origin,
      ref Vector direction, double reach, out Vector place, out int met);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_world_range(Handle world, ref Region region, out double low,
      out double high);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_host_make(Handle world, Allowance allowance,
      ulong[] listedMasks, UIntPtr maskCount, Allow allow, IntPtr user, out IntPtr host);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_host_connect(Handle host, ulong player, Allowance allowance);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_host_disconnect(Handle host, ulong player, bool forget);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_host_receive(Handle host, ulong player, byte[] bytes,
      UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_host_take_output(Handle host, ulong player,
      [Out] byte[] result, UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_host_apply(Handle host, byte[] edit, UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_make(Handle world, out IntPtr guest);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_info(Handle guest, ref GuestState state);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_connect(Handle guest);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_receive(Handle guest, byte[] bytes, UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_take_output(Handle guest, [Out] byte[] result,
      UIntPtr capacity, out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_end_stroke(Handle guest);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_apply(Handle guest, byte[] edit, UIntPtr byteCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_guest_take_refusal(Handle guest);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_make(PageAllocator allocator, ulong pageCount,
      ulong[] alignments, UIntPtr alignmentCount, out IntPtr pages);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_allocate(Handle pages, ulong count, ulong alignment,
      Place place, out Run run);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_reserve(Handle pages, ulong first, ulong count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_resize(Handle pages, ulong id, ulong count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_move(Handle pages, ulong from, ulong to);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_release(Handle pages, ulong id);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_reset(Handle pages);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_set_count(Handle pages, ulong pageCount);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_info(Handle pages, ref PagesState state);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_list(Handle pages, [Out] Run[] result, UIntPtr capacity,
      out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_defragment(Handle pages, ulong budget,
      AlignmentOf alignmentOf, Moved moved, IntPtr user, out ulong pagesMoved);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_save(Handle pages, [Out] byte[] result, UIntPtr capacity,
      out UIntPtr count);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_restore(Handle pages, byte[] bytes, UIntPtr byteCount,
      ulong mostPages);
  [DllImport(Library, CallingConvention = C)]
  internal static extern Status tsbm_pages_validate(Handle pages);
}

}
