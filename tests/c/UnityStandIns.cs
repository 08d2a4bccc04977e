// As much of UnityEngine as the package uses, with the rules that Unity's scripting reference gives.
using System;

namespace UnityEngine {

public struct Vector3 {
  public float x, y, z;

  public Vector3(float x, float y, float z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
}

public struct Ray {
  public Vector3 origin { get; set; }
  public Vector3 direction { get; set; }
}

public class Object {
  public static T Instantiate<T>(T original) where T : Object => (T)original.MemberwiseClone();
}

public class Transform {
  public Vector3 position { get; set; }
}

public class Component : Object {
  internal static Component Beside;
  public Transform transform { get; } = new Transform();
  public T GetComponent<T>() where T : Component => (T)Beside;
}

public class MonoBehaviour : Component {}

public class Terrain : Component {
  public TerrainData terrainData { get; set; } = new TerrainData();
}

public class TerrainData : Object {
  internal float[,] Heights = new float[33, 33];
  internal bool Synced;

  public Vector3 size { get; set; }

  public int heightmapResolution {
    set {
      if (value < 33 || value > 4097 || ((value - 1) & (value - 2)) != 0) {
        throw new ArgumentException("no such resolution");
      }
      Heights = new float[value, value];
      size = new Vector3(size.x * value, size.y, size.z * value);
    }
  }

  public void SetHeightsDelayLOD(int xBase, int yBase, float[,] heights) {
    for (int y = 0; y < heights.GetLength(0); ++y) {
      for (int x = 0; x < heights.GetLength(1); ++x) Heights[yBase + y, xBase + x] = heights[y, x];
    }
    Synced = false;
  }

  public void SyncHeightmap() => Synced = true;
}

// It looks straight down, on the mouse's x and y taken as X and Z.
public class Camera {
  public static Camera main { get; } = new Camera();

  public Ray ScreenPointToRay(Vector3 at) =>
      new Ray { origin = new Vector3(at.x, 2000, at.y), direction = new Vector3(0, -1, 0) };
}

public enum KeyCode { None, Y, Z }

public static class Input {
  internal static bool Button;
  internal static KeyCode Key;

  public static Vector3 mousePosition { get; internal set; }
  public static bool GetMouseButton(int button) => button == 0 && Button;
  public static bool GetKeyDown(KeyCode key) => key == Key;
}

public sealed class RequireComponent : Attribute {
  public RequireComponent(Type type) {}
}

public sealed class TextAreaAttribute : Attribute {
  public TextAreaAttribute(int minLines, int maxLines) {}
}

}
