# Run while installing: replaces share/swpm. A file left by an older release would change its skill's digest.
set(share_target "${CMAKE_INSTALL_PREFIX}/share/swpm")
file(REMOVE_RECURSE "$ENV{DESTDIR}${share_target}/skills" "$ENV{DESTDIR}${share_target}/host")

# The executable bit is part of that digest too. The rest of the mode is not, and must not follow the builder's umask.
file(GLOB_RECURSE share_files RELATIVE "${share_source}" "${share_source}/*")
list(FILTER share_files EXCLUDE REGEX "__pycache__")
foreach(file IN LISTS share_files)
  execute_process(COMMAND test -x "${share_source}/${file}" RESULT_VARIABLE not_executable)
  set(type PROGRAM)
  if(not_executable)
    set(type FILE)
  endif()
  get_filename_component(folder "${share_target}/${file}" DIRECTORY)
  file(INSTALL DESTINATION "${folder}" TYPE ${type} MESSAGE_NEVER FILES "${share_source}/${file}")
endforeach()

if(NOT EXISTS "${share_source}/word-vectors")
  message(WARNING "There are no word vectors, so `swpm find` will match keywords only. `./dev build` makes them.")
endif()
