// Plays the Unity sample. It writes the stroke file of what it drew, and the terrain as Unity would
// export it, and prints the terrain's size and position and the garbage of its frames.
using System;
using System.Globalization;
using System.IO;
using System.Reflection;
using Tsbm;
using UnityEngine;

static class UnityTest {
  static Action Message(Sculptor to, string name) => (Action)Delegate.CreateDelegate(
      typeof(Action), to, typeof(Sculptor).GetMethod(name, (BindingFlags)(-1)));

  static long Garbage(Action<int> frame) {
    for (int i = 0; i < 3; ++i) frame(i);
    long before = GC.GetAllocatedBytesForCurrentThread();
    for (int i = 3; i < 40; ++i) frame(i);
    return GC.GetAllocatedBytesForCurrentThread() - before;
  }

  // A guest draws, on a layer, and asks all that a game does in a frame.
  static long GarbageOnline() {
    var world = World.FromStrokes("cell 1m\nheights 0m 90m\nbounds 0,0,513x513\nlayers grass rock");
    var host = new Host(world);
    var guest = new Guest();
    var bytes = new byte[4096];
    var changes = new Change[64];
    var values = new float[3 * Constants.TilePosts];
    var weights = new byte[4 * Constants.TilePosts];
    host.Connect(1);
    guest.Connect();
    return Garbage(i => {
      int count = guest.TakeOutput(ref bytes);
      host.Receive(1, bytes, count);
      count = host.TakeOutput(1, ref bytes);
      guest.Receive(bytes, count);
      if (!guest.State.InStep || guest.TakeRefusal() != null) throw new Exception("out of step");
      World mine = guest.World;
      if (i == 0) mine.BeginStroke("half-side=9m layer=rock amount=9%", new Point(9, 9));
      mine.ExtendStroke(new Point(9 + 5 * i, 9, strength: mine.NormalAt(i, i).Height));
      mine.RestStroke();
      double low, high;
      mine.RangeOf(new Region(0, 0, 99, 99), out low, out high);
      for (int k = mine.TakeChanges(ref changes); k-- > 0; low += mine.HeightAt(i, k)) {
        mine.Read(changes[k].Posts, values, changes[k].Layer);
        mine.ReadNormals(changes[k].Posts, values);
        mine.ReadSplat(changes[k].Posts, weights);
      }
    });
  }

  static void Main() {
    var terrain = new Terrain();
    Component.Beside = terrain;
    var sample = new Sculptor();
    Message(sample, "Start")();
    Action update = Message(sample, "Update");

    // To the north-east corner, where the padding must follow.
    Input.Button = true;
    long garbage = Garbage(i => {
      Input.mousePosition = new Vector3(630 + 10 * i, -400 + 10 * i, 0);
      update();
    });
    Input.Button = false;
    foreach (KeyCode key in new[] { KeyCode.None, KeyCode.Z, KeyCode.Y }) {
      Input.Key = key;
      update();
    }
    string drawn = $"{sample.strokes}\nbrush {sample.brush}\nstroke spacing=6m curve=yes";
    for (int i = 0; i < 40; ++i) drawn += $" {630 + 10 * i}m,{400 - 10 * i}m";
    File.WriteAllText("drawn.strokes", drawn);
    using (var raw = new BinaryWriter(File.Create("terrain.raw"))) {
      foreach (float height in terrain.terrainData.Heights) raw.Write((ushort)(height * 65535 + .5));
    }
    Message(sample, "OnDestroy")();

    Vector3 size = terrain.terrainData.size, at = terrain.transform.position;
    Console.WriteLine(string.Format(
        CultureInfo.InvariantCulture, "[[{0},{1},{2}],[{3},{4},{5}],{6},{7},{8}]", size.x, size.y,
        size.z, at.x, at.y, at.z, terrain.terrainData.Synced ? 1 : 0, garbage + GarbageOnline(),
        Garbage(i => GC.KeepAlive(new byte[i]))));
  }
}
