# What the boards' toolchain files share. They set `triplet` and `emulator` first.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${triplet}-g++)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR}
  ${CMAKE_SYSROOT}/usr/lib/${triplet}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)

set(CMAKE_CROSSCOMPILING_EMULATOR ${emulator} -L ${CMAKE_SYSROOT})

# Programs and plugins look first where ./pack puts their libraries. Unlike the newer kind of search
# path, the old one also holds for the libraries that those need.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib $ORIGIN/lib)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--disable-new-dtags)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -Wl,--disable-new-dtags)

# With --gc-sections, a static program then carries only the kernels that it can launch.
set(CMAKE_C_FLAGS_INIT "-ffunction-sections -fdata-sections")

# MPI is found by asking its compiler, which here would be the host's.
set(TERCET_MPI OFF CACHE BOOL "Train across a cluster")
