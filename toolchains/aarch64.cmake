# 64-bit ARM Linux, from Debian's or Ubuntu's cross compiler. Give it a root made by ./sysroot:
#   cmake --toolchain toolchains/aarch64.cmake -DCMAKE_SYSROOT=FOLDER ...
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(triplet aarch64-linux-gnu)
set(emulator qemu-aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
