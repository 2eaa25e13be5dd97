# libswpm.so with its header and pkg-config file, laid out in the build folder as under a prefix; and the Python wheel.
file(GLOB api_sources CONFIGURE_DEPENDS swpm/api/*.c)
add_library(libswpm SHARED ${api_sources})
set_target_properties(libswpm PROPERTIES OUTPUT_NAME swpm VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                         LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
target_link_libraries(libswpm PRIVATE swpm_client swpm_shared_dependencies)
# The libraries that it loads on demand keep pointers into it, so it is never unloaded.
target_link_options(libswpm PRIVATE LINKER:-z,nodelete)
if(NOT SWPM_SANITIZE)
  target_link_options(libswpm PRIVATE LINKER:--no-undefined)
endif()

configure_file(include/swpm.h include/swpm.h COPYONLY)
configure_file(include/swpm.pc.in lib/pkgconfig/swpm.pc @ONLY)
install(TARGETS libswpm LIBRARY DESTINATION lib COMPONENT library NAMELINK_COMPONENT development)
install(FILES include/swpm.h DESTINATION include COMPONENT development)
install(FILES ${CMAKE_BINARY_DIR}/lib/pkgconfig/swpm.pc DESTINATION lib/pkgconfig COMPONENT development)

# The tests build these through pkg-config. This target only tells linters and editors where their header is.
add_library(libswpm-users OBJECT EXCLUDE_FROM_ALL examples/agent_loop.c tests/bench/warm_call.c
                                                  tests/e2e/support/library_threads.c)
target_include_directories(libswpm-users PRIVATE include)

add_custom_target(wheel COMMAND /usr/bin/python3 ${CMAKE_SOURCE_DIR}/python/make_wheel.py ${CMAKE_BINARY_DIR}
                                ${PROJECT_VERSION} ${CMAKE_BINARY_DIR}/dist VERBATIM)
add_dependencies(wheel libswpm swpm-sandbox)
