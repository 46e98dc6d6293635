"""Compiles the typed-Python modules. All other settings are in pyproject.toml."""

import os
import platform
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

FLAGS = [
    "-O3",  # Debian's Python builds extensions at -O2, where nothing is vectorised.
    "-g0",
    "-fwrapv",  # A filter's partial sums may wrap, though its result cannot.
    "-funroll-loops",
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
# Not every x86 processor has these, so the kernel is built once more for each. See dermwave._native.builds.
X86_VECTORS = {"avx2": ["-mavx2"], "avx512bw": ["-mavx512bw", "-mavx512vl"]}

target = sysconfig.get_platform()
compiler_target = sysconfig.get_config_var("MULTIARCH") or platform.machine()
if compiler_target.startswith("arm-"):
    FLAGS += ["-march=armv7-a", "-mfpu=neon"]


def compiled(name: str, source: Path, flags: list[str]) -> list[Extension]:
    extension = Extension(
        name,
        [str(source)],
        extra_compile_args=FLAGS + flags,
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
    )
    return cythonize([extension], build_dir=f"build/{name}")


extensions = []
for source in sorted(Path("edge").rglob("*.py")):
    if source.read_text(encoding="utf-8").startswith("# cython:"):
        extensions += compiled(".".join(source.relative_to("edge").with_suffix("").parts), source, [])
if target == "linux-x86_64":
    for vectors, flags in X86_VECTORS.items():
        extensions += compiled(
            f"dermwave._native.kernel_{vectors}", Path("edge/dermwave/_native/kernel.py"), flags
        )

setup(
    ext_modules=extensions,
    options={
        "bdist_wheel": {"py_limited_api": "cp311"},
        "build_ext": {"parallel": min(os.cpu_count() or 1, 2)},
    },
)
