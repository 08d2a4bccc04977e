// Worlds, and replays of any window of one.
using System;
using System.Runtime.InteropServices;
using System.Text;
using static Tsbm.Interop;
using static Tsbm.Native;

namespace Tsbm {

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

  delegate Status Maker(Handle masks, NativeOptions options, out IntPtr world);

  public World(Spec spec, Masks masks = null, WorldOptions options = null)
      : this(masks, new WorldCallbacks(options), (Handle m, NativeOptions o, out IntPtr r) =>
                                                     tsbm_world_make(spec, m, o, out r)) {}

  internal World(Replay replay, Region[] window, WorldOptions options)
      : this(null, new WorldCallbacks(options), (Handle m, NativeOptions o, out IntPtr r) =>
                 tsbm_replay_window(replay.Handle, window, o, out r)) {}

  World(Masks masks, WorldCallbacks callbacks, Maker make) : base((out IntPtr r) => {
    using (var none = new Masks()) return make((masks ?? none).Handle, callbacks.Native, out r);
  }, callbacks.Self) {}

  /// <summary>From float metres, or from ushort that run from the spec's Low to its High. There is
  /// one for each post of the spec's bounds, as [row, col] or row after row.</summary>
  public static World FromHeights(Array heights, Spec spec, Masks masks = null,
                                  WorldOptions options = null) {
    Sample type = SampleOf(heights);
    if (heights.Rank == 2 && heights.GetLength(1) != spec.Bounds.Cols) {
      throw new ArgumentException("the spec's bounds need rows of " + spec.Bounds.Cols);
    }
    GCHandle pin = Pin(heights);
    try {
      return new World(masks, new WorldCallbacks(options),
                       (Handle m, NativeOptions o, out IntPtr r) => tsbm_world_from_heights(
          spec, type, pin.AddrOfPinnedObject(), Size(Buffer.ByteLength(heights)), m, o, out r));
    } finally {
      pin.Free();
    }
  }

  /// <summary>From what Save gave. It refuses more than mostBytes of tiles, or 16 GiB.</summary>
  public static World Load(byte[] saved, Masks masks = null, WorldOptions options = null,
                           ulong mostBytes = 0) =>
      new World(masks, new WorldCallbacks(options), (Handle m, NativeOptions o, out IntPtr r) =>
                    tsbm_world_load(saved, Count(saved), m, o, mostBytes, out r));

  /// <summary>The spec, the changed tiles and the history.</summary>
  public byte[] Save() =>
      Items((int)Math.Min(State.Bytes + 65536, 1 << 30),
            (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_world_save(Handle, r, n, out c));

  /// <summary>The masks that a saved world's history uses.</summary>
  public static ulong[] MasksOf(byte[] saved) =>
      Items(0, (ulong[] r, UIntPtr n, out UIntPtr c) =>
                   tsbm_saved_masks(saved, Count(saved), r, n, out c));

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

  /// <summary>The ids of the edits in force that can still be changed, oldest first.</summary>
  public ulong[] History() =>
      Items(0, (ulong[] r, UIntPtr n, out UIntPtr c) => tsbm_world_history(Handle, r, n, out c));

  public ulong LastEdit => Value((out ulong r) => tsbm_world_last_edit(Handle, out r));

  public byte[] EditAt(ulong id) =>
      Items(256, (byte[] r, UIntPtr n, out UIntPtr c) =>
                     tsbm_world_edit_at(Handle, id, r, n, out c));

  /// <summary>Removes a past edit. The later ones are done again over what is left.</summary>
  public void TakeBack(ulong id) => Check(tsbm_world_take_back(Handle, id));
  public void PutBack(ulong id) => Check(tsbm_world_put_back(Handle, id));
  public void Replace(ulong id, byte[] edit) =>
      Check(tsbm_world_replace(Handle, id, edit, Count(edit)));

  /// <summary>By a brush line and one edit line.</summary>
  public void Replace(ulong id, string text, Func<string, ulong> findMask = null) {
    using (Edits edits = Parse(text, findMask)) {
      if (edits.Count != 1) throw new ArgumentException($"the text has {edits.Count} edits, not 1");
      Replace(id, edits[0]);
    }
  }

  /// <summary>From one `brush` line. A spacing of 0 is a quarter of its half-side.</summary>
  public void BeginStroke(string brush, Point point, double spacing = 0, bool curve = false,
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

  /// <summary>The same with no garbage. It grows the array if it must, and gives a count.</summary>
  public int TakeChanges(ref Change[] changes) {
    UIntPtr count;
    while (Grew(tsbm_world_take_changes(Handle, changes, Count(changes), out count), ref changes,
                count)) {}
    return (int)count;
  }

  /// <summary>Fills an array of float heights, or of ushort or exact uint posts. One of two
  /// dimensions is [row, col], and may be larger than the region. With a level, the region's (c, r)
  /// is post (c * 2^level, r * 2^level).</summary>
  public void Read(Region region, Array posts, string layer = Height, int pitch = 0,
                   int level = 0) {
    Sample type = SampleOf(posts);
    if (pitch == 0 && posts.Rank == 2) pitch = posts.GetLength(1);
    GCHandle pin = Pin(posts);
    try {
      Read(region, pin.AddrOfPinnedObject(), Buffer.ByteLength(posts), type, layer, pitch, level);
    } finally {
      pin.Free();
    }
  }

  public void Read(Region region, IntPtr posts, long bytes, Sample type, string layer = Height,
                   int pitch = 0, int level = 0) {
    byte[] name = LayerName.CharsOf(layer);
    Check(level == 0 ? tsbm_world_read(Handle, name, ref region, type, posts, Size(bytes),
                                       Size(pitch))
                     : tsbm_world_read_level(Handle, name, ref region, level, type, posts,
                                             Size(bytes), Size(pitch)));
  }

  /// <summary>Each post's smooth unit normal, as X, Y and up.</summary>
  public void ReadNormals(Region region, float[] normals) =>
      Check(tsbm_world_read_normals(Handle, ref region, normals, Count(normals)));

  /// <summary>The drawn layers' weights. Over all of those layers they sum to 255.</summary>
  public void ReadSplat(Region region, byte[] weights, int firstLayer = 0, int channels = 4) =>
      Check(tsbm_world_read_splat(Handle, ref region, firstLayer, channels, weights,
                                  Count(weights)));

  /// <summary>On two triangles a cell.</summary>
  public double HeightAt(double x, double y) {
    var place = new Vector(x, y, 0);
    Check(tsbm_world_heights_at(Handle, ref place, Size(1)));
    return place.Height;
  }

  /// <summary>Of the triangle there, with length 1.</summary>
  public Vector NormalAt(double x, double y) {
    Vector normal;
    Check(tsbm_world_normal_at(Handle, x, y, out normal));
    return normal;
  }

  /// <summary>Where a ray first meets the ground, or null.</summary>
  public Vector? Raycast(Vector origin, Vector direction, double reach = double.PositiveInfinity) {
    Vector place;
    int met;
    Check(tsbm_world_raycast(Handle, ref origin, ref direction, reach, out place, out met));
    return met != 0 ? place : (Vector?)null;
  }

  /// <summary>The heights of a region's lowest and highest post, without a scan.</summary>
  public void RangeOf(Region region, out double low, out double high) =>
      Check(tsbm_world_range(Handle, ref region, out low, out high));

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
      new World(this, Optional(window), options);

  static Region[] Optional(Region? region) => region.HasValue ? new[] { region.Value } : null;
}

}
