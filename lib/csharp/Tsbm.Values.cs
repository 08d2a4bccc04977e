// The constants and structs of <tsbm/tsbm.h>, which says what each means. Lengths are metres,
// angles degrees, and shares from 0 to 1. A height is in metres on the layer "height" of a world
// that has real heights, and is otherwise a share of the range.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

#pragma warning disable 169, 414, 649 // Fields that only the library reads or writes.

namespace Tsbm {

public static class Constants {
  public const int Version = 2, LayerBytes = 40, TileSide = 64, TilePosts = 4096, TileBytes = 16384;
  internal const int JobsFailed = -1, BlendedBytes = 1056, ReasonBytes = 256;
}

public enum Status {
  Ok = 0, NullArgument = -1, WrongSize = -2, WrongHandle = -3, ShortBuffer = -4, OutOfMemory = -5,
  CallbackFailed = -6, Unexpected = -7, NoRoom = -8,
  ShortHeader = 1, BadMagic, BadVersion, BadBits, BadSide, TooFewBytes, TrailingBytes,
  HashCollision, OverBudget, UnknownHash, UnknownFormat, UnsupportedFormat, CorruptImage,
  NeedsRawSize, NeedsRange, NeedsSide, NotFinite, BadText, BadValue, PastLimit, Damaged,
  CannotUndo, CorruptPack, UnknownName
}

public enum Sample { UInt8 = 1, UInt16, UInt32, Float }
public enum Falloff { None, Linear, Smooth }
public enum Mode { Raise, Lower, Set, Max, Fill, Cut, Smooth, Terrace }
public enum EditKind { Stroke, Path, Scatter, Undo, Redo }
public enum PageAllocator { FirstFit, Plain, Gap, LockFree }
public enum Place { Any, Quick, Top }
enum Form { AsText, AsLog }
[Flags] enum Own : uint { Strength = 1, HalfSide = 2, Amount = 4, Ground = 8 }

public sealed class TsbmException : Exception {
  public readonly Status Status;
  /// <summary>In text, from 1. Otherwise 0.</summary>
  public readonly long Line;
  /// <summary>The status's stable name, such as "bad-magic".</summary>
  public string Code => Interop.Text(Native.tsbm_status_name(Status));

  /// <summary>Gets what a callback threw if that did not fail its call, as FreeTile never does.
  /// It must not throw. By default it writes to Console.Error.</summary>
  public static Action<Exception> Ignored = exception => Console.Error.WriteLine(exception);

  internal TsbmException(Status status, string message, long line, Exception cause)
      : base(line == 0 ? message : "line " + line + ": " + message, cause) {
    Status = status;
    Line = line;
  }
}

/// <summary>A layer's name, held in place, so that tiles and changes make no garbage.</summary>
public struct LayerName : IEquatable<LayerName> {
  long a, b, c, d, e;

  // Each name is converted once on a thread, so that a frame's reads make no garbage either.
  [ThreadStatic] static Dictionary<LayerName, string> texts;
  [ThreadStatic] static Dictionary<string, byte[]> chars;

  static TValue Kept<TKey, TValue>(ref Dictionary<TKey, TValue> known, TKey key,
                                   Func<TKey, TValue> convert) {
    if (known == null || known.Count > 256) known = new Dictionary<TKey, TValue>();
    TValue value;
    return known.TryGetValue(key, out value) ? value : known[key] = convert(key);
  }

  internal static byte[] CharsOf(string name) =>
      name == null ? null : Kept(ref chars, name, text => Interop.Chars(text));

  public static implicit operator LayerName(string name) {
    byte[] bytes = Interop.Chars(name);
    Array.Resize(ref bytes, Constants.LayerBytes);
    return new LayerName {
      a = BitConverter.ToInt64(bytes, 0), b = BitConverter.ToInt64(bytes, 8),
      c = BitConverter.ToInt64(bytes, 16), d = BitConverter.ToInt64(bytes, 24),
      e = BitConverter.ToInt64(bytes, 32)
    };
  }
  public static implicit operator string(LayerName name) => name.ToString();

  public bool Equals(LayerName other) =>
      a == other.a && b == other.b && c == other.c && d == other.d && e == other.e;
  public override bool Equals(object other) => other is LayerName && Equals((LayerName)other);
  public override int GetHashCode() => (a ^ b ^ c ^ d).GetHashCode();

  public override string ToString() => Kept(ref texts, this, name => {
    var bytes = new byte[Constants.LayerBytes];
    Buffer.BlockCopy(new[] { name.a, name.b, name.c, name.d, name.e }, 0, bytes, 0, bytes.Length);
    return Encoding.UTF8.GetString(bytes).Split('\0')[0];
  });
}

/// <summary>A place or a direction.</summary>
public struct Vector {
  public double X, Y, Height;

  public Vector(double x, double y, double height) {
    X = x;
    Y = y;
    Height = height;
  }
}

public struct Region {
  public long Col, Row, Cols, Rows;

