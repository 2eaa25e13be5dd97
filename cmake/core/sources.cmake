# Finds the sources, and writes the ones that are derived from them.

# swpm_sources(OUT FOLDER [EXCLUDE REGEX]): the folder's C files, and one for each file in a data/ folder below it.
function(swpm_sources out folder)
  cmake_parse_arguments(ARG "" EXCLUDE "" ${ARGN})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} ${folder}/*)
  set(sources)
  foreach(file ${files})
    if((ARG_EXCLUDE AND "/${file}" MATCHES "${ARG_EXCLUDE}") OR file MATCHES "__pycache__")
      continue()
    elseif(file MATCHES "/data/")
      swpm_embed(sources ${CMAKE_SOURCE_DIR}/${file})
    elseif(file MATCHES "\\.c$")
      list(APPEND sources ${CMAKE_SOURCE_DIR}/${file})
    endif()
  endforeach()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Appends to LIST a source that holds FILE's bytes; see format/support/embed.h.
function(swpm_embed list file)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  set(source ${CMAKE_BINARY_DIR}/generated/${name}.c)
  set(script ${CMAKE_SOURCE_DIR}/cmake/core/embed.cmake)
  add_custom_command(OUTPUT ${source} DEPENDS ${file} ${script}
                     COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${source} -P ${script})
  set(${list} ${${list}} ${source} PARENT_SCOPE)
endfunction()

# Appends to LIST the table of commands: one for each file in swpm/cli/commands/.
function(swpm_command_table list)
  file(GLOB files CONFIGURE_DEPENDS swpm/cli/commands/*.c)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    string(APPEND declarations "extern const cli_command cli_${name};\n")
    string(APPEND entries "&cli_${name}, ")
  endforeach()
  list(LENGTH files count)
  set(source ${CMAKE_BINARY_DIR}/generated/commands.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include \"swpm/cli/cli.h\"
${declarations}const cli_command *const cli_commands[] = {${entries}NULL};
const size_t cli_command_count = ${count};\n")
  set(${list} ${${list}} ${source} PARENT_SCOPE)
endfunction()
