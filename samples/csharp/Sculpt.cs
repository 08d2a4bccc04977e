// Replays a stroke file or a log with the masks of a pack, and prints the hash that
// `tsbm sculpt STROKES --masks PACK --size WIDTHxHEIGHT --json` gives as exact_hash.
//
//   mcs -out:sculpt.exe Sculpt.cs ../../lib/csharp/*.cs
//   mono sculpt.exe STROKES PACK WIDTH HEIGHT
using System;
using System.IO;
using Tsbm;

static class Sculpt {
  static ulong Hash(string strokes, string packFile, long width, long height) {
    using (var masks = new Masks())
    using (var pack = new Pack(File.ReadAllBytes(packFile)))
    using (var edits = new Edits(File.ReadAllBytes(strokes), pack.Find)) {
      pack.Load(masks);
      Region own = edits.Spec.Bounds;
      using (var replay = new Replay(edits, masks, new Region(own.Col, own.Row, width, height)))
      using (World world = replay.Window()) {
        return world.Hash();
      }
    }
  }

  static int Main(string[] args) {
    long width, height;
    if (args.Length != 4 || !long.TryParse(args[2], out width) ||
        !long.TryParse(args[3], out height)) {
      Console.Error.WriteLine("Usage: sculpt STROKES PACK WIDTH HEIGHT");
      return 2;
    }
    try {
      Console.WriteLine(Hash(args[0], args[1], width, height).ToString("x16"));
      return 0;
    } catch (Exception error) when (error is TsbmException || error is IOException) {
      Console.Error.WriteLine(error.Message);
      return 1;
    }
  }
}
