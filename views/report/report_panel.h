#pragma once

#include "views/table/table_panel.h"

class QBoxLayout;

namespace kernlane {

/// A report's table, with a control for each parameter. It runs the report in the background whenever the runs or a
/// parameter change.
class ReportPanel : public TablePanel {
    Q_OBJECT

public:
    /// The controls go into `controlBar`, or into the panel's own bar if that is null.
    ReportPanel(const Report& report, const QString& name, const QString& title, QBoxLayout* controlBar = nullptr);

    /// If `run` is null, the panel shows `message` instead.
    void setRuns(const SelectionPtr& run, const SelectionPtr& baseline, const QString& message);
    /// For a report that takes a series. If it is empty, the panel shows `message` instead.
    void setSeries(std::vector<SeriesRun> series, const QString& message = {});
    /// Picks a choice as if the user had, if the panel offers it.
    void choose(std::string_view param, std::string_view value);
    /// Selects the row with these values in the key columns when the next result arrives.
    void selectKey(std::vector<std::string> key);

    /// The parameters as the controls have them now.
    [[nodiscard]] const Params& params() const { return m_input.params; }
    /// The result that row numbers refer to, and the run that it was made from. Both are empty if no result is shown.
    [[nodiscard]] const ReportResult& result() const { return m_result; }
    [[nodiscard]] const TableOrigin& resultOrigin() const { return m_origin; }
    /// The result's `data`, or an empty value if no result is shown.
    template <class Data>
    [[nodiscard]] const Data& data() const
    {
        static const Data none{};
        return m_result.data.has_value() ? std::any_cast<const Data&>(m_result.data) : none;
    }

Q_SIGNALS:
    /// Emitted before the new table's `rowsSelected`.
    void resultChanged();
    /// The report begins to run.
    void started();
    /// Emitted after `resultChanged`, also if the user has cancelled the report.
    void failed(const QString& message);

private:
    QWidget* makeControl(const Param& param);
    void setParam(const Param& param, const std::optional<std::string>& text);
    void rerun();
    void present(ReportResult result, TableOrigin origin);
    void clear(const QString& message);

    const Report& m_report;
    std::map<std::string_view, QWidget*> m_controls;
    ReportInput m_input{.audience = Audience::Screen, .isInWindow = true};
    ReportResult m_result;
    TableOrigin m_origin;
    std::vector<std::string> m_wantedKey;
    BackgroundJob m_reportJob;
};

} // namespace kernlane
