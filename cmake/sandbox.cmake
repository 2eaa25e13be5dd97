# `swpm-sandbox`, and the Python host that runs inside it.
set(sandbox_dir ${CMAKE_SOURCE_DIR}/swpm/run/sandbox)

add_executable(sandbox_filter_compile ${sandbox_dir}/filter_compile_linux.c)
target_link_libraries(sandbox_filter_compile seccomp)
set_target_properties(sandbox_filter_compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tools)
add_custom_command(OUTPUT sandbox_filter.c COMMAND sandbox_filter_compile sandbox_filter.c DEPENDS sandbox_filter_compile)

add_executable(swpm-sandbox ${sandbox_dir}/main_linux.c ${sandbox_dir}/landlock_linux.c ${sandbox_dir}/broker_linux.c
                            ${sandbox_dir}/report.c swpm/run/family_linux.c sandbox_filter.c)
# It is static, for its starting time, and so cannot have the sanitizers. UBSan can still trap.
target_link_options(swpm-sandbox PRIVATE -static-pie -fno-sanitize=all)
target_compile_options(swpm-sandbox PRIVATE -fno-sanitize=all)
if(SWPM_SANITIZE)
  target_compile_options(swpm-sandbox PRIVATE -fsanitize=undefined -fsanitize-undefined-trap-on-error)
endif()

file(GLOB_RECURSE host_files RELATIVE ${CMAKE_SOURCE_DIR}/swpm/run CONFIGURE_DEPENDS swpm/run/host/*.py)
foreach(file ${host_files})
  configure_file(swpm/run/${file} ${SWPM_SHARE_DIR}/${file} COPYONLY)
endforeach()
add_dependencies(swpm swpm-sandbox)
