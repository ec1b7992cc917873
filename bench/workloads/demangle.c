// Demangles C++ names with templates, substitutions, operators and lambdas.
#include "workload.h"

#include <demangle.h>

static const char *const names[] = {
    "_ZN6sewing6Needle6threadEPKci",
    "_ZNSt6vectorIiSaIiEE17_M_realloc_insertIJRKiEEEvN9__gnu_cxx17__normal_iteratorIPiS1_EEDpOT_",
    "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEmmRKS4_",
    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
    "_ZZ4mainENKUliPdE_clEiS_",
    "_ZN4LoomILi8EfE5weaveIA4_cEEvRT_MS0_FivEPFdlzE",
    "_Z3addIidEDTplfp_fp0_ET_T0_",
    "_ZTVN10__cxxabiv120__si_class_type_infoE",
};

int main(void) {
    for (int round = 0; round < 150; round++) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            char *text = cplus_demangle_v3(names[i], DMGL_PARAMS | DMGL_ANSI);
            CHECK(text && (i || strcmp(text, "sewing::Needle::thread(char const*, int)") == 0));
            record_bytes(text, strlen(text));
            free(text);
        }
    }
    return report();
}
