add_library(kernlane_cli STATIC
    cli/command_line.cpp
    cli/commands.cpp
    cli/invocation.cpp
    cli/options.cpp
)
target_compile_definitions(kernlane_cli PRIVATE KERNLANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernlane_cli PUBLIC kernlane_parsers PRIVATE CLI11::CLI11)

add_library(kernlane_gui STATIC
    gui/checklist.cpp
    gui/command_dialogs.cpp
    gui/compare_page.cpp
    gui/drop_target.cpp
    gui/exporter.cpp
    gui/file_survey.cpp
    gui/kernels_page.cpp
    gui/llo_page.cpp
    gui/load_queue.cpp
    gui/main_window.cpp
    gui/menus.cpp
    gui/notices_pane.cpp
    gui/opener.cpp
    gui/ops_page.cpp
    gui/overview_page.cpp
    gui/reload_chip.cpp
    gui/run_loading.cpp
    gui/run_origin.cpp
    gui/run_set.cpp
    gui/runs_pane.cpp
    gui/scope_panel.cpp
    gui/settings.cpp
    gui/sql_page.cpp
    gui/table_recipes.cpp
    gui/timeline_page.cpp
    gui/welcome_page.cpp
    gui/window_commands.cpp
    gui/window_main.cpp
    gui/workbench.cpp
    gui/workspace_file.cpp
    gui/workspace_keeper.cpp
)
set_target_properties(kernlane_gui PROPERTIES AUTOMOC ON)
target_compile_definitions(kernlane_gui PRIVATE KERNLANE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(kernlane_gui PRIVATE <QtWidgets>)
target_link_libraries(kernlane_gui PUBLIC kernlane_parsers kernlane_views)
qt_add_resources(kernlane_gui resources
    PREFIX /
    BASE ${PROJECT_SOURCE_DIR}/resources
    OPTIONS --no-compress
    FILES
        ${PROJECT_SOURCE_DIR}/resources/demo/after.json.gz
        ${PROJECT_SOURCE_DIR}/resources/demo/before.json.gz
        ${PROJECT_SOURCE_DIR}/resources/kernlane.png
)

add_executable(kernlane main.cpp)
target_link_libraries(kernlane PRIVATE kernlane_cli kernlane_gui)
