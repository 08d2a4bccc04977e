// Uses the binding as an editor would, then prints its declarations for test_csharp.py.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Tsbm;

static class BindingTest {
  const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
  static readonly Spec Spec =
      new Spec { Cell = 0.5f, Bounds = new Region(0, 0, 9000, 400), Low = -50, High = 550, Base = 20 };

  static void Expect(bool truth, [CallerLineNumber] int line = 0) {
    if (!truth) throw new Exception("untrue at line " + line);
  }

  static T Throws<T>(Action action) where T : Exception {
    try {
      action();
    } catch (T thrown) {
      return thrown;
    }
    throw new Exception("no " + typeof(T));
  }

  static Status Refusal(Action action) => Throws<TsbmException>(action).Status;

  static byte[] Dab(double x, double y, double halfSide = 12) =>
      Edit.Make(Spec, EditKind.Stroke, new Brush { HalfSide = halfSide, Amount = 30 },
                new[] { new Point(x, y) });

  static void MasksAndPacks(Masks masks, string image, string hash) {
    ulong mask = masks.ImportFile(File.ReadAllBytes(image), options: "--side 64 --invert");
    Expect(mask.ToString("x16") == hash && Masks.Findings()[0].StartsWith("inverted: "));
    Expect(masks.Decode(masks.Encode(mask)) == mask && masks.Info(mask).Levels == 7);
    ulong small = masks.ImportPixels(new ushort[,] { { 1, 2 }, { 3, 65535 } }, 2, 2);
    Expect(masks.Level(small).SequenceEqual(new ushort[] { 1, 2, 3, 65535 }));
    Expect(Refusal(() => masks.ImportPixels(new byte[3], 2, 2)) == Status.ShortBuffer);
    using (var tips = new BrushSet(Encoding.UTF8.GetBytes("GIMP-VBR\n1.0\né\n10\n4\n0.5\n1\n0\n"))) {
      Expect(tips.Count == 1 && tips.Name(0) == "é");
      masks.Remove(masks.ImportTip(tips, 0));
    }
    Expect(masks.Hashes().Length == 2);

    var packer = new Packer();
    packer.Add("rock/é", masks, small);
    var pack = new Pack(packer.Write());
    GC.Collect();
    Expect(pack.Count == 1 && pack.Name(0) == "rock/é" && pack.Find("rock/é.png") == small);
    Expect(pack.Info(0).Bytes == masks.Info(small).Bytes);
    Expect(Refusal(() => pack.Load(new Masks(10))) == Status.OverBudget);
    var lost = Throws<TsbmException>(
        () => new Edits("cell 1m\nbrush mask=a.png half-side=1m amount=1", pack.Find));
    Expect(lost.Code == "unknown-name" && lost.Line == 2);
    pack.Dispose();
    Throws<ObjectDisposedException>(() => pack.Find("a"));

    var brush = new Brush { HalfSide = 2, Falloff = Falloff.None };
    Region bounds = masks.DabBounds(brush, 1, 0.5, 0.5);
    var weights = new uint[bounds.Cols * bounds.Rows];
    masks.Dab(brush, 1, 0.5, 0.5, bounds, weights);
    Expect(weights.Count(weight => weight == 65536) == 16);
  }

