// Edits and lists of them. An edit is the bytes of its record: to apply, to send and to log.
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;
using static Tsbm.Interop;
using static Tsbm.Native;

namespace Tsbm {

public static class Edit {
  /// <summary>A dab is a stroke of one point, and a scatter has two corners.</summary>
  public static byte[] Make(Spec spec, EditKind kind, Brush brush = null, Point[] points = null,
                            ulong[] moreMasks = null) =>
      Items(256, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_edit_make(
          spec, kind, brush, moreMasks, Count(moreMasks), points, Count(points), r, n, out c));

  public static Cost Cost(Spec spec, byte[] edit) {
    var cost = new Cost { size = SizeOf<Cost>() };
    Check(tsbm_edit_cost(spec, edit, Count(edit), ref cost));
    return cost;
  }

  public static ulong[] Masks(byte[] edit) =>
      Items(1, (ulong[] r, UIntPtr n, out UIntPtr c) =>
                   tsbm_edit_masks(edit, Count(edit), r, n, out c));
}

// The files that a stroke file may read, where the library's callbacks can find them.
sealed class FolderCallbacks : IDisposable {
  internal static readonly ReadFile Reader = Read;
  internal static readonly FindMask Finder = Find;

  readonly string top;
  readonly Func<string, ulong> findMask;
  GCHandle pin; // The library reads the bytes after the callback returns.

  internal FolderCallbacks(string folder, Func<string, ulong> findMask) {
    if (!Directory.Exists(folder)) throw new DirectoryNotFoundException("no folder " + folder);
    top = Path.GetFullPath(folder).TrimEnd(Path.DirectorySeparatorChar) +
          Path.DirectorySeparatorChar;
    this.findMask = findMask;
  }

  public void Dispose() {
    if (pin.IsAllocated) pin.Free();
  }

  // Null outside the folder. A link may lead anywhere, so none is followed.
  byte[] Bytes(string path) {
    string file = Path.GetFullPath(Path.Combine(top, path));
    if (!file.StartsWith(top, StringComparison.Ordinal) || !File.Exists(file)) return null;
    for (string part = file; part.Length > top.Length; part = Path.GetDirectoryName(part)) {
      if ((File.GetAttributes(part) & FileAttributes.ReparsePoint) != 0) return null;
    }
    return File.ReadAllBytes(file);
  }

  [MonoPInvokeCallback(typeof(ReadFile))]
  static Status Read(IntPtr user, IntPtr path, out IntPtr bytes, out UIntPtr byteCount) {
    var self = User<FolderCallbacks>(user);
    byte[] read = null;
    Status status = Guard(() => read = self.Bytes(Text(path)));
    self.Dispose();
    self.pin = Pin(read ?? new byte[0]);
    bytes = self.pin.AddrOfPinnedObject();
    byteCount = Count(read);
    return status == Status.Ok && read == null ? Status.UnknownName : status;
  }

  [MonoPInvokeCallback(typeof(FindMask))]
  static Status Find(IntPtr user, IntPtr path, out ulong hash) {
    ulong found = 0;
    Status status = Guard(() => found = User<FolderCallbacks>(user).findMask(Text(path)));
    hash = found;
    return status;
  }
}

/// <summary>A spec and a list of edits: a stroke file, or a log.</summary>
public sealed class Edits : TsbmObject {
  static readonly FindMask Finder = Find;

  /// <summary>After a salvage, where the log's whole records end.</summary>
  public readonly long? WholeBytes;

  public Edits(Spec spec) : base((out IntPtr r) => tsbm_edits_make(spec, out r)) {}

  /// <summary>From text or a log. findMask gives the hash for a path, as Pack.Find does.</summary>
  public Edits(byte[] bytes, Func<string, ulong> findMask = null, bool salvage = false)
      : this(bytes, findMask, salvage ? new UIntPtr[1] : null) {}

  public Edits(string text, Func<string, ulong> findMask = null)
      : this(Encoding.UTF8.GetBytes(text), findMask) {}

  Edits(byte[] bytes, Func<string, ulong> findMask, UIntPtr[] whole) : base((out IntPtr r) => {
    using (var user = new UserPointer(findMask)) {
      return tsbm_edits_read(bytes, Interop.Count(bytes), FinderFor(findMask), user, whole, out r);
    }
  }) {
    if (whole != null) WholeBytes = (long)whole[0];
  }

  /// <summary>From a stroke file that may include the files in a folder, and name its pictures.
  /// The pictures are imported into masks, unless findMask answers for them.</summary>
  public static Edits ReadFiles(byte[] bytes, string folder, Masks masks,
                                Func<string, ulong> findMask = null) {
    using (var files = new FolderCallbacks(folder, findMask))
    using (var user = new UserPointer(files)) {
      return new Edits((out IntPtr r) => tsbm_edits_read_files(
          bytes, Interop.Count(bytes), FolderCallbacks.Reader,
          findMask == null ? null : FolderCallbacks.Finder, user, masks.Handle, out r));
    }
  }

  internal Edits(Get<IntPtr> make) : base(make) {}
  internal static FindMask FinderFor(Delegate findMask) => findMask == null ? null : Finder;

  [MonoPInvokeCallback(typeof(FindMask))]
  static Status Find(IntPtr user, IntPtr path, out ulong hash) {
    ulong found = 0;
    Status status = Guard(() => found = User<Func<string, ulong>>(user)(Text(path)));
    hash = found;
    return status;
  }

  public Spec Spec => SpecFrom(spec => tsbm_edits_spec(Handle, spec));
  public int Count => (int)Value((out UIntPtr r) => tsbm_edits_count(Handle, out r));

  public byte[] this[int index] =>
      Items(256, (byte[] r, UIntPtr n, out UIntPtr c) =>
                     tsbm_edits_get(Handle, Size(index), r, n, out c));

  public void Add(byte[] edit) => Check(tsbm_edits_add(Handle, edit, Interop.Count(edit)));
  public string ToText() => Encoding.UTF8.GetString(Write(Form.AsText));
  /// <summary>It grows by appending edits to it.</summary>
  public byte[] ToLog() => Write(Form.AsLog);

  byte[] Write(Form form) =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_edits_write(Handle, form, r, n, out c));
}

}
