// Edits, worlds and replays. An edit is the bytes of its record: to apply, to send and to log.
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

/// <summary>As tsbm_world_options. What a delegate throws comes out of the world's call, which then
/// changes nothing, or if the call succeeds all the same, goes to TsbmException.Ignored. A world
/// that its own delegates can reach is freed only by Dispose.</summary>
public sealed class WorldOptions {
  public long BudgetBytes, UndoBytes, MostWork, MostEditBytes;
  public ulong StartingHash;
  public int Workers;
  /// <summary>Each gets the tile's 4096 exact posts, in an array that is used again.</summary>
  public Action<Tile, uint[]> LoadTile, StoreTile;
  public Func<IntPtr> AllocateTile;
  public Action<IntPtr> FreeTile;
  /// <summary>Such as (count, job) => Parallel.For(0, count, job).</summary>
  public Action<int, Action<int>> RunJobs;

  internal WorldOptions Clone() => (WorldOptions)MemberwiseClone();
}

// A world's options, where the library's callbacks can find them.
sealed class WorldCallbacks {
  static readonly LoadTile Loader = Load;
  static readonly StoreTile Storer = Store;
  static readonly AllocateTile Allocator = Allocate;
  static readonly FreeTile Freer = Free;
  static readonly RunJobs Runner = Run;

  internal readonly GCHandle Self;
  internal readonly NativeOptions Native;
  readonly WorldOptions options;
  readonly uint[] posts = new uint[Constants.TilePosts];
  readonly byte[] bytes = new byte[Constants.TileBytes];

  internal WorldCallbacks(WorldOptions given) {
    options = given?.Clone() ?? new WorldOptions();
    Native = new NativeOptions {
      budgetBytes = Size(options.BudgetBytes), undoBytes = Size(options.UndoBytes),
      mostWork = options.MostWork, startingHash = options.StartingHash, workers = options.Workers,
      mostEditBytes = Size(options.MostEditBytes),
      loadTile = Pointer(options.LoadTile, Loader), storeTile = Pointer(options.StoreTile, Storer),
      allocateTile = Pointer(options.AllocateTile, Allocator),
      freeTile = Pointer(options.FreeTile, Freer), runJobs = Pointer(options.RunJobs, Runner)
    };
    Self = GCHandle.Alloc(this);
    Native.user = GCHandle.ToIntPtr(Self);
  }

  static IntPtr Pointer<T>(Delegate given, T callback) =>
      given == null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(callback);

  uint[] PostsAt(IntPtr memory) {
    Marshal.Copy(memory, bytes, 0, bytes.Length);
    Buffer.BlockCopy(bytes, 0, posts, 0, bytes.Length);
    return posts;
  }

  [MonoPInvokeCallback(typeof(LoadTile))]
  static Status Load(IntPtr user, ref Tile tile, IntPtr memory) {
    var self = User<WorldCallbacks>(user);
    Tile which = tile;
    return Guard(() => {
      self.options.LoadTile(which, self.PostsAt(memory));
      Buffer.BlockCopy(self.posts, 0, self.bytes, 0, self.bytes.Length);
      Marshal.Copy(self.bytes, 0, memory, self.bytes.Length);
    });
  }

  [MonoPInvokeCallback(typeof(StoreTile))]
  static Status Store(IntPtr user, ref Tile tile, IntPtr memory) {
    var self = User<WorldCallbacks>(user);
    Tile which = tile;
    return Guard(() => self.options.StoreTile(which, self.PostsAt(memory)));
  }

  [MonoPInvokeCallback(typeof(AllocateTile))]
  static IntPtr Allocate(IntPtr user) {
    IntPtr memory = IntPtr.Zero;
    Guard(() => memory = User<WorldCallbacks>(user).options.AllocateTile());
    return memory;
  }

  [MonoPInvokeCallback(typeof(FreeTile))]
  static void Free(IntPtr user, IntPtr memory) =>
      Guard(() => User<WorldCallbacks>(user).options.FreeTile(memory));