  static void LiveStrokes(Masks masks) {
    var world = new World(Spec, masks);
    var brush = new Brush { HalfSide = 9, Amount = 0.5, Spacing = 2, Layer = "rock", Pile = false };
    world.BeginStroke(brush, new Point(10, 10));
    world.ExtendStroke(new Point(40, 20, strength: 0.25, halfSide: 4));
    world.RestStroke();
    Expect(world.State.Drawing && !world.State.CanUndo);
    var edits = new Edits(Spec);
    edits.Add(world.EndStroke());
    var text = new Edits("cell 0.5m\nbrush half-side=9m amount=50% layer=rock pile=no\n" +
                         "stroke spacing=2m 10m,10m 40m,20m,strength=0.25,half-side=4m,dabs=1");
    Expect(text.Count == 1 && text[0].SequenceEqual(edits[0]));
    Change[] changes = world.TakeChanges();
    Expect(changes.Length == 2 && changes.All(change => change.Layer == "rock"));
    Expect(world.Layers().SequenceEqual(new[] { World.Height, "rock" }) && world.Spec.Base == 20);
    var heights = new float[30, 50];
    world.Read(new Region(0, 0, 40, 30), heights, "rock");
    Expect(Math.Abs(heights[20, 20] - 0.5) < 1e-4 && heights[20, 45] == 0);

    var window = new Region(30, 20, 50, 50);
    byte[] log = edits.ToLog();
    var salvaged = new Edits(log.Concat(new byte[] { 9 }).ToArray(), salvage: true);
    Expect(salvaged.WholeBytes == log.Length && salvaged.ToText() == edits.ToText());
    Expect(new Replay(salvaged, masks).Window(window).Hash() == world.Hash(window));

    var peer = new World(Spec, masks, new WorldOptions { MostWork = 5 });
    Expect(Edit.Cost(Spec, edits[0]).Dabs > 15 && Edit.Masks(edits[0]).Length == 0);
    Expect(Refusal(() => peer.Apply(edits[0])) == Status.PastLimit);
    foreach (Tile tile in world.Differences(peer.Inventory())) peer.RestoreTile(world.SaveTile(tile));
    world.BeginStroke(brush, new Point(0, 0));
    world.CancelStroke();
    world.Apply(Edit.Make(Spec, EditKind.Undo));
    Expect(world.Hash() == 0);
    world.Redo();
    Expect(peer.Hash() == world.Hash() && world.Hash() != 0);
  }

  static void Text(Masks masks) {
    const string header = "cell 1m\nheights 0m 99m\nbounds 0,0,99x99\n";
    const string brush = "brush mask=a.png half-side=9m amount=5m\n";
    const string lines = brush + "stroke spacing=2m curve=yes 10m,10m 40m,20m 50m,60m\n";
    Func<string, ulong> find = path => masks.Hashes()[0];
    World whole = World.FromStrokes(header + lines, masks, find);
    World edited = World.FromStrokes(header, masks), drawn = World.FromStrokes(header, masks);
    Expect(Throws<TsbmException>(() => edited.Edit(lines + "dap 0,0", find)).Line == 3);
    Throws<IOException>(() => edited.Edit(lines, path => { throw new IOException(); }));
    Expect(edited.Hash() == 0 && World.FromStrokes(header).Hash() == 0);
    edited.Edit(lines, find);
    drawn.BeginStroke(brush, new Point(10, 10), 2, true, find);
    drawn.ExtendStroke(new Point(40, 20));
    drawn.ExtendStroke(new Point(50, 60));
    Expect(drawn.EndStroke().SequenceEqual(whole.Parse(lines, find)[0]));
    Expect(whole.Hash() != 0 && edited.Hash() == whole.Hash() && drawn.Hash() == whole.Hash());
  }

  static void Callbacks(Masks masks) {
    var store = new Dictionary<Tile, uint[]>();
    int blocks = 0, batches = 0;
    bool unreadable = false;
    var options = new WorldOptions {
      BudgetBytes = 150 * Constants.TileBytes, UndoBytes = 1, Workers = 2,
      LoadTile = (tile, posts) => {
        if (unreadable) throw new IOException();
        if (store.ContainsKey(tile)) store[tile].CopyTo(posts, 0);
      },
      StoreTile = (tile, posts) => store[tile] = (uint[])posts.Clone(),
      AllocateTile = () => { ++blocks; return Marshal.AllocHGlobal(Constants.TileBytes); },
      FreeTile = memory => { --blocks; Marshal.FreeHGlobal(memory); },
      RunJobs = (count, job) => { ++batches; Parallel.For(0, count, job); }
    };
    using (World world = new World(Spec, masks, options), whole = new World(Spec, masks)) {
      GC.Collect();
      for (int x = 0; x < 2200; x += 150) {
        world.Apply(Dab(x % 2100, 100, 100));
        whole.Apply(Dab(x % 2100, 100, 100));
      }
      unreadable = true;
      Throws<IOException>(() => world.Apply(Dab(4190, 0)));
      unreadable = false;
      Expect(Refusal(world.Undo) == Status.CannotUndo);
      Expect(store.Count > 0 && batches > 0 && blocks > 0 && world.Hash() == whole.Hash());
      world.StoreAll();
      Expect(store.Aggregate(0UL, (sum, kept) => sum + World.TileHash(Spec, kept.Key, kept.Value)) ==
             whole.Hash());
    }
    Expect(blocks == 0);

    // On a thread of its own, so that no stack still points at the world.
    var forgetful = new Thread(() => new World(Spec, masks, options).Apply(Dab(4000, 0)));
    forgetful.Start();
    forgetful.Join();
    Expect(blocks > 0);
    for (int i = 0; i < 100 && blocks > 0; ++i) {
      GC.Collect();
      GC.WaitForPendingFinalizers();
      Thread.Sleep(10);
    }
    Expect(blocks == 0);
  }