  public Region(long col, long row, long cols, long rows) {
    Col = col;
    Row = row;
    Cols = cols;
    Rows = rows;
  }
}

public struct MaskInfo {
  internal UIntPtr size;
  public readonly int Side, Bits, Levels;
  readonly UIntPtr bytes;
  public long Bytes => (long)bytes;
}

struct Pixels {
  internal UIntPtr size;
  internal int width, height, channels;
  internal Sample type;
  internal UIntPtr rowBytes;
}

/// <summary>tsbm-strokes(5) says what each field does.</summary>
[StructLayout(LayoutKind.Sequential)]
public sealed class Brush {
  readonly UIntPtr size;
  public ulong Mask;
  public double HalfSide, Angle, Hardness;
  public Falloff Falloff;
  public bool Mirror;
  public LayerName Layer;
  public Mode Mode;
  public bool Ground;
  public double Amount, Strength, Zero, Radius, Step, Riser;
  public bool Pile, Cubic;
  public double HeightLow, HeightHigh, HeightFeather, SlopeLow, SlopeHigh, SlopeFeather, Spacing;
  public bool Curve, Follow;
  public double JitterPosition, JitterAngle, JitterSize, JitterAmount;
  public uint Seed;

  public Brush() { Interop.Check(Native.tsbm_brush_init(this, Interop.SizeOf<Brush>())); }
  public Brush Clone() => (Brush)MemberwiseClone();
}

[StructLayout(LayoutKind.Sequential)]
public sealed class Spec {
  readonly UIntPtr size = Interop.SizeOf<Spec>();
  public double Cell;
  public Region Bounds;
  public double Low, High, Base;
  double sea;
  bool hasSea;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = Constants.BlendedBytes)]
  byte[] blended = new byte[Constants.BlendedBytes];

  public double? Sea {
    get { return hasSea ? sea : (double?)null; }
    set {
      hasSea = value.HasValue;
      sea = value ?? 0;
    }
  }

  /// <summary>As on a `layers` line, such as "grass rock".</summary>
  public string Blended {
    get { return Encoding.UTF8.GetString(blended).Split('\0')[0]; }
    set {
      byte[] bytes = Interop.Chars(value ?? "");
      if (bytes.Length > Constants.BlendedBytes) throw new ArgumentException("the names are too long");
      Array.Resize(ref bytes, Constants.BlendedBytes);
      blended = bytes;
    }
  }
}

public struct PathReport {
  public readonly long Line;
  public readonly double Length, Grade, Cut, Fill;
}

/// <summary>What it does not give, it takes from the brush. Ground needs an amount.</summary>
public struct Point {
  readonly UIntPtr size;
  public readonly double X, Y;
  readonly Own own;
  readonly uint dabs;
  readonly double strength, halfSide, amount;

  public Point(double x, double y, double? strength = null, double? halfSide = null,
               double? amount = null, bool ground = false, uint dabs = 0) {
    size = Interop.SizeOf<Point>();
    X = x;
    Y = y;
    own = (strength.HasValue ? Own.Strength : 0) | (halfSide.HasValue ? Own.HalfSide : 0) |
          (amount.HasValue ? Own.Amount : 0) | (ground ? Own.Ground : 0);
    this.dabs = dabs;
    this.strength = strength ?? 0;
    this.halfSide = halfSide ?? 0;
    this.amount = amount ?? 0;
  }
}

public struct Cost {
  internal UIntPtr size;
  public readonly Region Bounds;
  public readonly long Dabs, Work;
}

public struct Tile {
  public LayerName Layer;
  public long X, Y;

  public Tile(LayerName layer, long x, long y) {
    Layer = layer;
    X = x;
    Y = y;
  }
}

public struct Change {
  public readonly LayerName Layer;
  public readonly Region Posts;
}

public struct WorldState {
  internal UIntPtr size;
  public readonly ulong Hash;
  readonly UIntPtr bytes;
  public readonly bool CanUndo, CanRedo, Drawing;
  public long Bytes => (long)bytes;
}

/// <summary>What one player may ask of a host. 0 is each number's default, which suits
/// strangers.</summary>
[StructLayout(LayoutKind.Sequential)]
public sealed class Allowance {
  readonly UIntPtr size = Interop.SizeOf<Allowance>();
  public long MostWork, WorkASecond, MostEdits, EditsASecond;
  UIntPtr mostEditBytes, mostWorldBytes, catchUpBytesASecond;

  public long MostEditBytes {
    get { return (long)mostEditBytes; }
    set { mostEditBytes = Interop.Size(value); }
  }
  public long MostWorldBytes {
    get { return (long)mostWorldBytes; }
    set { mostWorldBytes = Interop.Size(value); }
  }
  public long CatchUpBytesASecond {
    get { return (long)catchUpBytesASecond; }
    set { catchUpBytesASecond = Interop.Size(value); }
  }
}

public struct GuestState {
  internal UIntPtr size;
  readonly UIntPtr pending;
  public readonly bool InStep;
  public long Pending => (long)pending;
}

public struct Run {
  public readonly ulong First, Count, Id;
}

public struct PagesState {
  internal UIntPtr size;
  public readonly ulong Pages, Used, LargestFreeRun, MetadataBytes;
}

[StructLayout(LayoutKind.Sequential)]
sealed class NativeOptions {
  readonly UIntPtr size = Interop.SizeOf<NativeOptions>();
  internal UIntPtr budgetBytes, undoBytes;
  internal long mostWork;
  internal ulong startingHash;
  internal int workers;
  internal IntPtr user, loadTile, storeTile, allocateTile, freeTile, runJobs;
  internal UIntPtr mostEditBytes;
}

}
