add_library(kernlane_views STATIC
    background_job.cpp
    banner.cpp
    details_pane.cpp
    elided_label.cpp
    flow_layout.cpp
    kept_state.cpp
    look.cpp
    picture.cpp
    theme.cpp
    charts/bar_list_view.cpp
    charts/breakdown_view.cpp
    charts/chart_view.cpp
    charts/drift_view.cpp
    charts/histogram_view.cpp
    charts/point_chart.cpp
    charts/scatter_view.cpp
    charts/utilisation_view.cpp
    scope/scope_bar.cpp
    scope/signpost_picker.cpp
    scope/step_picker.cpp
    sql/schema_tree.cpp
    sql/sql_editor.cpp
    table/arrangement.cpp
    table/bar_delegate.cpp
    table/column_filter.cpp
    table/column_widths.cpp
    table/launch_panel.cpp
    table/table_menus.cpp
    table/table_model.cpp
    table/table_panel.cpp
    table/table_view.cpp
    table/totals_row.cpp
    timeline/canvas.cpp
    timeline/flows.cpp
    timeline/geometry.cpp
    timeline/header_painter.cpp
    timeline/overlay_painter.cpp
    timeline/paint_cache.cpp
    timeline/picking.cpp
    timeline/place.cpp
    timeline/scene.cpp
    timeline/scene_navigation.cpp
    timeline/timeline_commands.cpp
    timeline/timeline_input.cpp
    timeline/timeline_view.cpp
    timeline/track_painter.cpp
)
set_target_properties(kernlane_views PROPERTIES AUTOMOC ON)
target_compile_definitions(kernlane_views PUBLIC QT_NO_KEYWORDS)
target_precompile_headers(kernlane_views PRIVATE <QtWidgets>)
target_link_libraries(kernlane_views PUBLIC kernlane_model Qt6::Widgets Qt6::Charts PRIVATE Qt6::Svg)
may_include(kernlane_views model/ views/)
