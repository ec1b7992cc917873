// The relocation types of ARM's ELF ABI (aaelf32) that Thimble writes or names.
#pragma once

#define ARM_RELOCATIONS(X)                                                                                             \
    X(NONE, 0)                                                                                                         \
    X(PC24, 1)                                                                                                         \
    X(ABS32, 2)                                                                                                        \
    X(REL32, 3)                                                                                                        \
    X(LDR_PC_G0, 4)                                                                                                    \
    X(ABS16, 5)                                                                                                        \
    X(ABS8, 8)                                                                                                         \
    X(SBREL32, 9)                                                                                                      \
    X(THM_CALL, 10)                                                                                                    \
    X(THM_PC8, 11)                                                                                                     \
    X(GOTOFF32, 24)                                                                                                    \
    X(BASE_PREL, 25)                                                                                                   \
    X(GOT_BREL, 26)                                                                                                    \
    X(PLT32, 27)                                                                                                       \
    X(CALL, 28)                                                                                                        \
    X(JUMP24, 29)                                                                                                      \
    X(THM_JUMP24, 30)                                                                                                  \
    X(TARGET1, 38)                                                                                                     \
    X(V4BX, 40)                                                                                                        \
    X(TARGET2, 41)                                                                                                     \
    X(PREL31, 42)                                                                                                      \
    X(MOVW_ABS_NC, 43)                                                                                                 \
    X(MOVT_ABS, 44)                                                                                                    \
    X(MOVW_PREL_NC, 45)                                                                                                \
    X(MOVT_PREL, 46)                                                                                                   \
    X(THM_MOVW_ABS_NC, 47)                                                                                             \
    X(THM_MOVT_ABS, 48)                                                                                                \
    X(THM_MOVW_PREL_NC, 49)                                                                                            \
    X(THM_MOVT_PREL, 50)                                                                                               \
    X(THM_JUMP19, 51)                                                                                                  \
    X(THM_ALU_PREL_11_0, 53)                                                                                           \
    X(THM_PC12, 54)                                                                                                    \
    X(ALU_PC_G0, 58)                                                                                                   \
    X(LDRS_PC_G0, 64)                                                                                                  \
    X(GOT_PREL, 96)                                                                                                    \
    X(THM_JUMP11, 102)                                                                                                 \
    X(THM_JUMP8, 103)                                                                                                  \
    X(TLS_GD32, 104)                                                                                                   \
    X(TLS_LDM32, 105)                                                                                                  \
    X(TLS_LDO32, 106)                                                                                                  \
    X(TLS_IE32, 107)                                                                                                   \
    X(TLS_LE32, 108)                                                                                                   \
    X(THM_ALU_ABS_G0_NC, 132)                                                                                          \
    X(THM_ALU_ABS_G1_NC, 133)                                                                                          \
    X(THM_ALU_ABS_G2_NC, 134)                                                                                          \
    X(THM_ALU_ABS_G3, 135)

#define ARM_RELOCATION_ENUMERATOR(name, number) R_ARM_##name = (number),
typedef enum { ARM_RELOCATIONS(ARM_RELOCATION_ENUMERATOR) } ArmRelocationType;
