"""The processors that Thimble is tested on, and the flags that select each in clang, GCC and QEMU."""

from dataclasses import dataclass

LINUX_ROOT = "/usr/arm-linux-gnueabihf"


@dataclass(frozen=True)
class Target:
    name: str
    triple: str
    machine_flags: str
    # The user-mode emulator has no Cortex-M, so those run on an A-profile core that has all their instructions.
    qemu_cpu: str

    @property
    def is_bare_metal(self) -> bool:
        return "-none-" in self.triple

    @property
    def is_arm(self) -> bool:
        return self.triple.startswith(("arm", "thumb"))

    def gnu_tool(self, name: str) -> str:
        if not self.is_arm:
            return name
        return f"arm-none-eabi-{name}" if self.is_bare_metal else f"arm-linux-gnueabihf-{name}"

    @property
    def gcc(self) -> list[str]:
        return [self.gnu_tool("gcc"), *self.machine_flags.split()]

    @property
    def clang_flags(self) -> list[str]:
        newlib = ["-fshort-enums", "-isystem", "/usr/lib/arm-none-eabi/include"] if self.is_bare_metal else []
        return [f"--target={self.triple}", *self.machine_flags.split(), *newlib]

    @property
    def clang(self) -> list[str]:
        return ["clang-22", *self.clang_flags]

    @property
    def emulator(self) -> list[str]:
        return ["qemu-arm", "-cpu", self.qemu_cpu, "-L", LINUX_ROOT] if self.is_arm else []


_HARD_FLOAT = "-mthumb -mfloat-abi=hard"
_A9 = "-mcpu=cortex-a9 -mfpu=neon -mfloat-abi=hard"

TARGETS = {
    target.name: target
    for target in [
        Target("m0", "thumbv6m-none-eabi", "-mcpu=cortex-m0 -mthumb -mfloat-abi=soft", "cortex-a9"),
        Target("m3", "thumbv7m-none-eabi", "-mcpu=cortex-m3 -mthumb -mfloat-abi=soft", "cortex-a15"),
        Target("m4", "thumbv7em-none-eabihf", f"-mcpu=cortex-m4 {_HARD_FLOAT} -mfpu=fpv4-sp-d16", "cortex-a15"),
        Target("m7", "thumbv7em-none-eabihf", f"-mcpu=cortex-m7 {_HARD_FLOAT} -mfpu=fpv5-d16", "max"),
        Target("m33", "thumbv8m.main-none-eabihf", f"-mcpu=cortex-m33 {_HARD_FLOAT} -mfpu=fpv5-sp-d16", "max"),
        Target("a9", "armv7a-linux-gnueabihf", f"{_A9} -marm", "cortex-a9"),
        Target("a9t", "armv7a-linux-gnueabihf", f"{_A9} -mthumb", "cortex-a9"),
        Target("m23", "thumbv8m.base-none-eabi", "-mcpu=cortex-m23 -mthumb -mfloat-abi=soft", "max"),
        Target("arm9", "armv5te-none-eabi", "-mcpu=arm926ej-s -marm -mfloat-abi=soft", "arm926"),
        Target("arm11", "armv6-none-eabihf", "-mcpu=arm1176jzf-s -marm -mfloat-abi=hard -mfpu=vfp", "arm1176"),
        Target("r5", "thumbv7r-none-eabihf", f"-mcpu=cortex-r5 {_HARD_FLOAT} -mfpu=vfpv3-d16", "cortex-r5f"),
        Target("a53", "armv8a-linux-gnueabihf", f"-mcpu=cortex-a53 {_HARD_FLOAT} -mfpu=neon-fp-armv8", "max"),
        # For the optimizer alone, with LLVM as the back end.
        Target("x86", "x86_64-linux-gnu", "", ""),
    ]
}

LEVELS = ["O0", "O1", "O2", "O3", "Os", "Oz"]
