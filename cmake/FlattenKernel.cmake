# Writes the kernel in SOURCE to OUTPUT as one text that includes nothing: a driver has no files to
# include from. A header is looked up beside the file that names it, then in ROOT, and is taken once.
# All kernels follow the OpenCL target header, so it is left out of each, and is what is written if
# SOURCE is empty. OUTPUT.d lists the files that were read, for the build tool.
cmake_minimum_required(VERSION 3.21)

# Comments and literals are marked in one pass, since each may hold what would start another.
function(read_without_comments path result)
  file(READ "${path}" text)
  string(ASCII 2 open)
  string(ASCII 3 close)
  set(block_comment "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/")
  set(line_comment "//[^\n\\]*(\\\\.[^\n\\]*)*")
  set(literal "\"([^\"\n\\]|\\\\.)*\"|'([^'\n\\]|\\\\.)*'")
  string(REGEX REPLACE "${block_comment}|${line_comment}|${literal}" "${open}\\0${close}"
    text "${text}")
  string(REGEX REPLACE "${open}/[^${close}]*${close}" " " text "${text}")
  string(REGEX REPLACE "[${open}${close}]" "" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `flat` to the file's text with its headers in place, and adds what it reads to `seen`.
function(flatten path)
  cmake_path(NORMAL_PATH path)
  set(flat "" PARENT_SCOPE)
  if(path IN_LIST seen)
    return()
  endif()
  list(APPEND seen "${path}")
  cmake_path(GET path PARENT_PATH folder)
  read_without_comments("${path}" rest)
  string(PREPEND rest "\n")

  set(done "")
  while(rest MATCHES "\n[ \t]*#[ \t]*include[ \t]*\"([^\"\n]+)\"")
    set(directive "${CMAKE_MATCH_0}")
    set(name "${CMAKE_MATCH_1}")
    cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE header)
    if(NOT EXISTS "${header}")
      set(header "${ROOT}/${name}")
    endif()
    set(flat "${directive}") # One that is absent may lie under an #if that is false.
    if(EXISTS "${header}")
      flatten("${header}")
    endif()

    string(FIND "${rest}" "${directive}" start)
    string(LENGTH "${directive}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    string(APPEND done "${before}${flat}")
  endwhile()
  set(flat "${done}${rest}" PARENT_SCOPE)
  set(seen "${seen}" PARENT_SCOPE)
endfunction()

set(seen "")
flatten("${ROOT}/opencl/target.h")
if(SOURCE)
  flatten("${SOURCE}")
endif()

# The text is embedded, so it need not keep the padding of its macros.
string(REGEX REPLACE "  +\\\\\n" " \\\\\n" flat "${flat}")
file(WRITE ${OUTPUT} "${flat}")

set(rule ${OUTPUT}: ${seen})
list(TRANSFORM rule REPLACE " " "\\\\ ")
list(JOIN rule " " rule)
file(WRITE ${OUTPUT}.d "${rule}\n")
