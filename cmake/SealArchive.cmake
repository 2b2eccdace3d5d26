# Copies the archive INPUT to OUTPUT, putting tc__ before each name that it or BASE defines and no
# file in HEADERS declares. Its members stay apart, so a program still takes only those it needs.

file(GLOB headers ${HEADERS}/*.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "tc_[a-z0-9_]+" names "${text}")
  list(APPEND public ${names})
endforeach()

execute_process(COMMAND ${NM} --extern-only --defined-only --portability ${BASE} ${INPUT}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
# Names that start with an underscore, and weak ones, are the compiler's.
string(REGEX MATCHALL "\n[A-Za-z][A-Za-z0-9_]* [BCDGRST] " internal "${listing}")
list(TRANSFORM internal REPLACE "\n([^ ]+) . " "\\1")
list(REMOVE_DUPLICATES internal)
list(REMOVE_ITEM internal ${public})

list(TRANSFORM internal REPLACE ".+" "\\0 tc__\\0\n")
file(WRITE ${OUTPUT}.names ${internal})
execute_process(COMMAND ${OBJCOPY} --redefine-syms=${OUTPUT}.names ${INPUT} ${OUTPUT}
  COMMAND_ERROR_IS_FATAL ANY)
