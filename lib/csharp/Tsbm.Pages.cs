// Allocators of pages.
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using static Tsbm.Interop;
using static Tsbm.Native;

namespace Tsbm {

/// <summary>A call that its allocator lacks throws. FirstFit has them all.</summary>
public sealed class Pages : TsbmObject {
  sealed class Defragmenting {
    internal Action<ulong, ulong, ulong> Moved;
    internal Func<ulong, ulong> AlignmentOf;
    internal readonly Stack<Tuple<ulong, ulong>> Moves = new Stack<Tuple<ulong, ulong>>();
  }

  static readonly AlignmentOf Aligner = Align;
  static readonly Moved Mover = Report;

  public Pages(ulong count, PageAllocator allocator = PageAllocator.FirstFit,
               ulong[] alignments = null)
      : base((out IntPtr r) =>
                 tsbm_pages_make(allocator, count, alignments, Count(alignments), out r)) {}

  public PagesState State {
    get {
      var state = new PagesState { size = SizeOf<PagesState>() };
      Check(tsbm_pages_info(Handle, ref state));
      return state;
    }
  }

  /// <summary>Null if there is no room.</summary>
  public Run? Allocate(ulong count, ulong alignment = 1, Place place = Place.Any) {
    Run run;
    Status status = tsbm_pages_allocate(Handle, count, alignment, place, out run);
    if (status == Status.NoRoom) return null;
    Check(status);
    return run;
  }

  public void Reserve(ulong first, ulong count) => Check(tsbm_pages_reserve(Handle, first, count));
  public void Resize(ulong id, ulong count) => Check(tsbm_pages_resize(Handle, id, count));
  public void Move(ulong from, ulong to) => Check(tsbm_pages_move(Handle, from, to));
  public void Release(ulong id) => Check(tsbm_pages_release(Handle, id));
  public void Reset() => Check(tsbm_pages_reset(Handle));
  public void SetCount(ulong count) => Check(tsbm_pages_set_count(Handle, count));
  public void Validate() => Check(tsbm_pages_validate(Handle));

  public Run[] Runs() =>
      Items(0, (Run[] r, UIntPtr n, out UIntPtr c) => tsbm_pages_list(Handle, r, n, out c));

  public byte[] Save() =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_pages_save(Handle, r, n, out c));

  /// <summary>Refuses more than mostPages, or for 0, than the library's default.</summary>
  public void Restore(byte[] saved, ulong mostPages = 0) =>
      Check(tsbm_pages_restore(Handle, saved, Count(saved), mostPages));

  /// <summary>Calls moved(from, to, count), and gives the pages moved. An alignment of 0 pins a
  /// run. If either delegate throws, every move of this call is undone.</summary>
  public ulong Defragment(ulong budget, Action<ulong, ulong, ulong> moved,
                          Func<ulong, ulong> alignmentOf = null) {
    var call = new Defragmenting { Moved = moved, AlignmentOf = alignmentOf };
    using (var user = new UserPointer(call)) {
      ulong count;
      Status status = tsbm_pages_defragment(Handle, budget, alignmentOf == null ? null : Aligner,
                                            moved == null ? null : Mover, user, out count);
      Exception cause = TakeThrown();
      Check(status);
      if (cause != null) {
        foreach (var move in call.Moves) Move(move.Item2, move.Item1);
        ExceptionDispatchInfo.Capture(cause).Throw();
      }
      return count;
    }
  }

  [MonoPInvokeCallback(typeof(AlignmentOf))]
  static ulong Align(IntPtr user, ulong first) {
    ulong alignment = 0;
    Guard(() => alignment = User<Defragmenting>(user).AlignmentOf(first));
    return alignment;
  }

  [MonoPInvokeCallback(typeof(Moved))]
  static void Report(IntPtr user, ulong from, ulong to, ulong count) {
    var call = User<Defragmenting>(user);
    call.Moves.Push(Tuple.Create(from, to));
    Guard(() => call.Moved(from, to, count));
  }
}

}