  static void Failures(Masks masks) {
    var ignored = new List<Exception>();
    TsbmException.Ignored = ignored.Add;
    bool failing = true;
    Action<int> late = null;
    var options = new WorldOptions {
      Workers = 2, UndoBytes = 1,
      AllocateTile = () => Marshal.AllocHGlobal(Constants.TileBytes),
      FreeTile = memory => {
        Marshal.FreeHGlobal(memory);
        masks.Hashes(); // Must not throw what an earlier callback did.
        if (!failing) throw new FormatException();
      },
      RunJobs = (count, job) => {
        late = job;
        Task.Run(() => job(1));
        if (failing) throw new IOException();
      }
    };
    using (World world = new World(Spec, masks, options), plain = new World(Spec, masks)) {
      Throws<IOException>(() => world.Apply(Dab(100, 100, 100)));
      late(0);
      Expect(world.Hash() == 0 && ignored.Count == 0);
      failing = false;
      foreach (World each in new[] { world, plain, world, plain }) each.Apply(Dab(100, 100, 100));
      Expect(world.Hash() == plain.Hash() && ignored.Count > 0);
      ignored.Clear();
    }
    Expect(ignored.Count > 0 && ignored.All(each => each is FormatException));
    Throws<OverflowException>(() => new Masks(-1));
    Throws<ArgumentException>(() => masks.ImportPixels(new byte[2, 4], 2, 4));

    var pages = new Pages(32);
    foreach (ulong first in new ulong[] { 5, 12, 20 }) pages.Reserve(first, 2);
    Run[] before = pages.Runs();
    Throws<IOException>(() => pages.Defragment(99, (from, to, count) => { throw new IOException(); }));
    Expect(pages.Runs().SequenceEqual(before));
  }

  static void Game(Masks masks) {
    var spec = new Spec { Cell = 2, Bounds = new Region(0, 0, 3, 2), High = 64 };
    var world = World.FromHeights(new float[,] { { 0, 2, 4 }, { 0, 2, 4 } }, spec, masks);
    Throws<ArgumentException>(() => World.FromHeights(new float[3, 2], spec));
    Expect(Math.Abs(world.HeightAt(3, 1) - 3) < 1e-6 && world.NormalAt(1, 1).X < -0.7);
    Expect(Math.Abs(world.Raycast(new Vector(-9, 1, 3), new Vector(1, 0, 0)).Value.X - 3) < 1e-6);
    Expect(world.Raycast(new Vector(-9, 1, 3), new Vector(1, 0, 0), 11) == null);
    var coarse = new float[2];
    world.Read(new Region(0, 0, 2, 1), coarse, level: 1);
    Expect(coarse[1] == 4);

    world.Edit("brush amount=1m\narea all\nbrush amount=8m\narea all");
    World loaded = World.Load(world.Save());
    Expect(World.MasksOf(world.Save()).Length == 0 && loaded.LastEdit == 2);
    loaded.TakeBack(1);
    loaded.Replace(2, "brush amount=20m\narea all");
    Expect(loaded.History().Single() == 2 && loaded.EditAt(1).SequenceEqual(world.EditAt(1)));
    loaded.PutBack(1);
    double low, high;
    loaded.RangeOf(spec.Bounds, out low, out high);
    Expect(Math.Abs(low - 21) + Math.Abs(high - 25) < 1e-6);

    var host = new Host(world, new Allowance { MostEdits = 3, EditsASecond = 1 },
                        allow: (player, edit, cost) => cost.Dabs > 0 ? "no dabs, " + player : null);
    world.Dispose();
    GC.Collect();
    var guest = new Guest();
    byte[] bytes = null;
    Action talk = () => {
      for (int i = 0; i < 3; ++i) {
        int count = guest.TakeOutput(ref bytes);
        host.Receive(7, bytes, count);
        count = host.TakeOutput(7, ref bytes);
        guest.Receive(bytes, count);
      }
    };
    host.Connect(7);
    guest.Connect();
    talk();
    guest.World.BeginStroke("half-side=9m amount=9m", new Point(0, 0));
    guest.EndStroke();
    guest.Edit("brush amount=4m\narea all\narea all");
    guest.Undo();
    Expect(guest.State.Pending == 4);
    talk();
    Expect(guest.TakeRefusal().Message == "no dabs, 7");
    Expect(guest.TakeRefusal().Status == Status.PastLimit && guest.TakeRefusal() == null);
    Expect(Math.Abs(guest.World.HeightAt(0, 0) - 17) < 1e-6);
    host.Disconnect(7);
    Expect(Refusal(() => host.Receive(7, bytes)) == Status.BadValue);
  }

