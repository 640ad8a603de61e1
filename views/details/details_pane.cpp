#include "views/details/details_pane.h"

#include "model/base/text.h"
#include "views/common/style.h"
#include "views/details/field_delegate.h"
#include "views/details/text_viewer.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

constexpr int wholeValueRole = Qt::UserRole;
constexpr int firstLineRole = Qt::UserRole + 1;
constexpr std::size_t longestShownValue = 240;

FieldDelegate::RowKind kindOfField(const Field& field)
{
    using enum FieldDelegate::RowKind;
    if (field.isFrame || (field.value.empty() && !field.children.empty())) {
        return field.isFrame ? Frame : Heading;
    }
    return field.otherValue.empty() && std::ranges::count(trimmed(field.value), '\n') > 1 ? LongText : Field;
}

/// Returns the width of the longest name, with its indentation.
int addFieldItems(QTreeWidgetItem* parent, const std::vector<Field>& fields, const QTreeWidget& tree)
{
    using enum FieldDelegate::RowKind;
    int nameWidth = 0;
    for (const kernlane::Field& field : fields) {
        const FieldDelegate::RowKind kind = kindOfField(field);
        const QString value = kind == LongText
            ? DetailsPane::tr("Open %1 lines…")
                  .arg(toQString(countText(std::ranges::count(trimmed(field.value), '\n') + 1)))
            : displayText(elided(field.value, longestShownValue));
        auto* item = new QTreeWidgetItem(parent,
            {displayText(elided(field.name, longestShownValue)), value,
                displayText(elided(field.otherValue, longestShownValue))});
        item->setData(0, FieldDelegate::kindRole, static_cast<int>(kind));
        item->setData(1, wholeValueRole,
            toQString(field.otherValue.empty() || field.otherValue == field.value
                    ? field.value
                    : field.value + '\n' + field.otherValue));
        item->setData(1, firstLineRole, field.firstLine);
        item->setFirstColumnSpanned(kind == Heading || kind == Frame);
        item->setToolTip(kind == Frame ? 0 : 1, plainToolTip(toQString(field.value)));
        item->setToolTip(2, plainToolTip(toQString(field.otherValue)));
        const int ofChildren = addFieldItems(item, field.children, tree);
        // Long branches, such as a kernel's compile options, would push the other fields out of sight.
        constexpr int maxExpandedChildren = 24;
        item->setExpanded(item->parent() == nullptr || item->childCount() <= maxExpandedChildren);
        nameWidth = std::max({nameWidth, item->isExpanded() ? ofChildren : 0,
            item->isFirstColumnSpanned() ? 0 : tree.fontMetrics().horizontalAdvance(item->text(0))});
    }
    return nameWidth + tree.indentation();
}

/// A branch gives a line for each field in it.
QString textToCopy(const QTreeWidgetItem& item)
{
    QStringList lines;
    for (int index = 0; index < item.childCount(); ++index) {
        lines << item.child(index)->text(0) + '\t' + textToCopy(*item.child(index));
    }
    return lines.isEmpty() ? item.data(1, wholeValueRole).toString() : lines.join('\n');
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
    , m_timelineButton(makeButton(tr("Show in timeline")))
{
    m_title->setFont(fontOf(TypeRole::Strong));
    m_search->setPlaceholderText(tr("Search fields"));
    m_search->setAccessibleName(tr("Search fields"));
    m_search->setClearButtonEnabled(true);
    m_tree->setAccessibleName(tr("Fields"));
    m_tree->setFrameShape(QFrame::NoFrame);
    m_tree->setItemDelegate(new FieldDelegate(*m_tree));
    m_tree->setIndentation(space::large);
    m_tree->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_tree->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A scroll bar that came and went would rewrap the rows, which could make it come and go again.
    m_tree->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    m_tree->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_tree->viewport()->installEventFilter(this);
    m_tree->installEventFilter(this);
    m_tree
        ->addAction(tr("Copy"), QKeySequence::Copy, this,
            [this] {
                if (const QTreeWidgetItem* item = m_tree->currentItem()) {
                    QApplication::clipboard()->setText(textToCopy(*item));
                }
            })
        ->setShortcutContext(Qt::WidgetShortcut);
    m_tree->addAction(tr("Open the whole value"), this, [this] { openViewer(m_tree->currentItem()); });

    auto* tools = new QHBoxLayout;
    tools->addWidget(m_search, 1);
    tools->addWidget(m_timelineButton);
    auto* top = new QVBoxLayout;
    top->setContentsMargins(space::large, 0, space::large, 0);
    top->addWidget(m_title);
    top->addLayout(tools);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(top);
    layout->addWidget(m_tree, 1);

    connect(m_search, &QLineEdit::textChanged, this, &DetailsPane::applySearch);
    connect(m_timelineButton, &QToolButton::clicked, this, &DetailsPane::timelineRequested);
    connect(m_tree, &QTreeWidget::itemDoubleClicked, this, &DetailsPane::openViewer);
    connect(m_tree, &QTreeWidget::itemClicked, this, [this](const QTreeWidgetItem* item) {
        if (item->data(0, FieldDelegate::kindRole) == static_cast<int>(FieldDelegate::RowKind::LongText)) {
            openViewer(item);
        }
    });
    setDetails({});
}

void DetailsPane::setDetails(const Details& details)
{
    m_titleText = displayText(details.title);
    m_tree->clear();
    m_tree->setColumnCount(details.sides ? 3 : 2);
    m_tree->setHeaderHidden(!details.sides);
    if (details.sides) {
        m_tree->setHeaderLabels({tr("Field"), displayText(details.sides->first), displayText(details.sides->second)});
    }
    m_nameWidth = addFieldItems(m_tree->invisibleRootItem(), details.fields, *m_tree) + space::large;
    m_timelineButton->setVisible(details.slice.has_value());
    fitColumns();
    applySearch();
}

QSize DetailsPane::sizeHint() const { return {controlHeight() * 14, QWidget::sizeHint().height()}; }

bool DetailsPane::eventFilter(QObject* watched, QEvent* event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        openViewer(m_tree->currentItem());
        return true;
    }
    if (watched == m_tree->viewport() && event->type() == QEvent::Resize) {
        fitColumns();
    }
    return false;
}

void DetailsPane::applySearch()
{
    for (int index = 0; index < m_tree->topLevelItemCount(); ++index) {
        showMatches(m_tree->topLevelItem(index), m_search->text());
    }
}

void DetailsPane::fitColumns()
{
    m_title->setText(m_title->fontMetrics().elidedText(m_titleText, Qt::ElideMiddle, width() - 2 * space::large));
    const int room = m_tree->viewport()->width();
    const int values = m_tree->columnCount() - 1;
    const int name = std::min(m_nameWidth, room / (values + 1));
    for (int column = 0; column <= values; ++column) {
        m_tree->setColumnWidth(column, column == 0 ? name : (room - name) / values);
    }
    m_tree->doItemsLayout();
}

void DetailsPane::openViewer(const QTreeWidgetItem* item)
{
    const QString text = item != nullptr ? item->data(1, wholeValueRole).toString() : QString();
    if (!text.isEmpty() && findChild<TextViewer*>() == nullptr) {
        (new TextViewer(m_titleText + " · " + item->text(0), text, item->data(1, firstLineRole).toInt(), *this))
            ->open();
    }
}

} // namespace kernlane
