# The settings with which CPack makes the .deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "kernlane maintainers <maintainers@kernlane.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "viewer that compares traces of ML accelerators")
set(CPACK_PACKAGE_DESCRIPTION
"kernlane cuts two runs to the measured iteration and shows which kernels got
slower, why, and whether it is more than noise. It reads the traces of the
PyTorch profiler, Nsight Systems, rocprof, Perfetto, JAX, Triton, Tenstorrent
and Ascend."
)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/follow_policy.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE
)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

if(KERNLANE_WINDOW)
    set(CPACK_DEBIAN_PACKAGE_NAME kernlane)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, fonts-inter")
else()
    set(CPACK_DEBIAN_PACKAGE_NAME kernlane-cli)
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS kernlane)
    string(APPEND CPACK_PACKAGE_DESCRIPTION "\n\nThis package has the command line alone, and needs no Qt.")
endif()

include(CPack)
