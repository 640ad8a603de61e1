#include "views/report/report_panel.h"

#include "model/base/errors.h"
#include "model/table/writers.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLineEdit>

namespace kernlane {
namespace {

std::vector<std::string> keyOfRow(const ReportResult& result, std::uint32_t row)
{
    std::vector<std::string> key;
    key.reserve(result.keyColumns.size());
    for (const std::string& name : result.keyColumns) {
        key.push_back(result.table.find(name) ? exactText(result.table.column(name).cell(row)) : "");
    }
    return key;
}

/// The row with this key, or else the first that shares the key's first value, or else the top row.
std::optional<std::uint32_t> rowWithKey(const ReportResult& result, const std::vector<std::string>& wanted)
{
    std::optional<std::uint32_t> nearest;
    for (std::uint32_t row = 0; row < result.table.rowCount && !wanted.empty() && !result.keyColumns.empty(); ++row) {
        const std::vector<std::string> key = keyOfRow(result, row);
        if (key == wanted) {
            return row;
        }
        nearest = !nearest && key.front() == wanted.front() ? row : nearest;
    }
    return result.keyColumns.empty() ? std::nullopt : std::optional(nearest.value_or(0));
}

} // namespace

ReportPanel::ReportPanel(const Report& report, const QString& name, const QString& title, QBoxLayout* controlBar)
    : TablePanel(name, title)
    , m_report(report)
    , m_reportJob(this, report.runs == RunsTaken::Series ? BackgroundJob::Kind::Other : BackgroundJob::Kind::Analysis)
{
    for (const Param& param : report.params) {
        if (param.label.empty()) {
            continue;
        }
        QWidget* control = m_controls[param.name] = makeControl(param);
        const QString label = toQString(param.label);
        control->setObjectName(toQString(param.name));
        control->setAccessibleName(label);
        control->setToolTip(plainToolTip(toQString(param.help)));
        keepState(*control,
            param.workspaceKey.empty() ? toQString(report.name) + '/' + label : toQString(param.workspaceKey));
        addControl(param.type == Param::Type::Switch ? QString() : label, control, controlBar);
    }
    setOrigin([this] { return m_origin; });
    m_reportJob.setRestart([this] { rerun(); });
    connect(this, &TablePanel::rowsSelected, this, [this](const RowIndices& rows) {
        m_wantedKey = rows.empty() ? m_wantedKey : keyOfRow(m_result, rows.front());
    });
}

QWidget* ReportPanel::makeControl(const Param& param)
{
    if (param.type == Param::Type::Switch) {
        auto* box = new QCheckBox(toQString(param.label));
        connect(box, &QCheckBox::toggled, this,
            [this, &param](bool isOn) { setParam(param, isOn ? std::optional<std::string>("") : std::nullopt); });
        return box;
    }
    if (param.type == Param::Type::Choice) {
        auto* box = new QComboBox;
        for (const Choice& choice : param.choices) {
            if (!choice.title.empty()) {
                box->addItem(toQString(choice.title), toQString(choice.value));
            }
        }
        box->setCurrentIndex(std::max(0, box->findData(toQString(param.defaultValue))));
        connect(box, &QComboBox::activated, this,
            [this, &param, box] { setParam(param, box->currentData().toString().toStdString()); });
        return box;
    }
    if (param.suggestions != nullptr) {
        auto* box = new QComboBox;
        box->addItem(tr("As recorded"));
        for (const std::string& value : param.suggestions()) {
            box->addItem(toQString(value));
        }
        connect(box, &QComboBox::activated, this, [this, &param, box](int index) {
            setParam(param, index > 0 ? std::optional(box->currentText().toStdString()) : std::nullopt);
        });
        return box;
    }
    if (param.type == Param::Type::Percent) {
        auto* box = new QDoubleSpinBox;
        box->setDecimals(1);
        box->setMaximum(999.9);
        box->setSuffix("%");
        box->setKeyboardTracking(false);
        box->setValue(Params().percent(param).value_or(0));
        connect(box, &QDoubleSpinBox::valueChanged, this,
            [this, &param](double percent) { setParam(param, QString::number(percent).toStdString()); });
        return box;
    }
    auto* field = new QLineEdit;
    field->setPlaceholderText(toQString(param.defaultValue));
    if (param.type == Param::Type::Integer) {
        field->setMaximumWidth(controlHeight() * 2);
    } else if (param.type == Param::Type::File) {
        field->setMaximumWidth(controlHeight() * 6);
        field->setPlaceholderText(tr("Built in"));
        QAction* browse = field->addAction(style()->standardIcon(QStyle::SP_DirOpenIcon), QLineEdit::TrailingPosition);
        browse->setText(tr("Choose a file"));
        connect(browse, &QAction::triggered, this, [this, field] {
            if (const QString path = QFileDialog::getOpenFileName(this, field->accessibleName()); !path.isEmpty()) {
                field->setText(path);
            }
        });
    }
    connect(field, &QLineEdit::textChanged, this, [this, &param](const QString& text) {
        setParam(param, text.isEmpty() ? std::nullopt : std::optional(text.toStdString()));
    });
    return field;
}

void ReportPanel::setParam(const Param& param, const std::optional<std::string>& text)
{
    try {
        text ? m_input.params.set(param, *text) : m_input.params.unset(param);
        rerun();
    } catch (const UsageError& error) {
        clear(sentence(error.what()));
    }
}

void ReportPanel::choose(std::string_view param, std::string_view value)
{
    auto* box = qobject_cast<QComboBox*>(m_controls[param]);
    if (const int index = box != nullptr ? box->findData(toQString(value)) : -1; index >= 0) {
        box->setCurrentIndex(index);
        Q_EMIT box->activated(index);
    }
}

void ReportPanel::selectKey(std::vector<std::string> key)
{
    showAllRows();
    m_wantedKey = std::move(key);
}

void ReportPanel::setRuns(const SelectionPtr& run, const SelectionPtr& baseline, const QString& message)
{
    if (run && run == m_input.run && baseline == m_input.baseline) {
        return;
    }
    // Clear the rows of another trace at once, so that they cannot be clicked.
    if (!run || !m_input.run || run->trace != m_input.run->trace) {
        clear(run ? QString() : message);
    }
    m_input.run = run;
    m_input.baseline = run ? baseline : nullptr;
    rerun();
}

void ReportPanel::setSeries(std::vector<SeriesRun> series, const QString& message)
{
    clear(message);
    m_input.series = std::move(series);
    rerun();
}

void ReportPanel::rerun()
{
    if (!m_input.run && m_input.series.empty()) {
        return;
    }
    Q_EMIT started();
    view()->markStale();
    m_reportJob.start(
        [run = m_report.run, input = m_input](const std::stop_token& stop) {
            ReportInput cancellable = input;
            cancellable.stop = stop;
            return run(cancellable);
        },
        [this, origin = TableOrigin{&m_report, m_input.params, m_input.run, m_input.baseline}](
            ReportResult result) { present(std::move(result), origin); },
        [this](const QString& message) {
            clear(message);
            Q_EMIT failed(message);
        });
}

void ReportPanel::present(ReportResult result, TableOrigin origin)
{
    for (const Param& param : m_report.params) {
        const std::optional<std::string> picked = result.picked.text(param);
        if (auto* box = qobject_cast<QComboBox*>(m_controls[param.name]);
            box != nullptr && picked && param.defaultValue.empty()) {
            box->setCurrentIndex(box->findData(toQString(*picked)));
            origin.params.set(param, *picked);
        }
    }
    view()->setLeadingColumns(result.leadingColumns);
    setSummedColumns(result.summedColumns);
    const auto adopt = [this, result, origin = std::move(origin)] {
        m_result = result;
        m_origin = origin;
        Q_EMIT resultChanged();
    };
    if (result.table.rowCount == 0 && !result.textIfEmpty.empty()) {
        setMessage(sentence(result.textIfEmpty) + '.');
        adopt();
    } else {
        const std::optional<std::uint32_t> row = rowWithKey(result, m_wantedKey);
        setTable(std::move(result.table), row, adopt);
    }
}

void ReportPanel::clear(const QString& message)
{
    m_reportJob.cancel();
    m_result = {};
    m_origin = {};
    Q_EMIT resultChanged();
    setMessage(message);
}

} // namespace kernlane
