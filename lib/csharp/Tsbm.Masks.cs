// Masks, their import, packs and dabs. A mask is named by its hash.
using System;
using System.Runtime.InteropServices;
using static Tsbm.Interop;
using static Tsbm.Native;

namespace Tsbm {

/// <summary>Any thread may use it. Options are flags of `tsbm encode`, as "--side 512".</summary>
public sealed class Masks : TsbmObject {
  public Masks(long budgetBytes = 0)
      : base((out IntPtr r) => tsbm_masks_make(Size(budgetBytes), out r)) {}

  /// <summary>What this thread's last import or BrushSet has to tell the artist.</summary>
  public static string[] Findings() =>
      Text(tsbm_findings()).Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries);

  /// <summary>From the bytes of a .tsbm file.</summary>
  public ulong Decode(byte[] bytes) =>
      Value((out ulong r) => tsbm_masks_decode(Handle, bytes, Count(bytes), out r));

  public byte[] Encode(ulong mask) =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) =>
                   tsbm_masks_encode(Handle, mask, r, n, out c));

  public ulong ImportFile(byte[] bytes, string name = null, string options = null) =>
      Value((out ulong r) =>
                tsbm_import_file(Handle, Chars(name), bytes, Count(bytes), Chars(options), out r));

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

  public ulong ImportTip(BrushSet tips, int index, string options = null) =>
      Value((out ulong r) =>
                tsbm_import_tip(Handle, tips.Handle, Size(index), Chars(options), out r));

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

  public Region DabBounds(Brush brush, double cell, double x, double y) =>
      Value((out Region r) => tsbm_dab_bounds(Handle, brush, cell, x, y, out r));

  /// <summary>Writes a weight, from 0 to 65536, for each post of the region.</summary>
  public void Dab(Brush brush, double cell, double x, double y, Region region, uint[] weights,
                  int pitch = 0) =>
      Check(tsbm_dab(Handle, brush, cell, x, y, ref region, weights, Count(weights), Size(pitch)));
}

/// <summary>A file of many tips: ABR, GIH, VBR, a Krita bundle or a zip. Its bytes stay pinned, and
/// must not change, while the object lives.</summary>
public sealed class BrushSet : TsbmObject {
  public BrushSet(byte[] bytes, string name = null) : this(Pin(bytes), bytes, name) {}
  BrushSet(GCHandle pin, byte[] bytes, string name)
      : base((out IntPtr r) =>
                 tsbm_set_open(Chars(name), pin.AddrOfPinnedObject(), Interop.Count(bytes), out r),
             pin) {}

  public int Count => (int)Value((out UIntPtr r) => tsbm_set_count(Handle, out r));

  public string Name(int index) =>
      Text((byte[] r, UIntPtr n, out UIntPtr c) => tsbm_set_name(Handle, Size(index), r, n, out c));
}

/// <summary>Its bytes stay pinned, and must not change, while the object lives.</summary>
public sealed class Pack : TsbmObject {
  public Pack(byte[] bytes) : this(Pin(bytes), Interop.Count(bytes)) {}
  Pack(GCHandle pin, UIntPtr size)
      : base((out IntPtr r) => tsbm_pack_open(pin.AddrOfPinnedObject(), size, out r), pin) {}

  public int Count => (int)Value((out UIntPtr r) => tsbm_pack_count(Handle, out r));

  public string Name(int index) =>
      Text((byte[] r, UIntPtr n, out UIntPtr c) =>
               tsbm_pack_name(Handle, Size(index), r, n, out c));

  public MaskInfo Info(int index) {
    var info = new MaskInfo { size = SizeOf<MaskInfo>() };
    Check(tsbm_pack_info(Handle, Size(index), ref info));
    return info;
  }

  /// <summary>By name, or by the path of the file that was packed.</summary>
  public ulong Find(string name) =>
      Value((out ulong r) => tsbm_pack_find(Handle, Chars(name), out r));

  /// <summary>One mask, or by default, all.</summary>
  public void Load(Masks masks, ulong mask = 0) =>
      Check(tsbm_pack_load(Handle, mask, masks.Handle));
}

public sealed class Packer : TsbmObject {
  public Packer() : base((out IntPtr r) => tsbm_packer_make(out r)) {}

  public void Add(string name, Masks masks, ulong mask) =>
      Check(tsbm_packer_add(Handle, Chars(name), masks.Handle, mask));

  public byte[] Write() =>
      Items(0, (byte[] r, UIntPtr n, out UIntPtr c) => tsbm_packer_write(Handle, r, n, out c));
}

}
