# CPack runs this script on the staged files, to make the changes that Debian's policy requires of a plain install.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
set(doc ${share}/doc/${CPACK_DEBIAN_PACKAGE_NAME})

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(RENAME ${share}/doc/kernlane ${doc})
file(REMOVE ${doc}/LICENSE)
file(CREATE_LINK ../../common-licenses/GPL-3 ${doc}/LICENSE SYMBOLIC)
configure_file(${CMAKE_CURRENT_LIST_DIR}/copyright ${doc}/copyright COPYONLY NO_SOURCE_PERMISSIONS)

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(${CMAKE_CURRENT_LIST_DIR}/changelog.in ${doc}/changelog @ONLY NO_SOURCE_PERMISSIONS)
execute_process(COMMAND gzip -9n ${doc}/changelog ${share}/man/man1/kernlane.1 COMMAND_ERROR_IS_FATAL ANY)
