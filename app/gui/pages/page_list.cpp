#include "app/gui/pages/page_list.h"

#include "model/reports/report.h"
#include "views/common/style.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace kernlane {
namespace {

enum class PageGroup : std::uint8_t { OneRun, SeveralRuns, More };

PageGroup groupOfPage(std::string_view name)
{
    if (takesPair(name) || name == "sweep") {
        return PageGroup::SeveralRuns;
    }
    return name == "sql" ? PageGroup::More : PageGroup::OneRun;
}

QString titleOfPage(std::string_view name)
{
    if (const Report* report = findReport(name)) {
        return toQString(report->title);
    }
    return name == "sql" ? PageList::tr("SQL") : sentence(name);
}

class PageDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override
    {
        return {0, listRowHeight() + (index.flags() == Qt::NoItemFlags ? space::large : space::medium - 2)};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const QPalette& palette = option.palette;
        const QRect area = option.rect.adjusted(space::medium, 0, -space::medium, 0);
        const QRect text = area.adjusted(space::medium + 2, 0, 0, 0);
        if (index.flags() == Qt::NoItemFlags) {
            painter->setFont(fontOf(TypeRole::Caption));
            painter->setPen(mutedColour(palette));
            painter->drawText(text.adjusted(0, 0, 0, -space::small), Qt::AlignBottom, index.data().toString());
            return;
        }
        const bool isCurrent = option.state.testFlag(QStyle::State_Selected);
        if (isCurrent || option.state.testFlag(QStyle::State_MouseOver)) {
            paintPanel(*painter, area, isCurrent ? palette.color(QPalette::Highlight) : outOfScopeColour(palette),
                option.state.testFlag(QStyle::State_HasFocus) ? QPen(betterColour(palette)) : QPen(Qt::NoPen));
        }
        const bool applies = index.data(Qt::ToolTipRole).toString().isEmpty();
        const QColor ink = applies ? plainColour(palette) : palette.color(QPalette::Disabled, QPalette::Text);
        painter->setFont(fontOf(isCurrent ? TypeRole::Strong : TypeRole::Body));
        painter->setPen(isCurrent ? betterColour(palette) : ink);
        painter->drawText(text, Qt::AlignVCenter, index.data().toString());
    }
};

} // namespace

bool takesPair(std::string_view page)
{
    const Report* report = findReport(page);
    return report != nullptr && report->runs == RunsTaken::Pair;
}

PageList::PageList()
{
    setAccessibleName(tr("Pages"));
    setFrameShape(NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setItemDelegate(new PageDelegate(this));
    viewport()->setAttribute(Qt::WA_Hover);
    // A click leaves the keyboard to the page.
    setFocusPolicy(Qt::TabFocus);

    const std::vector<std::string_view> names = pageNames();
    m_items.resize(names.size());
    int widest = 0;
    for (const auto& [group, heading] : {std::pair(PageGroup::OneRun, tr("This run")),
             {PageGroup::SeveralRuns, tr("Runs side by side")}, {PageGroup::More, tr("More")}}) {
        (new QListWidgetItem(heading, this))->setFlags(Qt::NoItemFlags);
        widest = std::max(widest, QFontMetrics(fontOf(TypeRole::Caption)).horizontalAdvance(heading));
        for (std::size_t page = 0; page < names.size(); ++page) {
            if (groupOfPage(names[page]) == group) {
                m_items[page] = new QListWidgetItem(titleOfPage(names[page]), this);
                widest
                    = std::max(widest, QFontMetrics(fontOf(TypeRole::Strong)).horizontalAdvance(m_items[page]->text()));
            }
        }
    }
    setFixedWidth(widest + 3 * space::large);
    connect(this, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (const auto chosen = std::ranges::find(m_items, item); chosen != m_items.end()) {
            Q_EMIT pageChosen(static_cast<int>(chosen - m_items.begin()));
        }
    });
}

void PageList::setCurrentPage(int page)
{
    const QSignalBlocker blocker(this);
    setCurrentItem(m_items.at(page));
}

void PageList::setWhyNot(int page, const QString& reason)
{
    m_items.at(page)->setToolTip(reason.isEmpty() ? reason : plainToolTip(reason));
}

} // namespace kernlane
