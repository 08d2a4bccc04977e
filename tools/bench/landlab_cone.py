"""The peer of the erode/cone row: Landlab erodes the same cone.

It prints the processor seconds of 32 steps of D8 flow routing and the Fastscape eroder, and then
the root mean square of the change in metres. Importing and setting up are not timed.
"""
import importlib
import time

SIDE = 1025
CELL = 4.0
STEPS = 32


def main() -> None:
    # Imported by name, so that checking this file's types needs none of them.
    numpy, landlab, components = (
        importlib.import_module(name) for name in ("numpy", "landlab", "landlab.components"))
    grid = landlab.RasterModelGrid((SIDE, SIDE), xy_spacing=CELL)
    middle = SIDE // 2 * CELL
    radius = numpy.hypot(grid.x_of_node - middle, grid.y_of_node - middle)
    cone = numpy.maximum(900 * (1 - radius / 1900), 0)
    roughness = numpy.random.default_rng(1).random(cone.size)
    heights = grid.add_field("topographic__elevation", cone + roughness, at="node")
    router = components.FlowAccumulator(grid, flow_director="D8")
    eroder = components.FastscapeEroder(grid, K_sp=1e-5)

    start = time.process_time()
    for _ in range(STEPS):
        router.run_one_step()
        eroder.run_one_step(1000.0)
    print(time.process_time() - start, numpy.sqrt(numpy.mean((heights - cone) ** 2)))


if __name__ == "__main__":
    main()
