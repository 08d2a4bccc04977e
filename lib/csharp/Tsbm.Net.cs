// A host and its guests. They take and give bytes, over any transport that keeps their order.
using System;
using System.Runtime.InteropServices;
using System.Text;
using static Tsbm.Interop;
using static Tsbm.Native;

namespace Tsbm {

/// <summary>A host or a guest. One thread at a time may use it and its world.</summary>
public abstract class Sharer : TsbmObject {
  public readonly World World;

  internal Sharer(World world, Get<IntPtr> make, GCHandle kept = default(GCHandle))
      : base(make, kept, world) {
    World = world;
  }

  public abstract void Apply(byte[] edit);

  /// <summary>Brush and edit lines. Each edit counts, or is refused, by itself.</summary>
  public void Edit(string text, Func<string, ulong> findMask = null) {
    using (Edits edits = World.Parse(text, findMask)) {
      for (int i = 0; i < edits.Count; ++i) Apply(edits[i]);
    }
  }

  /// <summary>Takes back one's own last edit, whatever others have done since.</summary>
  public void Undo() => Apply(Tsbm.Edit.Make(World.Spec, EditKind.Undo));
  public void Redo() => Apply(Tsbm.Edit.Make(World.Spec, EditKind.Redo));
}

public sealed class Host : Sharer {
  static readonly Allow Judge = Ask;

  /// <summary>Guests may use the world's layers, and the masks listed, or by default all of the
  /// world's. allow gets a player, an edit and its cost, and gives null or the reason to refuse. If
  /// it throws, the edit is refused, and the exception goes to TsbmException.Ignored.</summary>
  public Host(World world, Allowance allowance = null, ulong[] masks = null,
              Func<ulong, byte[], Cost, string> allow = null)
      : this(GCHandle.Alloc(allow), world, allowance, masks?.Length == 0 ? new ulong[1] : masks) {}

  Host(GCHandle allow, World world, Allowance allowance, ulong[] masks)
      : base(world, (out IntPtr r) => tsbm_host_make(
                 world.Handle, allowance, masks, Count(masks), allow.Target == null ? null : Judge,
                 GCHandle.ToIntPtr(allow), out r), allow) {}

  [MonoPInvokeCallback(typeof(Allow))]
  static Status Ask(IntPtr user, ulong player, IntPtr edit, UIntPtr byteCount, ref Cost cost,
                    IntPtr reason) {
    Cost its = cost;
    string why = null;
    Status status = Guard(() => {
      var bytes = new byte[(int)byteCount];
      Marshal.Copy(edit, bytes, 0, bytes.Length);
      why = User<Func<ulong, byte[], Cost, string>>(user)(player, bytes, its);
    });
    if (why == null) return status;
    byte[] text = Encoding.UTF8.GetBytes(why);
    Marshal.Copy(text, 0, reason, Math.Min(text.Length, Constants.ReasonBytes));
    return Status.BadValue;
  }

  /// <summary>For each new connection. A player keeps their number when they come back.</summary>
  public void Connect(ulong player, Allowance allowance = null) =>
      Check(tsbm_host_connect(Handle, player, allowance));

  public void Disconnect(ulong player, bool forget = false) =>
      Check(tsbm_host_disconnect(Handle, player, forget));

  /// <summary>A refused edit is no error. If this throws, send the player's output and close the
  /// connection.</summary>
  public void Receive(ulong player, byte[] bytes, int count = -1) =>
      Check(tsbm_host_receive(Handle, player, bytes, Count(bytes, count)));

  /// <summary>What to send now. Call it for every player every frame. It grows the array if it
  /// must, and gives a count.</summary>
  public int TakeOutput(ulong player, ref byte[] bytes) {
    UIntPtr count;
    while (Grew(tsbm_host_take_output(Handle, player, bytes, Count(bytes), out count), ref bytes,
                count)) {}
    return (int)count;
  }

  /// <summary>An edit of the game's own.</summary>
  public override void Apply(byte[] edit) => Check(tsbm_host_apply(Handle, edit, Count(edit)));
}

/// <summary>Read its World and draw on it as on any other. End strokes and edit through the
/// guest.</summary>
public sealed class Guest : Sharer {
  /// <summary>The world is sent only what it lacks.</summary>
  public Guest(World world) : base(world, (out IntPtr r) => tsbm_guest_make(world.Handle, out r)) {}

  /// <summary>With an empty world, of up to 4 GiB.</summary>
  public Guest(Masks masks = null)
      : this(new World(new Spec { Cell = 1, Bounds = new Region(0, 0, 1, 1) }, masks,
                       new WorldOptions { BudgetBytes = uint.MaxValue })) {}

  public GuestState State {
    get {
      var state = new GuestState { size = SizeOf<GuestState>() };
      Check(tsbm_guest_info(Handle, ref state));
      return state;
    }
  }

  /// <summary>For each new connection. Unanswered edits are sent again, and count once.</summary>
  public void Connect() => Check(tsbm_guest_connect(Handle));

  /// <summary>If this throws, close the connection.</summary>
  public void Receive(byte[] bytes, int count = -1) =>
      Check(tsbm_guest_receive(Handle, bytes, Count(bytes, count)));

  /// <summary>What to send now. It grows the array if it must, and gives a count.</summary>
  public int TakeOutput(ref byte[] bytes) {
    UIntPtr count;
    while (Grew(tsbm_guest_take_output(Handle, bytes, Count(bytes), out count), ref bytes, count)) {}
    return (int)count;
  }

  /// <summary>The stroke shows until the host answers.</summary>
  public void EndStroke() => Check(tsbm_guest_end_stroke(Handle));
  public override void Apply(byte[] edit) => Check(tsbm_guest_apply(Handle, edit, Count(edit)));

  /// <summary>Why an edit did not count, oldest first, or null if there is no more.</summary>
  public TsbmException TakeRefusal() {
    Status status = tsbm_guest_take_refusal(Handle);
    if (status > Status.Ok) return new TsbmException(status, Text(tsbm_message()), 0, null);
    Check(status);
    return null;
  }
}

}
