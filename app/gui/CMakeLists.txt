file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(kernlane_gui STATIC ${sources})
set_target_properties(kernlane_gui PROPERTIES AUTOMOC ON)
target_compile_definitions(kernlane_gui PRIVATE KERNLANE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(kernlane_gui PRIVATE <QtWidgets>)
target_link_libraries(kernlane_gui PUBLIC kernlane_parsers kernlane_views)
may_include(kernlane_gui model/ parsers/ views/ app/open_request.h
    FOLDER_ORDER common runs pages workspace shell
)
qt_add_resources(kernlane_gui resources
    PREFIX /
    BASE ${PROJECT_SOURCE_DIR}/resources
    OPTIONS --no-compress
    FILES
        ${PROJECT_SOURCE_DIR}/resources/demo/after.json.gz
        ${PROJECT_SOURCE_DIR}/resources/demo/before.json.gz
        ${PROJECT_SOURCE_DIR}/resources/demo/ranks.tar.gz
        ${PROJECT_SOURCE_DIR}/resources/demo/serving-after.tar.gz
        ${PROJECT_SOURCE_DIR}/resources/demo/serving-before.tar.gz
        ${PROJECT_SOURCE_DIR}/resources/kernlane.png
)
