# The shipped skills: each folder of skills/ is copied to share/swpm/skills, and the native one is compiled there.
set(skills_source ${PROJECT_SOURCE_DIR}/skills)
set(skills_output ${SWPM_SHARE_DIR}/skills)
file(GLOB_RECURSE skill_files CONFIGURE_DEPENDS RELATIVE ${skills_source} ${skills_source}/*)
list(FILTER skill_files EXCLUDE REGEX "(^|/)(__pycache__|\\.[^/]*)(/|$)")

# A copy whose source has gone would change its skill's digest.
file(GLOB_RECURSE stale_files RELATIVE ${skills_output} ${skills_output}/*)
list(REMOVE_ITEM stale_files ${skill_files} pid-step/pid-step)
foreach(file IN LISTS stale_files)
  file(REMOVE ${skills_output}/${file})
endforeach()

foreach(file IN LISTS skill_files)
  configure_file(${skills_source}/${file} ${skills_output}/${file} COPYONLY)
endforeach()

# A lock pins this program's bytes, so no flag of the build type reaches it. Static, it needs nothing on the device.
add_custom_command(
  OUTPUT ${skills_output}/pid-step/pid-step
  COMMAND ${CMAKE_C_COMPILER} -std=c17 -D_POSIX_C_SOURCE=200809L -O2 -Wall -Wextra -Werror -fstack-protector-strong
          -D_FORTIFY_SOURCE=2 -static-pie -s -o ${skills_output}/pid-step/pid-step pid_step.c -ljansson -lm
  WORKING_DIRECTORY ${skills_source}/pid-step
  DEPENDS ${skills_source}/pid-step/pid_step.c
  VERBATIM)
add_custom_target(shipped_skills ALL DEPENDS ${skills_output}/pid-step/pid-step)