  [MonoPInvokeCallback(typeof(RunJobs))]
  static void Run(IntPtr user, int count, IntPtr pointer, IntPtr batch) {
    Job job = Marshal.GetDelegateForFunctionPointer<Job>(pointer);
    var self = User<WorldCallbacks>(user);
    Status status = Guard(() => self.options.RunJobs(count, index => job(batch, index)));
    if (status != Status.Ok) job(batch, Constants.JobsFailed);
  }
}

/// <summary>One thread at a time may use it, and a call that fails changes nothing.</summary>
public sealed class World : TsbmObject {
  public const string Height = "height";

  public World(Spec spec, Masks masks, WorldOptions options = null)
      : this(new WorldCallbacks(options), spec, masks) {}

  World(WorldCallbacks callbacks, Spec spec, Masks masks)
      : base((out IntPtr r) => tsbm_world_make(spec, masks.Handle, callbacks.Native, out r),
             callbacks.Self) {}

  internal World(WorldCallbacks callbacks, Replay replay, Region[] window)
      : base((out IntPtr r) => tsbm_replay_window(replay.Handle, window, callbacks.Native, out r),
             callbacks.Self) {}

  /// <summary>The world that a whole stroke file makes. Bounds stand in for its own. The text
  /// may include the files in the folder, and name its pictures.</summary>
  public static World FromStrokes(string text, Masks masks = null,
                                  Func<string, ulong> findMask = null, Region? bounds = null,
                                  WorldOptions options = null, string folder = null) {
    using (var none = new Masks())
    using (var edits = folder == null
               ? new Edits(text, findMask)
               : Edits.ReadFiles(Encoding.UTF8.GetBytes(text), folder, masks ?? none, findMask))
    using (var replay = new Replay(edits, masks ?? none, bounds)) {
      return replay.Window(null, options);
    }
  }

  public Spec Spec => SpecFrom(spec => tsbm_world_spec(Handle, spec));

  public WorldState State {
    get {
      var state = new WorldState { size = SizeOf<WorldState>() };
      Check(tsbm_world_info(Handle, ref state));
      return state;
    }
  }

  public string[] Layers() =>
      Text((byte[] r, UIntPtr n, out UIntPtr c) => tsbm_world_layers(Handle, r, n, out c))
          .Split(' ');

  /// <summary>Each path with a grade or a bank, in the replay that made this world.</summary>
  public PathReport[] Paths() =>
      Items(0, (PathReport[] r, UIntPtr n, out UIntPtr c) => tsbm_world_paths(Handle, r, n, out c));

  public ulong Hash() => State.Hash;
  public ulong Hash(Region region) =>
      Value((out ulong r) => tsbm_world_hash(Handle, ref region, out r));

  /// <summary>What a tile of exact posts adds, modulo 2^64, to a world's hash.</summary>
  public static ulong TileHash(Spec spec, Tile tile, uint[] posts) =>
      Value((out ulong r) => tsbm_tile_hash(spec, ref tile, posts, Count(posts), out r));

  /// <summary>Applies brush and edit lines: all of them, or if one fails, none.</summary>
  public void Edit(string text, Func<string, ulong> findMask = null) {
    using (var user = new UserPointer(findMask)) {
      Check(tsbm_world_edit(Handle, Chars(text), Edits.FinderFor(findMask), user));
    }
  }

  /// <summary>The edits that those lines would apply.</summary>
  public Edits Parse(string text, Func<string, ulong> findMask = null) {
    using (var user = new UserPointer(findMask)) {
      return new Edits((out IntPtr r) =>
          tsbm_world_parse(Handle, Chars(text), Edits.FinderFor(findMask), user, out r));
    }
  }

  public void Apply(byte[] edit) => Check(tsbm_world_apply(Handle, edit, Count(edit)));
  public void Undo() => Check(tsbm_world_undo(Handle));
  public void Redo() => Check(tsbm_world_redo(Handle));

