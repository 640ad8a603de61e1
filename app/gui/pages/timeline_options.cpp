#include "app/gui/pages/timeline_options.h"

#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/timeline/paint_cache.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>

namespace kernlane {
namespace {

QString legendOfKinds()
{
    const auto entry = [](std::optional<LaunchKind> kind, const QString& name) {
        return QStringLiteral("<span style='color: %1'>■</span>&nbsp;%2").arg(colourOfKind(kind).name(), name);
    };
    QStringList entries;
    for (const LaunchKind kind : launchKinds) {
        entries << entry(kind, sentence(kindName(kind)));
    }
    entries << entry(std::nullopt, TimelineOptions::tr("Not a launch"));
    return entries.join("<br>");
}

} // namespace

TimelineOptions::TimelineOptions(QWidget& button)
    : Popover(button)
    , m_colouring(new QComboBox)
    , m_legend(new QLabel(legendOfKinds()))
    , m_collapsesIdle(new QCheckBox(tr("Collapse idle time")))
    , m_allFlows(new QCheckBox(tr("All flows")))
    , m_inArguments(new QCheckBox(tr("Find in arguments too")))
{
    m_colouring->setObjectName("colouring");
    m_colouring->setAccessibleName(tr("Colour by"));
    m_colouring->addItems({tr("Name"), tr("Kind"), tr("Category")});
    m_collapsesIdle->setToolTip(tr("Shorten the stretches in which no device is busy (C)"));
    m_allFlows->setToolTip(tr("Draw an arrow from the host to each launch in view"));
    auto* layout = new QFormLayout(this);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addRow(tr("Colour by"), m_colouring);
    layout->addRow(QString(), m_legend);
    for (QCheckBox* box : {m_collapsesIdle, m_allFlows, m_inArguments}) {
        layout->addRow(box);
    }
    layout->setRowVisible(m_legend, false);
    keepState(*m_colouring, "timeline/Colour");
    keepState(*m_allFlows, "timeline/All flows");

    connect(m_colouring, &QComboBox::currentIndexChanged, this, [this, layout](int index) {
        layout->setRowVisible(m_legend, static_cast<ColourBy>(index) == ColourBy::Kind);
        Q_EMIT drawingChanged();
    });
    connect(m_allFlows, &QCheckBox::toggled, this, &TimelineOptions::drawingChanged);
    connect(m_inArguments, &QCheckBox::toggled, this, &TimelineOptions::searchChanged);
    connect(m_collapsesIdle, &QCheckBox::clicked, this, &TimelineOptions::idleCollapsed);
}

void TimelineOptions::openFor(const TimelineScene& scene)
{
    m_collapsesIdle->setEnabled(scene.canCollapseIdle());
    m_collapsesIdle->setChecked(scene.axis() != nullptr);
    open();
}

void TimelineOptions::applyTo(TimelineScene& scene) const
{
    scene.colourBy(static_cast<ColourBy>(m_colouring->currentIndex()));
    scene.showAllFlows(m_allFlows->isChecked());
}

SearchIn TimelineOptions::searchIn() const
{
    return m_inArguments->isChecked() ? SearchIn::NamesAndArguments : SearchIn::Names;
}

} // namespace kernlane
