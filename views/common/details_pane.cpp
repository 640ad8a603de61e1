#include "views/common/details_pane.h"

#include "model/base/text.h"
#include "views/common/style.h"

#include <QFontDatabase>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSplitter>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

constexpr int wholeValueRole = Qt::UserRole;
constexpr int nameCharacters = 19;

void addFieldItems(QTreeWidgetItem* parent, const std::vector<Field>& fields)
{
    for (const Field& field : fields) {
        auto* item = new QTreeWidgetItem(parent,
            {displayText(field.name), displayText(elided(field.value, 200)),
                displayText(elided(field.otherValue, 200))});
        item->setData(1, wholeValueRole,
            toQString(field.otherValue.empty() || field.otherValue == field.value
                    ? field.value
                    : field.value + '\n' + field.otherValue));
        item->setToolTip(0, plainToolTip(toQString(field.name)));
        item->setToolTip(1, plainToolTip(toQString(field.value)));
        item->setToolTip(2, plainToolTip(toQString(field.otherValue)));
        addFieldItems(item, field.children);
        // Long branches, such as a kernel's compile options, would push the other fields out of sight.
        constexpr int maxExpandedChildren = 24;
        item->setExpanded(item->parent() == nullptr || item->childCount() <= maxExpandedChildren);
    }
}

/// Hides the items that do not match. Returns whether the item or one of its descendants matches.
bool showMatches(QTreeWidgetItem* item, const QString& text)
{
    const bool matches = item->text(0).contains(text, Qt::CaseInsensitive)
        || item->data(1, wholeValueRole).toString().contains(text, Qt::CaseInsensitive);
    bool isShown = matches;
    for (int child = 0; child < item->childCount(); ++child) {
        isShown = showMatches(item->child(child), matches ? QString() : text) || isShown;
    }
    item->setHidden(!isShown);
    item->setExpanded(item->isExpanded() || (isShown && !matches));
    return isShown;
}

} // namespace

DetailsPane::DetailsPane()
    : m_title(makeTextLabel(this))
    , m_search(new QLineEdit(this))
    , m_tree(new QTreeWidget(this))
    , m_value(new QPlainTextEdit(this))
    , m_timelineButton(new QPushButton(tr("Show in timeline"), this))
{
    m_title->setFont(boldFont(font()));
    m_search->setPlaceholderText(tr("Search fields"));
    m_search->setAccessibleName(tr("Search fields"));
    m_search->setClearButtonEnabled(true);
    m_tree->setAccessibleName(tr("Fields"));
    m_tree->setUniformRowHeights(true);
    m_tree->setAlternatingRowColors(true);
    m_tree->setIndentation(fontMetrics().height() * 3 / 4);
    m_tree->setColumnCount(2);
    m_tree->header()->resizeSection(0, fontMetrics().averageCharWidth() * nameCharacters);
    m_value->setAccessibleName(tr("The whole value"));
    m_value->setReadOnly(true);
    m_value->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    QSplitter* splitter = makeSplitter(Qt::Vertical, {{m_tree, 75}, {m_value, 25}});

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 6, 4);
    layout->addWidget(m_title);
    layout->addWidget(m_search);
    layout->addWidget(splitter, 1);
    layout->addWidget(m_timelineButton);

    connect(m_search, &QLineEdit::textChanged, this, &DetailsPane::applySearch);
    connect(m_timelineButton, &QPushButton::clicked, this, &DetailsPane::timelineRequested);
    connect(m_tree, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        m_value->setPlainText(item != nullptr ? item->data(1, wholeValueRole).toString() : QString());
    });
    setDetails({});
}

void DetailsPane::setDetails(const Details& details)
{
    const QString title = displayText(details.title);
    m_title->setText(m_title->fontMetrics().elidedText(
        title, Qt::ElideMiddle, (isVisible() ? width() : sizeHint().width()) * 9 / 10));
    m_tree->clear();
    const bool hadSides = m_tree->columnCount() == 3;
    m_tree->setColumnCount(details.sides ? 3 : 2);
    m_tree->setHeaderLabels(details.sides
            ? QStringList{tr("Field"), displayText(details.sides->first), displayText(details.sides->second)}
            : QStringList{tr("Field"), tr("Value")});
    m_tree->header()->setSectionResizeMode(details.sides ? QHeaderView::Stretch : QHeaderView::Interactive);
    if (hadSides && !details.sides) {
        m_tree->header()->resizeSection(0, fontMetrics().averageCharWidth() * nameCharacters);
    }
    addFieldItems(m_tree->invisibleRootItem(), details.fields);
    m_tree->setCurrentItem(m_tree->topLevelItem(0), 1, QItemSelectionModel::NoUpdate);
    m_timelineButton->setVisible(details.slice.has_value());
    applySearch();
}

QSize DetailsPane::sizeHint() const { return {fontMetrics().averageCharWidth() * 46, QWidget::sizeHint().height()}; }

void DetailsPane::applySearch()
{
    for (int index = 0; index < m_tree->topLevelItemCount(); ++index) {
        showMatches(m_tree->topLevelItem(index), m_search->text());
    }
}

} // namespace kernlane
