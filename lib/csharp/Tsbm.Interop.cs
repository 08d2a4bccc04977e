// Handles, and the passing of text, buffers and errors to and from the library. There is no unsafe
// code, and callbacks are static methods, as IL2CPP needs.
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Tsbm {

// IL2CPP knows it by its name alone.
[AttributeUsage(AttributeTargets.Method)]
sealed class MonoPInvokeCallbackAttribute : Attribute {
  public MonoPInvokeCallbackAttribute(Type type) {}
}

sealed class Handle : SafeHandle {
  GCHandle kept; // What the library goes on pointing at.
  readonly Handle needed; // A world, whose callbacks must outlive its host or guest.

  internal Handle(Interop.Get<IntPtr> make, GCHandle kept, Handle needs) : base(IntPtr.Zero, true) {
    this.kept = kept;
    try {
      Interop.Check(make(out handle));
      bool held = false;
      needs?.DangerousAddRef(ref held);
      needed = needs;
    } finally {
      if (IsInvalid && kept.IsAllocated) kept.Free();
    }
  }

  public override bool IsInvalid => handle == IntPtr.Zero;

  protected override bool ReleaseHandle() {
    Native.tsbm_free(handle);
    Interop.Check(Status.Ok); // Reports what FreeTile threw.
    if (kept.IsAllocated) kept.Free();
    needed?.DangerousRelease();
    return true;
  }
}

/// <summary>Freed by Dispose, or else by the garbage collector, in any order.</summary>
public abstract class TsbmObject : IDisposable {
  internal readonly Handle Handle;

  internal TsbmObject(Interop.Get<IntPtr> make, GCHandle kept = default(GCHandle),
                      TsbmObject needs = null) {
    if (Native.tsbm_version() < Constants.Version) {
      throw new NotSupportedException("the tsbm library is older than its C# binding");
    }
    Handle = new Handle(make, kept, needs?.Handle);
  }

  public void Dispose() => Handle.Dispose();
}

/// <summary>The `user` pointer by which the callbacks of one call find an object.</summary>
sealed class UserPointer : IDisposable {
  GCHandle handle;

  internal UserPointer(object target) { handle = GCHandle.Alloc(target); }
  public static implicit operator IntPtr(UserPointer user) => GCHandle.ToIntPtr(user.handle);
  public void Dispose() => handle.Free();
}

static class Interop {
  internal delegate Status Get<T>(out T result);
  internal delegate Status Fill<T>(T[] result, UIntPtr capacity, out UIntPtr count);

  static class Sized<T> {
    internal static readonly UIntPtr Bytes = Size(Marshal.SizeOf(typeof(T)));
  }

  [ThreadStatic] static Exception thrown;

  /// <summary>Runs a callback. What it throws is kept for the Check of the call that ran it, out of
  /// sight of any calls that later callbacks make.</summary>
  internal static Status Guard(Action callback) {
    Exception first = TakeThrown();
    try {
      callback();
      return Status.Ok;
    } catch (Exception exception) {
      if (first != null) TsbmException.Ignored?.Invoke(exception);
      first = first ?? exception;
      return (exception as TsbmException)?.Status ?? Status.CallbackFailed;
    } finally {
      thrown = first;
    }
  }

  internal static Exception TakeThrown() {
    Exception taken = thrown;
    thrown = null;
    return taken;
  }

  /// <summary>Throws only if the call failed, and so changed nothing.</summary>
  internal static void Check(Status status) {
    Exception cause = TakeThrown();
    if (status == Status.Ok) {
      if (cause != null) TsbmException.Ignored?.Invoke(cause);
      return;
    }
    if (cause != null && !(cause is TsbmException)) ExceptionDispatchInfo.Capture(cause).Throw();
    throw new TsbmException(status, Text(Native.tsbm_message()), Native.tsbm_line(), cause);
  }

  internal static T Value<T>(Get<T> get) {
    T result;
    Check(get(out result));
    return result;
  }

  internal static Spec SpecFrom(Func<Spec, Status> fill) {
    var spec = new Spec();
    Check(fill(spec));
    return spec;
  }

  internal static T User<T>(IntPtr user) => (T)GCHandle.FromIntPtr(user).Target;
  internal static GCHandle Pin(object array) => GCHandle.Alloc(array, GCHandleType.Pinned);
  internal static UIntPtr Count(Array array) => Size(array == null ? 0 : array.LongLength);
  internal static UIntPtr SizeOf<T>() => Sized<T>.Bytes;
  internal static UIntPtr Size(long size) => new UIntPtr(checked((ulong)size));

  internal static byte[] Chars(string text) {
    if (text == null) return null;
    if (text.IndexOf('\0') >= 0) throw new ArgumentException("the text has a NUL");
    return Encoding.UTF8.GetBytes(text + "\0");
  }

  internal static string Text(IntPtr chars) {
    int length = 0;
    while (Marshal.ReadByte(chars, length) != 0) ++length;
    var bytes = new byte[length];
    Marshal.Copy(chars, bytes, 0, length);
    return Encoding.UTF8.GetString(bytes);
  }

  internal static string Text(Fill<byte> fill) {
    byte[] bytes = Items(0, fill);
    return Encoding.UTF8.GetString(bytes, 0, bytes.Length - 1);
  }

  /// <summary>A result of unknown length. A guess spares work that would be done twice.</summary>
  internal static T[] Items<T>(int guess, Fill<T> fill) {
    for (var result = new T[guess];;) {
      UIntPtr count;
      Status status = fill(result, Count(result), out count);
      if (status == Status.ShortBuffer && (ulong)count > (ulong)result.Length) {
        Check(Status.Ok); // Reports what a callback threw, before the next attempt.
        result = new T[(ulong)count];
        continue;
      }
      Check(status);
      Array.Resize(ref result, checked((int)(ulong)count));
      return result;
    }
  }

  /// <summary>For a result that goes in the caller's array, which makes no garbage. Gives whether
  /// the array had to grow, and the call must be made again.</summary>
  internal static bool Grew<T>(Status status, ref T[] result, UIntPtr count) {
    bool tooShort = status == Status.ShortBuffer && (ulong)count > (ulong)Count(result);
    Check(tooShort ? Status.Ok : status);
    if (tooShort) result = new T[Math.Max((ulong)count, 2 * (ulong)Count(result))];
    return tooShort;
  }

  /// <summary>The length of the start of an array, or for -1, of all of it.</summary>
  internal static UIntPtr Count(Array array, int count) {
    if (count < -1 || count > (long)Count(array)) throw new ArgumentOutOfRangeException("count");
    return count == -1 ? Count(array) : Size(count);
  }

  internal static Sample SampleOf(Array array) {
    Type type = array.GetType().GetElementType();
    if (type == typeof(byte)) return Sample.UInt8;
    if (type == typeof(ushort)) return Sample.UInt16;
    if (type == typeof(uint)) return Sample.UInt32;
    if (type == typeof(float)) return Sample.Float;
    throw new ArgumentException("samples are byte, ushort, uint or float, not " + type);
  }
}

}
