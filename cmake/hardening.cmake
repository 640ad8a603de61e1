# The hardening flags that Debian's dpkg-buildflags gives with hardening=+all. .ci/check-package looks for their effects.
# The build type None leaves the flags to the caller: Debian's tools pass their own, and the sanitizers would miss
# errors inside fortified calls.
if(CMAKE_BUILD_TYPE STREQUAL "None")
    return()
endif()

include(CheckPIESupported)
check_pie_supported()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Static libraries are only linked into programs, where a definition is never replaced at run time and so can be inlined.
add_compile_options(-fno-semantic-interposition -fstack-protector-strong -Wformat -Werror=format-security)
add_link_options(LINKER:-z,relro,-z,now)
# Fortification works only in optimised code. Some compilers define the macro themselves.
add_compile_options("$<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
