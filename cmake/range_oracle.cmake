# Lets tests/e2e/test_ranges.py put many thousands of ranges to our parser in one process.
add_executable(range-oracle tests/e2e/support/range_oracle.c)
set_target_properties(range-oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
target_link_libraries(range-oracle swpm_format swpm_static_dependencies)
