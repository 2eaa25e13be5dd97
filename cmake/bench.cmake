# The benchmark's floor; see tests/bench/floor.c.
add_executable(floor EXCLUDE_FROM_ALL tests/bench/floor.c)
set_target_properties(floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
target_link_libraries(floor swpm_client swpm_static_dependencies)
