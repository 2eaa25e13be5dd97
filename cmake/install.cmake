# What `cmake --install` puts under a prefix. The programs find their files from their own place, so it may be moved.
set(generated ${CMAKE_BINARY_DIR}/manual)
set(programs swpm swpm-registry)
set(sections 1 8)
foreach(program section IN ZIP_LISTS programs sections)
  set(pages ${generated}/man/man${section})
  set(outputs ${pages}/${program}.${section} ${generated}/bash/${program} ${generated}/zsh/_${program}
              ${generated}/fish/${program}.fish)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${pages}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}/bash ${generated}/zsh ${generated}/fish
    COMMAND ${program} manual --json ${pages} > ${generated}/${program}-pages.json
    COMMAND ${program} completions bash > ${generated}/bash/${program}
    COMMAND ${program} completions zsh > ${generated}/zsh/_${program}
    COMMAND ${program} completions fish > ${generated}/fish/${program}.fish
    DEPENDS ${program}
    VERBATIM)
  list(APPEND manual_files ${outputs})
endforeach()
if(NOT (SWPM_SANITIZE OR SWPM_COVERAGE))
  add_custom_target(manual ALL DEPENDS ${manual_files})
endif()

install(PROGRAMS ${CMAKE_BINARY_DIR}/bin/swpm ${CMAKE_BINARY_DIR}/bin/swpm-registry ${CMAKE_BINARY_DIR}/bin/swpm-sandbox
        DESTINATION bin COMPONENT programs)
install(CODE "set(share_source \"${SWPM_SHARE_DIR}\")" COMPONENT programs)
install(SCRIPT ${CMAKE_SOURCE_DIR}/cmake/core/install_share.cmake COMPONENT programs)
install(DIRECTORY ${generated}/man DESTINATION share COMPONENT programs)
install(DIRECTORY ${generated}/bash/ DESTINATION share/bash-completion/completions COMPONENT programs)
install(DIRECTORY ${generated}/zsh/ DESTINATION share/zsh/site-functions COMPONENT programs)
install(DIRECTORY ${generated}/fish/ DESTINATION share/fish/vendor_completions.d COMPONENT programs)
install(DIRECTORY docs DESTINATION share/doc/swpm COMPONENT programs)
install(FILES README.md CHANGELOG.md SECURITY.md LICENSE DESTINATION share/doc/swpm COMPONENT programs OPTIONAL)
