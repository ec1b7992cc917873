# Turns ARM's instruction table into the opcode list, the encoder, and the indexes of the decoder and the assembler.
file(GLOB isa_generator_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(generate_isa ${isa_generator_sources} $<TARGET_OBJECTS:thimble_base>)
target_link_libraries(generate_isa PRIVATE Threads::Threads m)

file(GLOB isa_tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/arch/arm/isa/table/*.isa)
set(isa_outputs arm_opcodes.h arm_table.c arm_encoder.c)
list(TRANSFORM isa_outputs PREPEND ${PROJECT_BINARY_DIR}/generated/)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${isa_outputs}
  COMMAND generate_isa ${isa_outputs} ${isa_tables}
  DEPENDS generate_isa ${isa_tables}
  COMMENT "Generating ARM's instruction tables")
list(APPEND generated_sources ${isa_outputs})