  /// <summary>From one `brush` line.</summary>
  public void BeginStroke(string brush, Point point, double spacing, bool curve = false,
                          Func<string, ulong> findMask = null) {
    using (var user = new UserPointer(findMask)) {
      Check(tsbm_stroke_begin_text(Handle, Chars(brush), ref point, spacing, curve,
                                   Edits.FinderFor(findMask), user));
    }
  }

  public void BeginStroke(Brush brush, Point point, ulong[] moreMasks = null) {
    byte[] stroke = Tsbm.Edit.Make(Spec, EditKind.Stroke, brush, new[] { point }, moreMasks);
    Check(tsbm_stroke_begin(Handle, stroke, Count(stroke)));
  }

  public void ExtendStroke(Point point) => Check(tsbm_stroke_extend(Handle, ref point));
  public void RestStroke(uint dabs = 1) => Check(tsbm_stroke_rest(Handle, dabs));
  public void CancelStroke() => Check(tsbm_stroke_cancel(Handle));

  /// <summary>The edit that gives what was drawn.</summary>
  public byte[] EndStroke() =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_stroke_end(Handle, r, n, out c));

  /// <summary>The same, for a server to put in order. It counts when it comes back.</summary>
  public byte[] OfferStroke() =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_stroke_offer(Handle, r, n, out c));

  public Change[] TakeChanges() =>
      Items(0, (Change[] r, UIntPtr n, out UIntPtr c) =>
                   tsbm_world_take_changes(Handle, r, n, out c));

  /// <summary>Fills an array of float heights, or of ushort or exact uint posts. One of two
  /// dimensions is [row, col], and may be larger than the region.</summary>
  public void Read(Region region, Array posts, string layer = Height, int pitch = 0) {
    Sample type = SampleOf(posts);
    if (pitch == 0 && posts.Rank == 2) pitch = posts.GetLength(1);
    GCHandle pin = Pin(posts);
    try {
      Read(region, pin.AddrOfPinnedObject(), Buffer.ByteLength(posts), type, layer, pitch);
    } finally {
      pin.Free();
    }
  }

  public void Read(Region region, IntPtr posts, long bytes, Sample type, string layer = Height,
                   int pitch = 0) =>
      Check(tsbm_world_read(Handle, Chars(layer), ref region, type, posts, Size(bytes),
                            Size(pitch)));

  public byte[] Inventory() =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_world_inventory(Handle, r, n, out c));

  /// <summary>The tiles to send to the peer whose inventory this is, or all that changed.</summary>
  public Tile[] Differences(byte[] inventory = null) =>
      Items(16, (Tile[] r, UIntPtr n, out UIntPtr c) =>
                    tsbm_world_differences(Handle, inventory, Count(inventory), r, n, out c));

  public byte[] SaveTile(Tile tile) =>
      Items(Constants.TileBytes, (byte[] r, UIntPtr n, out UIntPtr c) =>
                                     tsbm_world_save_tile(Handle, ref tile, r, n, out c));

  public void RestoreTile(byte[] saved) =>
      Check(tsbm_world_restore_tile(Handle, saved, Count(saved)));

  public void StoreAll() => Check(tsbm_world_store_all(Handle));

  /// <summary>From the inventory of the world that last used the store.</summary>
  public void Resume(byte[] inventory) =>
      Check(tsbm_world_resume(Handle, inventory, Count(inventory)));
}

/// <summary>Edits, checked, of which threads may each compute a window.</summary>
public sealed class Replay : TsbmObject {
  public Replay(Edits edits, Masks masks, Region? bounds = null)
      : base((out IntPtr r) =>
                 tsbm_replay_make(edits.Handle, Optional(bounds), masks.Handle, out r)) {}

  /// <summary>By default the whole, which can be edited further.</summary>
  public World Window(Region? window = null, WorldOptions options = null) =>
      new World(new WorldCallbacks(options), this, Optional(window));

  static Region[] Optional(Region? region) => region.HasValue ? new[] { region.Value } : null;
}

}
