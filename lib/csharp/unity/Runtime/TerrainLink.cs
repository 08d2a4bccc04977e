// Shows a world on a Unity Terrain, laid out as `tsbm sculpt --for unity` lays it out.
using System;
using UnityEngine;

namespace Tsbm {

/// <summary>Unity's X is the world's x, its Y is height, and its Z is the world's -y. A terrain is
/// square, so the world's edge is repeated to the north and east.</summary>
public sealed class TerrainLink {
  const int Block = 33; // The posts that are set at once: as many as the smallest terrain has.

  readonly World world;
  readonly Terrain terrain;
  readonly Region bounds;
  readonly Region shown; // The bounds, and the padding.
  readonly ushort[,] posts = new ushort[Block, Block];
  readonly float[,] heights = new float[Block, Block];
  Change[] changes = new Change[256];

  /// <summary>Sizes and places the terrain, and fills it. Make a new link if the world's spec
  /// changes, as a guest's may until it is in step.</summary>
  public TerrainLink(World world, Terrain terrain) {
    Spec spec = world.Spec;
    this.world = world;
    this.terrain = terrain;
    bounds = spec.Bounds;
    long cells = Block - 1;
    while (cells + 1 < Math.Max(bounds.Cols, bounds.Rows)) cells *= 2;
    if (cells > 4096) throw new ArgumentException("a Unity terrain has at most 4097 posts a side");
    if (spec.High == spec.Low) throw new ArgumentException("the world needs a heights line");
    shown = new Region(bounds.Col, bounds.Row + bounds.Rows - cells - 1, cells + 1, cells + 1);

    float width = (float)(cells * spec.Cell);
    terrain.terrainData.heightmapResolution = (int)cells + 1; // It changes the size, so it is first.
    terrain.terrainData.size = new Vector3(width, (float)(spec.High - spec.Low), width);
    terrain.transform.position = ToUnity(
        new Vector(shown.Col * spec.Cell, (shown.Row + cells) * spec.Cell, spec.Low));
    world.TakeChanges(ref changes);
    Show(bounds);
    Settle();
  }

  public static Vector3 ToUnity(Vector place) =>
      new Vector3((float)place.X, (float)place.Height, (float)-place.Y);
  public static Vector FromUnity(Vector3 place) => new Vector(place.x, -place.z, place.y);

  /// <summary>Where a ray meets the world's ground, or null. It needs no collider.</summary>
  public Point? Pick(Ray ray) {
    Vector? place = world.Raycast(FromUnity(ray.origin), FromUnity(ray.direction));
    return place.HasValue ? new Point(place.Value.X, place.Value.Y) : (Point?)null;
  }

  /// <summary>Shows the heights that have changed. Call it every frame: it makes no garbage. It
  /// takes the world's changes, so nothing else should.</summary>
  public void Update() {
    for (int i = 0, count = world.TakeChanges(ref changes); i < count; ++i) {
      if (changes[i].Layer.ToString() == World.Height) Show(changes[i].Posts);
    }
  }

  /// <summary>Has Unity work out its levels of detail again. That is slow, so call it when a stroke
  /// ends.</summary>
  public void Settle() => terrain.terrainData.SyncHeightmap();

  void Show(Region changed) {
    long last = shown.Cols - Block;
    long left = changed.Col - shown.Col;
    long right = changed.Col + changed.Cols == bounds.Col + bounds.Cols ? shown.Cols
                                                                        : left + changed.Cols;
    long top = changed.Row == bounds.Row ? 0 : changed.Row - shown.Row;
    for (long y = top; y < changed.Row + changed.Rows - shown.Row; y += Block) {
      for (long x = left; x < right; x += Block) ShowBlock(Math.Min(x, last), Math.Min(y, last));
    }
  }

  // Unity's first row is the south.
  void ShowBlock(long x, long y) {
    world.Read(new Region(shown.Col + x, shown.Row + y, Block, Block), posts);
    for (int row = 0; row < Block; ++row) {
      for (int col = 0; col < Block; ++col) heights[Block - 1 - row, col] = posts[row, col] / 65535f;
    }
    terrain.terrainData.SetHeightsDelayLOD((int)x, (int)(shown.Rows - Block - y), heights);
  }
}

}
