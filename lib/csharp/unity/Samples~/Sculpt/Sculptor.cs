// Put this on a Terrain, and press Play. The left button draws, Z undoes and Y redoes.
using Tsbm;
using UnityEngine;

[RequireComponent(typeof(Terrain))]
public sealed class Sculptor : MonoBehaviour {
  [TextArea(8, 30)] public string strokes = @"cell 2m
heights -20m 280m
bounds 0,0,513x385
brush half-side=350m hardness=0 edge=inside amount=160m warp=60m
area curve=yes 100m,380m 500m,40m 950m,300m 600m,720m
brush mode=erode size=60m
area all";
  public string brush = "half-side=24m amount=1m";

  World world;
  TerrainLink link;

  void Start() {
    // A copy, so that playing does not change the project's asset.
    Terrain terrain = GetComponent<Terrain>();
    terrain.terrainData = Instantiate(terrain.terrainData);
    world = World.FromStrokes(strokes);
    link = new TerrainLink(world, terrain);
  }

  void Update() {
    bool drawing = world.State.Drawing;
    bool ended = false;
    if (Input.GetMouseButton(0)) {
      Point? pen = link.Pick(Camera.main.ScreenPointToRay(Input.mousePosition));
      if (pen.HasValue && drawing) world.ExtendStroke(pen.Value);
      if (pen.HasValue && !drawing) world.BeginStroke(brush, pen.Value, curve: true);
    } else if (drawing) {
      world.EndStroke();
      ended = true;
    } else if (Input.GetKeyDown(KeyCode.Z) && world.State.CanUndo) {
      world.Undo();
      ended = true;
    } else if (Input.GetKeyDown(KeyCode.Y) && world.State.CanRedo) {
      world.Redo();
      ended = true;
    }
    link.Update();
    if (ended) link.Settle();
  }

  void OnDestroy() => world?.Dispose();
}
