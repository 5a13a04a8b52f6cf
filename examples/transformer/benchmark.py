"""Times one step of decoding through a stack of this example's blocks, under b2cu and under Triton.

python benchmark.py B2CU [--layers N] [--tokens N] [--arch sm_90a]

A step is seven small launches for each layer, replayed from a CUDA graph. Both sides get the same random weights.
"""

# mypy: disable-error-code="import-not-found"
import argparse
import ctypes
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

import torch

SOURCES = [Path(__file__).with_name(name) for name in ("transformer.blk", "decode.blk")]
WIDTH, HEAD, HIDDEN = 256, 64, 1024  # as the `# b2cu:` lines and transformer.c have them

Argument: TypeAlias = torch.Tensor | int
Launch = Callable[..., None]  # takes an instance's name, and then its arguments
Layer = dict[str, torch.Tensor]


def b2cu_launch(b2cu: Path, arch: str, folder: Path) -> Launch:
    generated = [folder / f"{source.stem}.cu" for source in SOURCES]
    for source, output in zip(SOURCES, generated, strict=True):
        subprocess.run([b2cu.resolve(), source, "--arch", arch, "-o", output], check=True)
    target = f"-gencode=arch=compute_{arch.removeprefix('sm_')},code={arch}"
    subprocess.run(["nvcc", target, "-shared", "-Xcompiler=-fPIC", *generated, "-o", folder / "step.so"], check=True)
    library = ctypes.CDLL(str(folder / "step.so"))

    def launch(name: str, *arguments: Argument) -> None:
        values = [value if isinstance(value, int) else ctypes.c_void_p(value.data_ptr()) for value in arguments]
        if error := getattr(library, f"{name}_run")(ctypes.c_void_p(torch.cuda.current_stream().cuda_stream), *values):
            raise SystemExit(f"{name}_run returned CUDA error {error}")

    return launch


def load_module(source: Path) -> ModuleType:
    loader = SourceFileLoader(source.stem, str(source))
    specification = spec_from_loader(source.stem, loader)
    assert specification
    module = module_from_spec(specification)
    loader.exec_module(module)
    return module


def triton_launch() -> Launch:
    block, decode = map(load_module, SOURCES)

    def linear(*arguments: Argument, **constants: object) -> None:
        block.linear[1, int(arguments[4]) // 64](*arguments, **constants)

    instances: dict[str, Callable[..., None]] = {
        "rms_norm": partial(block.rms_norm[1,], WIDTH=WIDTH, num_warps=1),
        "linear": linear,
        "linear_gelu": partial(linear, ACTIVATION=block.gelu),
        "linear_add": partial(linear, ADDS=True),
        "attend_newest": partial(decode.attend_newest[WIDTH // HEAD,], HEAD=HEAD, TILE=128),
    }
    return lambda name, *arguments: instances[name](*arguments)


def random_layer(tokens: int) -> Layer:
    shapes = {"qkv": (WIDTH, 3 * WIDTH), "out": (WIDTH, WIDTH), "up": (WIDTH, HIDDEN), "down": (HIDDEN, WIDTH)}
    layer = {name: (torch.randn(shape, device="cuda") / shape[0] ** 0.5).half() for name, shape in shapes.items()}
    layer["cache"] = torch.randn(tokens, 3 * WIDTH, device="cuda").half()
    layer["gain"] = torch.ones(WIDTH, device="cuda")
    return layer


def step(launch: Launch, layers: list[Layer], start: torch.Tensor) -> torch.Tensor:
    x = start.clone()
    normal, mixed, hidden = torch.empty(3, HIDDEN, dtype=torch.half, device="cuda")
    for layer in layers:
        launch("rms_norm", x, layer["gain"], normal, 1)
        launch("linear", normal, layer["qkv"], layer["cache"][-1], 1, 3 * WIDTH, WIDTH)
        launch("attend_newest", layer["cache"], mixed, len(layer["cache"]), WIDTH)
        launch("linear_add", mixed, layer["out"], x, 1, WIDTH, WIDTH)
        launch("rms_norm", x, layer["gain"], normal, 1)
        launch("linear_gelu", normal, layer["up"], hidden, 1, HIDDEN, WIDTH)
        launch("linear_add", hidden, layer["down"], x, 1, WIDTH, HIDDEN)
    return x


def replay_seconds(graph: torch.cuda.CUDAGraph, repeats: int = 20) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    graph.replay()
    start.record()
    for _ in range(repeats):
        graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("b2cu", type=Path)
    parser.add_argument("--layers", type=int, default=30)
    parser.add_argument("--tokens", type=int, default=256, help="in the cache")
    parser.add_argument("--arch", default="sm_90a")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        launches = {"b2cu": b2cu_launch(options.b2cu, options.arch, Path(folder)), "Triton": triton_launch()}
    torch.manual_seed(0)
    layers, start = [random_layer(options.tokens) for _ in range(options.layers)], torch.randn(WIDTH, device="cuda")
    graphs, results = {name: torch.cuda.CUDAGraph() for name in launches}, {}
    for name, launch in launches.items():
        step(launch, layers, start)  # Triton compiles here
        with torch.cuda.graph(graphs[name]):
            results[name] = step(launch, layers, start)
    rounds = [{name: replay_seconds(graph) for name, graph in graphs.items()} for _ in range(9)]
    difference = float((results["b2cu"] - results["Triton"]).norm() / results["Triton"].norm())
    if not difference < 1e-2:
        raise SystemExit(f"the results differ by {difference:.2g} of their size")
    seconds = {name: statistics.median(times[name] for times in rounds) for name in launches}
    for name, time in seconds.items():
        print(f"{name:8}{1 / time:8.0f} tokens/s")
    print(f"{seconds['Triton'] / seconds['b2cu']:.2f} times Triton's speed, on {torch.cuda.get_device_name()}")


if __name__ == "__main__":
    main()
