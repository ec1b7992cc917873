// A cleanup of one compiler's runs a destructor, inside which an exception passes a cleanup of the other's.
extern "C" int puts(const char *);

struct Announcer {
    const char *text;
    ~Announcer() {
        puts(text);
    }
};

void throw_through_cleanup();

#ifdef HAS_MAIN
struct Catcher {
    ~Catcher() {
        try {
            throw_through_cleanup();
        } catch (int) { puts("caught inside"); }
    }
};

__attribute__((noinline)) void throw_past_catcher() {
    Catcher catcher;
    throw "caught outside";
}

int main() {
    try {
        throw_past_catcher();
    } catch (const char *text) { puts(text); }
}
#else
void throw_through_cleanup() {
    Announcer announcer{"cleaned up"};
    throw 1;
}
#endif
