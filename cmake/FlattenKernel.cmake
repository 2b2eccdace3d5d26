# Writes the kernel in SOURCE to OUTPUT as one text that includes nothing: a driver has no files to
# include from. Headers are looked up beside SOURCE, then in ROOT. All kernels follow the OpenCL
# target header, so it is left out of each, and is what is written if SOURCE is empty.
# OUTPUT.d lists the files that were read, for the build tool.

set(folder ${ROOT})
set(text "#include \"opencl/target.h\"\n")
if(SOURCE)
  get_filename_component(folder ${SOURCE} DIRECTORY)
  get_filename_component(name ${SOURCE} NAME)
  string(APPEND text "@KERNEL_STARTS#include \"${name}\"\n")
endif()
set(seen "")

while(text MATCHES "#include \"([^\"]+)\"")
  set(directive "${CMAKE_MATCH_0}")
  set(path ${folder}/${CMAKE_MATCH_1})
  if(NOT EXISTS ${path})
    set(path ${ROOT}/${CMAKE_MATCH_1})
  endif()

  set(contents "")
  list(FIND seen ${path} earlier)
  if(earlier EQUAL -1)
    list(APPEND seen ${path})
    file(READ ${path} contents)
  endif()

  string(FIND "${text}" "${directive}" start)
  string(LENGTH "${directive}" length)
  math(EXPR end "${start} + ${length}")
  string(SUBSTRING "${text}" 0 ${start} before)
  string(SUBSTRING "${text}" ${end} -1 after)
  set(text "${before}${contents}${after}")
endwhile()

string(REGEX REPLACE "^.*@KERNEL_STARTS" "" text "${text}")

# The text is embedded, and a third of it is comments and padding.
string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "" text "${text}")
string(REGEX REPLACE "  +\\\\\n" " \\\\\n" text "${text}")
file(WRITE ${OUTPUT} "${text}")

set(rule ${OUTPUT}: ${seen})
list(TRANSFORM rule REPLACE " " "\\\\ ")
list(JOIN rule " " rule)
file(WRITE ${OUTPUT}.d "${rule}\n")