  static void Allocators() {
    var pages = new Pages(32, alignments: new ulong[] { 8 });
    pages.Reserve(1, 2);
    Expect(pages.Allocate(4, 8)?.First == 8 && pages.Allocate(30) == null);
    Expect(pages.Allocate(2, place: Place.Top)?.First == 30);
    pages.Resize(8, 5);
    pages.Release(1);
    byte[] saved = pages.Save();
    var moved = new List<ulong>();
    while (pages.Defragment(99, (from, to, count) => moved.Add(from), at => at == 8 ? 0UL : 1) > 0) {}
    Expect(moved.Contains(30) && !moved.Contains(8));
    pages.SetCount(16);
    pages.Reset();
    pages.Restore(saved);
    pages.Validate();
    Expect(pages.State.Pages == 32 && pages.Runs().Select(run => (int)run.Count).Sum() == 7);
    Expect(Refusal(() => new Pages(8, PageAllocator.LockFree).SetCount(9)) == Status.BadValue);
  }

  static string Spelled(Type type) {
    if (type.HasElementType) return Spelled(type.GetElementType()) + "*";
    if (type.IsEnum) return Spelled(Enum.GetUnderlyingType(type));
    if (type == typeof(bool)) return "int32";
    return type.Name.ToLowerInvariant() + (type.IsClass && type.IsLayoutSequential ? "*" : "");
  }

  static void Print(string key, IEnumerable<string> words) =>
      Console.WriteLine($"[\"{key.Replace("tsbm_", "").Replace("_", "").ToLowerInvariant()}\",[" +
                        string.Join(",", words.Select(word => $"\"{word}\"")) + "]]");

  static void Print(string name, MethodInfo method) =>
      Print("function:" + name, method.GetParameters().Select(given => given.ParameterType)
                                    .Prepend(method.ReturnType).Select(Spelled));

  static void Declarations() {
    foreach (Type type in typeof(World).Assembly.GetTypes().Where(each => each.Namespace == "Tsbm")) {
      foreach (MethodInfo method in type.GetMethods(All | BindingFlags.Static)) {
        if (type == typeof(Native)) Print(method.Name, method);
      }
      foreach (FieldInfo field in type.GetFields(All | BindingFlags.Static)) {
        if (type.IsEnum || type == typeof(Constants)) {
          Print($"constant:{type.Name}:{field.Name}", new[] { field.GetRawConstantValue() + "" });
        }
        // IL2CPP can call back only static methods that are marked.
        var callback = field.FieldType.DeclaringType == typeof(Native) ? field.GetValue(null) : null;
        MethodInfo target = (callback as Delegate)?.Method;
        Expect(target == null ||
               target.IsStatic && target.IsDefined(typeof(MonoPInvokeCallbackAttribute)));
      }
      if (type.DeclaringType == typeof(Native)) Print(type.Name, type.GetMethod("Invoke"));
      if (!type.IsLayoutSequential) continue;
      Print("struct:" + type.Name,
            type.GetFields(All | BindingFlags.Instance)
                .OrderBy(field => (long)Marshal.OffsetOf(type, field.Name))
                .SelectMany(field => new[] { field.Name.ToLower(), Spelled(field.FieldType) }));
    }
  }

  static void Main(string[] args) {
    using (var masks = new Masks()) {
      MasksAndPacks(masks, args[0], args[1]);
      LiveStrokes(masks);
      Text(masks);
      Game(masks);
      Callbacks(masks);
      Failures(masks);
    }
    Allocators();
    Declarations();
  }
}
