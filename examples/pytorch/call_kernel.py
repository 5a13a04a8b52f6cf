#!/usr/bin/env python3
"""Calls generated kernels from PyTorch through ctypes, with neither Triton nor a C++ extension.

The binding comes from `b2cu --emit json`, so it serves any .blk file. Without a GPU the kernels run on the CPU
runtime, with CPU tensors. The environment variable B2CU names the translator.
"""

import ctypes
import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

B2CU = os.environ.get("B2CU", "b2cu")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

SCALARS: dict[str, Any] = {
    "i1": ctypes.c_bool,
    "fp32": ctypes.c_float,
    "fp64": ctypes.c_double,
    **{f"i{bits}": getattr(ctypes, f"c_int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": getattr(ctypes, f"c_uint{bits}") for bits in (8, 16, 32, 64)},
}
ELEMENTS = {
    "i1": "bool",
    "fp8e4nv": "float8_e4m3fn",
    "fp8e5": "float8_e5m2",
    "bf16": "bfloat16",
    **{f"fp{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compile_library(source: Path, folder: Path) -> ctypes.CDLL:
    code, library = folder / "kernels.cu", folder / "kernels.so"
    if DEVICE == "cuda":
        major, minor = torch.cuda.get_device_capability()
        architecture = "sm_90a" if major == 9 else f"sm_{major}{minor}"
        run(B2CU, source, "--arch", architecture, "-o", code)
        run("nvcc", "-O2", f"-arch={architecture}", "-shared", "-Xcompiler", "-fPIC", code, "-o", library)
    else:
        run(B2CU, source, "-o", code)
        flags = shlex.split(run(B2CU, "--cpu-flags"))
        run("c++", "-std=c++17", "-O2", "-shared", "-fPIC", "-x", "c++", code, "-x", "none", *flags, "-o", library)
    return ctypes.CDLL(str(library))


def to_c(parameter: dict[str, Any], value: Any) -> Any:
    if not parameter["type"].startswith("*"):
        return SCALARS[parameter["type"]](value)
    dtype = getattr(torch, ELEMENTS[parameter["type"][1:]])
    if value.dtype != dtype or value.device.type != DEVICE:
        raise TypeError(f"{parameter['name']} must be {dtype} on {DEVICE}, not {value.dtype} on {value.device}")
    return ctypes.c_void_p(value.data_ptr())


def bind(library: ctypes.CDLL, instance: dict[str, Any]) -> Callable[..., None]:
    function = library[instance["symbols"]["run"]]

    def call(*values: Any) -> None:
        stream = torch.cuda.current_stream().cuda_stream if DEVICE == "cuda" else None
        arguments = [to_c(parameter, value) for parameter, value in zip(instance["parameters"], values, strict=True)]
        if error := function(ctypes.c_void_p(stream), *arguments):
            raise RuntimeError(f"{instance['name']} failed with CUDA error {error}")

    return call


def load_kernels(source: Path) -> dict[str, Callable[..., None]]:
    """A function for each instance that has a grid. It launches on PyTorch's current stream."""
    with tempfile.TemporaryDirectory() as folder:
        library = compile_library(source, Path(folder))
    instances = json.loads(run(B2CU, source, "--emit", "json"))["instances"]
    return {instance["name"]: bind(library, instance) for instance in instances if "run" in instance["symbols"]}


def main() -> None:
    kernels = load_kernels(Path(__file__).resolve().parents[1] / "layer_norm" / "layer_norm.blk")
    rows, width = 75, 1000
    x = torch.randn(rows, width, device=DEVICE)
    weight, bias = torch.randn(2, width, device=DEVICE)
    y = torch.empty_like(x)
    mean, rstd = torch.empty(2, rows, device=DEVICE)

    kernels["layer_norm_forward"](x, weight, bias, y, mean, rstd, rows, width, 1e-5)

    torch.testing.assert_close(y, torch.nn.functional.layer_norm(x, (width,), weight, bias, 1e-5))
    print(f"layer_norm on {DEVICE}: equal to PyTorch's")


if __name__ == "__main__":
    main()
