// Masks, their import, packs and dabs. A mask is named by its hash.
using System;
using System.Runtime.InteropServices;
using static Tsbm.Interop;
using static Tsbm.Native;

namespace Tsbm {

/// <summary>Any thread may use it. Options are flags of `tsbm encode`, as "--side 512".</summary>
public sealed class Masks : TsbmObject {
  public Masks(long budgetBytes = 0) {
    if (tsbm_version() < Constants.Version) {
      throw new NotSupportedException("the tsbm library is older than its C# binding");
    }
    IntPtr made;
    Handle.Take(tsbm_masks_make(Size(budgetBytes), out made), made);
  }

  /// <summary>What this thread's last import or BrushSet has to tell the artist.</summary>
  public static string[] Findings() =>
      Text(tsbm_findings()).Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries);

  /// <summary>From the bytes of a .tsbm file.</summary>
  public ulong Decode(byte[] bytes) {
    ulong mask;
    Check(tsbm_masks_decode(Handle, bytes, Count(bytes), out mask));
    return mask;
  }

  public byte[] Encode(ulong mask) =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) =>
                   tsbm_masks_encode(Handle, mask, r, n, out c));

  public ulong ImportFile(byte[] bytes, string name = null, string options = null) {
    ulong mask;
    Check(tsbm_import_file(Handle, Chars(name), bytes, Count(bytes), Chars(options), out mask));
    return mask;
  }

  /// <summary>From an array of byte, ushort or float, top row first.</summary>
  public ulong ImportPixels(Array pixels, int width, int height, int channels = 1,
                            string options = null) {
    Sample type = SampleOf(pixels);
    if (pixels.Rank > 1 && pixels.LongLength != (long)width * channels * pixels.GetLength(0)) {
      throw new ArgumentException("the array's rows are not width times channels long");
    }
    GCHandle pin = Pin(pixels);
    try {
      return ImportPixels(pin.AddrOfPinnedObject(), Buffer.ByteLength(pixels), type, width, height,
                          channels, 0, options);
    } finally {
      pin.Free();
    }
  }

  public ulong ImportPixels(IntPtr pixels, long bytes, Sample type, int width, int height,
                            int channels = 1, long rowBytes = 0, string options = null) {
    var layout = new Pixels {
      size = SizeOf<Pixels>(), width = width, height = height, channels = channels, type = type,
      rowBytes = Size(rowBytes)
    };
    ulong mask;
    Check(tsbm_import_pixels(Handle, ref layout, pixels, Size(bytes), Chars(options), out mask));
    return mask;
  }

  public ulong ImportTip(BrushSet tips, int index, string options = null) {
    ulong mask;
    Check(tsbm_import_tip(Handle, tips.Handle, Size(index), Chars(options), out mask));
    return mask;
  }

  public MaskInfo Info(ulong mask) {
    var info = new MaskInfo { size = SizeOf<MaskInfo>() };
    Check(tsbm_masks_info(Handle, mask, ref info));
    return info;
  }

  /// <summary>One mip, row after row.</summary>
  public ushort[] Level(ulong mask, int level = 0) =>
      Items(0, (ushort[] r, UIntPtr n, out UIntPtr c) =>
                   tsbm_masks_level(Handle, mask, level, r, n, out c));

  public ulong[] Hashes() =>
      Items(0, (ulong[] r, UIntPtr n, out UIntPtr c) => tsbm_masks_list(Handle, r, n, out c));

  public void Remove(ulong mask) => Check(tsbm_masks_remove(Handle, mask));

  public Region DabBounds(Brush brush, double cell, double x, double y) {
    Region bounds;
    Check(tsbm_dab_bounds(Handle, brush, cell, x, y, out bounds));
    return bounds;
  }

  /// <summary>Writes a weight, from 0 to 65536, for each post of the region.</summary>
  public void Dab(Brush brush, double cell, double x, double y, Region region, uint[] weights,
                  int pitch = 0) =>
      Check(tsbm_dab(Handle, brush, cell, x, y, ref region, weights, Count(weights), Size(pitch)));
}

/// <summary>Bytes that stay pinned, and must not change, while the object lives.</summary>
public abstract class PinnedFile : TsbmObject {
  internal readonly IntPtr Address;

  internal PinnedFile(GCHandle pin) : base(pin) { Address = pin.AddrOfPinnedObject(); }
}

/// <summary>A file of many tips: ABR, GIH, VBR, a Krita bundle or a zip.</summary>
public sealed class BrushSet : PinnedFile {
  public BrushSet(byte[] bytes, string name = null) : base(Pin(bytes)) {
    IntPtr made;
    Handle.Take(tsbm_set_open(Chars(name), Address, Interop.Count(bytes), out made), made);
  }

  public int Count {
    get {
      UIntPtr count;
      Check(tsbm_set_count(Handle, out count));
      return (int)count;
    }
  }

  public string Name(int index) =>
      Text((byte[] r, UIntPtr n, out UIntPtr c) => tsbm_set_name(Handle, Size(index), r, n, out c));
}

public sealed class Pack : PinnedFile {
  public Pack(byte[] bytes) : base(Pin(bytes)) {
    IntPtr made;
    Handle.Take(tsbm_pack_open(Address, Interop.Count(bytes), out made), made);
  }

  public int Count {
    get {
      UIntPtr count;
      Check(tsbm_pack_count(Handle, out count));
      return (int)count;
    }
  }

  public string Name(int index) =>
      Text((byte[] r, UIntPtr n, out UIntPtr c) =>
               tsbm_pack_name(Handle, Size(index), r, n, out c));

  public MaskInfo Info(int index) {
    var info = new MaskInfo { size = SizeOf<MaskInfo>() };
    Check(tsbm_pack_info(Handle, Size(index), ref info));
    return info;
  }

  /// <summary>By name, or by the path of the file that was packed.</summary>
  public ulong Find(string name) {
    ulong mask;
    Check(tsbm_pack_find(Handle, Chars(name), out mask));
    return mask;
  }

  /// <summary>One mask, or by default, all.</summary>
  public void Load(Masks masks, ulong mask = 0) =>
      Check(tsbm_pack_load(Handle, mask, masks.Handle));
}

public sealed class Packer : TsbmObject {
  public Packer() {
    IntPtr made;
    Handle.Take(tsbm_packer_make(out made), made);
  }

  public void Add(string name, Masks masks, ulong mask) =>
      Check(tsbm_packer_add(Handle, Chars(name), masks.Handle, mask));

  public byte[] Write() =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_packer_write(Handle, r, n, out c));
}

}
