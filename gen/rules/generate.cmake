# Each folder src/.../NAME/rules becomes generated/rules/NAME.inc.
file(GLOB rule_generator_sources CONFIGURE_DEPENDS gen/rules/*.c)
add_executable(generate_rules ${rule_generator_sources} src/ir/instruction.c $<TARGET_OBJECTS:thimble_base>)
target_link_libraries(generate_rules PRIVATE Threads::Threads m)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/rules)
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS src/*.rules)
list(TRANSFORM rule_files REPLACE "/rules/[^/]*$" "" OUTPUT_VARIABLE rule_owners)
list(REMOVE_DUPLICATES rule_owners)
foreach(owner ${rule_owners})
  get_filename_component(name ${owner} NAME)
  file(GLOB inputs ${owner}/rules/*.rules)
  set(output ${PROJECT_BINARY_DIR}/generated/rules/${name}.inc)
  add_custom_command(OUTPUT ${output} COMMAND generate_rules ${output} ${inputs} DEPENDS generate_rules ${inputs})
  list(APPEND generated_sources ${output})
endforeach()

# Nearly all of the combiner's matcher seldom runs, and optimizing it harder only makes it larger. A profile gathers
# the parts that do run.
set_source_files_properties(src/opt/combine/matcher.c PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-lto")
if(is_profiled)
  set_property(SOURCE src/opt/combine/matcher.c APPEND PROPERTY COMPILE_OPTIONS
               -freorder-functions -freorder-blocks-and-partition -freorder-blocks-algorithm=stc)
endif()

add_executable(fire_rules EXCLUDE_FROM_ALL prove/fire_rules.c)
target_link_libraries(fire_rules PRIVATE thimble_library)
