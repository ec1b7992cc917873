add_executable(generate_logic gen/logic/main.c)
set(output ${PROJECT_BINARY_DIR}/generated/logic_formulas.inc)
add_custom_command(OUTPUT ${output} COMMAND generate_logic ${output} DEPENDS generate_logic)
list(APPEND generated_sources ${output})
