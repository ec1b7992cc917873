"""The programs that are measured. Their sources come from Debian's packages; only the workloads are ours."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from testbed.cache import cached_file, unpacked
from testbed.paths import ROOT
from testbed.process import run
from testbed.targets import Target
from testbed.toolchain import Source

WORKLOADS = ROOT / "bench/workloads"
# An unstudied program is measured, but nobody reads its code to tune Thimble. It shows whether gains are general.
# Firmware needs its own hardware, so it has no workload.
STUDIED, UNSTUDIED, FIRMWARE = GROUPS = "studied", "unstudied", "firmware"
BINUTILS = "binutils/binutils-*.tar.xz"


@dataclass(frozen=True)
class Program:
    name: str
    files: list[Path]
    flags: tuple[str, ...]
    workload_flags: tuple[str, ...] = ()
    group: str = STUDIED
    # Files that the workload finds in memory, by symbol.
    inputs: Callable[[], dict[str, Path]] = dict
    variant: str = ""

    @property
    def sources(self) -> list[Source]:
        return [
            Source(f"corpus/{self.name}{self.variant}/{path.stem}", path, ("-w", *self.flags)) for path in self.files
        ]

    @property
    def workload(self) -> Source:
        headers = tuple(sorted(WORKLOADS.glob("*.h")))
        return Source(f"workloads/{self.name}", WORKLOADS / f"{self.name}.c", self.workload_flags, headers)


def _stb(name: str, implementation: str, *flags: str, group: str = STUDIED) -> Program:
    flags = ("-xc", "-DNDEBUG", "-DSTBI_NO_THREAD_LOCALS", f"-D{implementation}_IMPLEMENTATION", *flags)
    return Program(name, [Path(f"/usr/include/stb/{name}.h")], flags, ("-I/usr/include/stb",), group)


def _images() -> dict[str, Path]:
    sources = [WORKLOADS / "make_image.c", WORKLOADS / "workload.h"]
    maker = cached_file("inputs/make_image", sources, lambda path: run(["cc", sources[0], "-lm", "-o", path]))

    def image(kind: str) -> Path:
        return cached_file(f"inputs/image.{kind}", sources, lambda path: run([maker, kind, path]))

    return {kind: image(kind) for kind in ("png", "jpg", "tga", "bmp")}


def _font() -> dict[str, Path]:
    return {"font_file": Path("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf")}


def _zlib() -> Program:
    folder = unpacked("zlib", BINUTILS, ["*/zlib/*.[ch]"], 2)
    names = "adler32 compress crc32 deflate infback inffast inflate inftrees trees uncompr zutil".split()
    return Program("zlib", [folder / f"{name}.c" for name in names], (), (f"-I{folder}",))


def _newlib(target: Target) -> list[Program]:
    members = [f"*/newlib/{part}" for part in ("libc/string", "libc/locale", "libc/ctype", "libm/math", "libm/common")]
    folder = unpacked("newlib", "newlib/newlib-*.tar.xz", members, 2)
    strings, math = folder / "libc/string", folder / "libm/math"
    string_files = [*strings.glob("mem*.c"), *(path for path in strings.glob("str*.c") if path.stem[-1] != "l")]
    flags: tuple[str, ...] = ("-fno-builtin",)
    if not target.is_bare_metal:
        flags += ("-isystem/usr/lib/arm-none-eabi/include", "-D__OBSOLETE_MATH=1", "-D__GLIBC_USE(feature)=0")
    elif "fpv5-d16" in target.machine_flags:  # with doubles in hardware, newlib would leave these functions out
        flags += ("-D__OBSOLETE_MATH=1",)
    return [
        Program("string", sorted(string_files), (*flags, f"-I{strings}"), ("-fno-builtin",)),
        Program("math", sorted(math.glob("[eks]f_*.c")), (*flags, f"-I{folder}/libm/common"), ("-fno-builtin",)),
    ]


def _libiberty(name: str, files: list[str], *flags: str, group: str = UNSTUDIED) -> Program:
    folder = unpacked("libiberty", BINUTILS, ["*/libiberty/*.[ch]", "binutils-*/include/*.h"], 1)
    # The macros that libiberty's configure script would put in this header are given as flags.
    configuration = cached_file("sources/unconfigured/config.h", [], Path.touch)
    flags += (f"-I{folder}/include", "-DNDEBUG", "-DSTDC_HEADERS", "-DHAVE_STRING_H", "-DHAVE_STDLIB_H")
    flags += ("-DHAVE_STDINT_H", "-DHAVE_LIMITS_H", f"-I{configuration.parent}")
    return Program(name, [folder / f"libiberty/{file}.c" for file in files], flags, flags, group=group)


def _stb_sprintf(must_align: bool) -> Program:
    """It stores words at odd addresses unless told not to. That faults where a compiler picks `stm` for them."""
    if must_align:
        return replace(_stb("stb_sprintf", "STB_SPRINTF", "-DSTB_SPRINTF_NOUNALIGNED"), variant="-aligned")
    return _stb("stb_sprintf", "STB_SPRINTF")


def _ubertooth() -> Program:
    folder = unpacked("ubertooth", "ubertooth-firmware-source.tar.gz", ["*/bluetooth_rxtx/*", "*/common/*"], 1)
    usb = folder / "common/lpcusb/target"
    files = [*sorted(folder.glob("bluetooth_rxtx/*.c")), folder / "common/ubertooth.c"]
    files += [usb / f"{name}.c" for name in ("usbcontrol", "usbinit", "usbhw_lpc", "usbstdreq")]
    flags = ["-std=gnu99", "-fno-builtin", "-DLPC17xx", "-DUBERTOOTH_ONE", "-DTX_ENABLE"]
    flags += [f'-D{name}=""' for name in ("GIT_REVISION", "COMPILE_BY", "COMPILE_HOST", "TIMESTAMP")]
    flags += [f"-I{path}" for path in (folder / "bluetooth_rxtx", folder / "common", usb, "/usr/include/ubertooth")]
    return Program("ubertooth", files, tuple(flags), group=FIRMWARE)


def kernels() -> Program:
    """Every function is measured by itself. -ffast-math touches only the file of floats."""
    return Program("kernels", sorted((ROOT / "bench/kernels").glob("*.c")), ("-ffast-math",))


def programs(target: Target, must_align: bool = False) -> list[Program]:
    duktape = Path("/usr/share/duktape")
    xxhash = ("-xc", "-DXXH_STATIC_LINKING_ONLY", "-DXXH_IMPLEMENTATION")
    return [
        Program("duktape", [duktape / "duktape.c"], (), (f"-I{duktape}",)),
        _zlib(),
        replace(_stb("stb_image", "STB_IMAGE"), inputs=_images),
        _stb("stb_image_write", "STB_IMAGE_WRITE"),
        replace(_stb("stb_truetype", "STB_TRUETYPE"), inputs=_font),
        _stb_sprintf(must_align),
        Program("xxhash", [Path("/usr/include/xxhash.h")], xxhash, ("-idirafter/usr/include",)),
        *_newlib(target),
        _libiberty("regex", ["regex"], "-DREGEX_MALLOC", group=STUDIED),
        _libiberty("containers", ["splay-tree", "hashtab", "fibheap"]),
        _libiberty("demangle", ["cp-demangle"]),
        _libiberty("digests", ["md5", "sha1"]),
        _stb("stb_dxt", "STB_DXT", "-includestring.h", group=UNSTUDIED),
        _stb("stb_image_resize", "STB_IMAGE_RESIZE", group=UNSTUDIED),
        *([_ubertooth()] if target.name in ("m3", "m4") else []),
    ]
