// Prints what test_landforms.py compares, for the stroke file in the current folder.
using System;
using System.IO;
using Tsbm;

static class Landforms {
  static int Main() {
    string text = File.ReadAllText("all.strokes");
    try {
      using (var masks = new Masks())
      using (World replayed = World.FromStrokes(text, masks, folder: "."))
      using (Edits edits = Edits.ReadFiles(File.ReadAllBytes("all.strokes"), ".", masks)) {
        Spec read = replayed.Spec;
        var spec = new Spec { Cell = read.Cell, Bounds = read.Bounds, Low = read.Low,
                              High = read.High, Base = read.Base, Sea = read.Sea,
                              Blended = read.Blended };
        using (var world = new World(spec, masks)) {
          for (int i = 0; i < edits.Count; ++i) world.Apply(edits[i]);
          if (world.Hash() != replayed.Hash()) return 2;
          PathReport path = replayed.Paths()[0];
          Console.WriteLine($"{world.Hash():x16} {world.Spec.Blended} 1 {world.Spec.Sea} " +
                            $"{path.Line} {path.Length:f0}");
        }
      }
      return 0;
    } catch (TsbmException error) {
      Console.Error.WriteLine(error.Message);
      return 1;
    }
  }
}
