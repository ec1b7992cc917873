"""Prints a C program whose functions are just large enough for the fallbacks that keep compile time linear."""


def function(name: str, *parts: list[str]) -> None:
    print(f"__attribute__((noinline)) unsigned {name}(unsigned x) {{")
    print(*(line for part in parts for line in part), "return x; }", sep="\n")


print("#include <stdio.h>\nvolatile unsigned seen;")

# Dominance frontiers that are quadratic.
rungs = range(900)
function(
    "ladder",
    ["unsigned y = 1, z = 2;"],
    [f"if (x <= seen + {i}) goto rung{i}; y += {i};" for i in rungs],
    [f"rung{i}: z = z * 3 + y; y ^= z >> 3;" for i in rungs],
    ["x = y + z;"],
)

# Each test decides the next, so jump threading builds ladders. Only the short one keeps its frontiers.
for length in (200, 900):
    for i in range(length):
        print(f"static int step{length}_{i}(int a) {{ if (a > {i}) seen += a; return a + {i % 3 + 1}; }}")
    function(f"threaded{length}", ["x -= 300;"], [f"x = step{length}_{i}(x);" for i in range(length)])

# Loops that share their frontiers, and counters that are declared far outside them.
levels = range(12)
function(
    "nest",
    [f"unsigned i{i};" for i in levels],
    [f"i{i} = 0; do {{ x += i{i}; if (x % 7 == {i}) continue;" for i in levels],
    [f"x ^= x >> 3; }} while (++i{i} < 2);" for i in reversed(levels)],
)

# More phis in a block than the allocator takes, which pass their values round.
values = range(700)
function(
    "crowd",
    [f"unsigned v{i} = x * {i} + seen;" for i in values],
    ["for (unsigned n = x % 5; n; n--) { unsigned first = v0;"],
    [f"v{i} = v{i + 1}{' + seen' if i % 2 else ''};" for i in values[:-1]],
    [f"v{values[-1]} = first; }}"],
    [f"x = x * 31 + v{i};" for i in values],
)

calls = ["ladder", "threaded200", "threaded900", "nest", "crowd"]
print("int main(void) { for (unsigned x = 0; x < 1000; x += 37) {")
print(*(f'seen = x % 3; printf("%u ", {name}(x)); printf("%u\\n", seen);' for name in calls), "} }", sep="\n")
