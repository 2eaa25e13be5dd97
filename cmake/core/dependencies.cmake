# The libraries that we stand on. The programs link them statically, because loading them would take several times as
# long as a no-op install; libswpm.so links the shared ones. libcurl, with the shared libcrypto that it
# needs, and libgit2 are loaded on demand.
set(SWPM_LIBRARIES archive zstd jansson yaml sodium crypto utf8proc pcre2-8 sqlite3)

add_library(swpm_static_dependencies INTERFACE)
add_library(swpm_shared_dependencies INTERFACE)
foreach(library ${SWPM_LIBRARIES})
  find_library(SWPM_STATIC_${library} lib${library}.a REQUIRED)
  target_link_libraries(swpm_static_dependencies INTERFACE ${SWPM_STATIC_${library}})
endforeach()
target_link_libraries(swpm_static_dependencies INTERFACE m)
target_link_libraries(swpm_shared_dependencies INTERFACE ${SWPM_LIBRARIES} m)

# sha256_pair.c refers to it weakly, which takes nothing from a static library.
execute_process(COMMAND ${CMAKE_NM} --defined-only ${SWPM_STATIC_crypto} OUTPUT_VARIABLE crypto_symbols ERROR_QUIET)
if(crypto_symbols MATCHES " T sha256_multi_block\n")
  target_link_options(swpm_static_dependencies INTERFACE LINKER:--undefined=sha256_multi_block)
endif()

foreach(library curl git2 crypto)
  find_library(SWPM_LAZY_${library} lib${library}.so REQUIRED)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${SWPM_LAZY_${library}} OUTPUT_VARIABLE headers)
  string(REGEX MATCH "SONAME +([^\n]+)" soname "${headers}")
  string(TOUPPER ${library} name)
  add_compile_definitions(SW_LIB${name}_SONAME="${CMAKE_MATCH_1}")
endforeach()

execute_process(COMMAND ldd ${SWPM_LAZY_curl} OUTPUT_VARIABLE curl_needs)
if(curl_needs MATCHES "libgnutls\\.so[.0-9]*")
  add_compile_definitions(SW_LIBGNUTLS_SONAME="${CMAKE_MATCH_0}")
endif()
