// Compiled twice for exceptions.test, with OWN and OTHER swapped. The two copies call each other, and throw from the
// bottom, so an exception unwinds through frames of both compilers in turn.
#include <alloca.h>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

struct Base {
    virtual ~Base() = default;
};
struct Stop : Base, std::runtime_error {
    explicit Stop(const std::string &text) : std::runtime_error(text) {}
};

inline std::string trace = "cleanups:";

struct Guard {
    int depth;
    ~Guard() { trace += " " + std::to_string(depth); }
};

double OTHER(int depth, double weight);

double OWN(int depth, double weight) {
    Guard guard{depth};
    volatile char large[1500];
    large[depth] = *static_cast<volatile char *>(alloca(depth + 1)) = 1;
    std::vector<double> kept(3, weight);
    if (depth == 0) throw Stop("bottom");
    if (depth == 1) return OTHER(0, weight) + 1;
    // These stay in callee-saved registers, which unwinding must restore.
    double square = weight * weight, cube = square * weight;
    int triple = depth * 3 * large[depth];
    try {
        return OTHER(depth - 1, weight + 1) + square;
    } catch (int) {
        return -1;
    } catch (const std::exception &error) {
        if (depth < 4) throw;
        std::printf("%s %d %g %g %d\n", error.what(), triple, square, cube, !!dynamic_cast<const Base *>(&error));
        return cube + kept[2];
    }
}

#ifdef HAS_MAIN
int main() {
    std::printf("%g\n", OWN(5, 1.5));
    std::puts(trace.c_str());
}
#endif
