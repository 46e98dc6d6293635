"""Compiles the typed-Python modules. All other settings are in pyproject.toml."""

import copy
import os
import platform
import shutil
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

FLAGS = [
    "-O3",  # Debian's Python builds extensions at -O2, where nothing is vectorised.
    "-g0",
    "-fwrapv",  # A filter's partial sums may wrap, though its result cannot.
    # These let float sums, square roots and comparisons be vectorised. No NaN reaches them.
    *(
        "-fno-math-errno",
        "-fno-trapping-math",
        "-fno-signed-zeros",
        "-fassociative-math",
        "-ffinite-math-only",
    ),
    "-DCYTHON_INLINE=inline __attribute__((always_inline))",  # Makes tap counts constants.
    "--param=max-completely-peel-times=32",
    "--param=max-completely-peeled-insns=2000",
]
# Not every x86 processor has these, so modules are built once more for each. See dermwave._native.
X86_BUILDS = {
    "avx2": (["-mavx2"], ["energies", "grid", "kernel", "pixels", "resampling"]),
    "avx512bw": (["-mavx512bw", "-mavx512vl"], ["energies", "kernel"]),
}
NATIVE = Path("edge/dermwave/_native")

target = sysconfig.get_platform()
compiler_target = sysconfig.get_config_var("MULTIARCH") or platform.machine()
if not target.endswith("x86_64"):  # There it only makes the code larger.
    FLAGS += ["-funroll-loops"]
if compiler_target.startswith("arm-"):
    FLAGS += ["-march=armv7-a", "-mfpu=neon"]


def compiled(name: str) -> Extension:
    extension = Extension(
        f"dermwave._native.{name}",
        [str(NATIVE / f"{name}.py")],
        extra_compile_args=FLAGS,
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
    )
    return cythonize([extension], build_dir="build/c")[0]


def rebuilt(extension: Extension, folder: str, flags: list[str]) -> Extension:
    """The same module with more flags, in a folder of its package."""
    other = copy.copy(extension)
    other.name = extension.name.replace("_native.", f"_native.{folder}.")
    other.extra_compile_args = FLAGS + flags
    # Its own copy of the source gives it its own object file.
    other.sources = [shutil.copy2(source, f"{source}.{folder}.c") for source in extension.sources]
    (NATIVE / folder).mkdir(exist_ok=True)  # An editable install puts it there.
    return other


modules = {
    source.stem: compiled(source.stem)
    for source in sorted(NATIVE.glob("*.py"))
    if source.read_bytes().startswith(b"# cython:")
}
extensions = list(modules.values())
if target == "linux-x86_64":
    extensions += [
        rebuilt(modules[name], folder, flags)
        for folder, (flags, names) in X86_BUILDS.items()
        for name in names
    ]

setup(
    ext_modules=extensions,
    options={
        "bdist_wheel": {"py_limited_api": "cp311"},
        "build_ext": {"parallel": min(os.cpu_count() or 1, 2)},
    },
)
