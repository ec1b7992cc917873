// Exceptions without a C++ library. A forced unwind with C's personality enters every landing pad, which is right as
// long as each handler is `catch (...)`, and no destructor throws and catches an exception of its own.
#include <stdlib.h>
#include <unwind.h>

#include "jumps.h"

extern "C" {
_Unwind_Control_Block exception_in_flight;
_Unwind_Reason_Code __gcc_personality_v0(_Unwind_State, _Unwind_Control_Block *, _Unwind_Context *);

_Unwind_Reason_Code __gxx_personality_v0(_Unwind_State state, _Unwind_Control_Block *block, _Unwind_Context *context) {
    return __gcc_personality_v0(state, block, context);
}

void __cxa_begin_catch() {}
void __cxa_end_catch() {}

[[noreturn]] void __cxa_rethrow() {
    _Unwind_ForcedUnwind(
        &exception_in_flight, [](auto...) { return _URC_NO_REASON; }, nullptr);
    abort();
}

// The unwinder goes on from the registers of the caller.
__attribute__((naked)) void __cxa_end_cleanup() {
    asm("ldr r0, =exception_in_flight\n bl _Unwind_Resume\n .ltorg");
}
}

namespace std {
void terminate() {
    abort();
}
} // namespace std

void throw_value(unsigned) {
    __cxa_rethrow();
}
