#include "views/scope/signpost_picker.h"

#include "model/base/text.h"
#include "model/scope/iterations.h"
#include "model/scope/launch_ranges.h"
#include "model/scope/signpost_names.h"
#include "views/common/style.h"

#include <QAbstractListModel>
#include <QCompleter>
#include <QLineEdit>
#include <QListView>
#include <QPainter>
#include <QStyledItemDelegate>

#include <set>

namespace kernlane {

namespace {

constexpr int signpostTimeRole = Qt::UserRole;

/// Draws each signpost's time at the right edge of its row.
class SignpostDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const QString time = index.data(signpostTimeRole).toString();
        QStyleOptionViewItem name = option;
        name.rect.adjust(0, 0, -option.fontMetrics.horizontalAdvance(time) - space::medium, 0);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        QStyledItemDelegate::paint(painter, name, index);
        painter->setPen(mutedColour(option.palette));
        painter->drawText(option.rect.adjusted(0, 0, -space::medium, 0), Qt::AlignRight | Qt::AlignVCenter, time);
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return {QStyledItemDelegate::sizeHint(option, index).width(), listRowHeight()};
    }
};

} // namespace

/// Lists an entry for "no signpost", then each signpost, then "every occurrence" of each repeated name and of each
/// group of names that differ only in their numbers. For step marks, only those are listed, and "auto". Text is built
/// on demand, since a trace can have very many signposts.
class SignpostListModel : public QAbstractListModel {
public:
    using Purpose = SignpostPicker::Purpose;

    SignpostListModel(Purpose purpose, QObject* parent)
        : QAbstractListModel(parent)
        , m_purpose(purpose)
    {
    }

    void offer(const TracePtr& trace, const std::string& start)
    {
        if (trace == m_trace && start == m_start) {
            return;
        }
        beginResetModel();
        m_trace = trace;
        m_start = start;
        m_entries.clear();
        if (m_trace) {
            listSignposts();
        }
        endResetModel();
    }

    [[nodiscard]] QString openEndText() const
    {
        const std::array texts{SignpostPicker::tr("beginning"), SignpostPicker::tr("end"),
            SignpostPicker::tr("anywhere"), SignpostPicker::tr("as recorded")};
        return texts.at(static_cast<std::size_t>(m_purpose));
    }

    [[nodiscard]] bool namesRange(const std::string& reference) const
    {
        const auto isRange = [&](SignpostRef ref) { return m_trace->signpost(ref).isRange; };
        return std::ranges::any_of(
            m_entries, [&](const Entry& entry) { return isRange(entry.ref) && referenceOf(entry) == reference; });
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_entries.size()) + (m_purpose == Purpose::StepMarks ? 2 : 1);
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override
    {
        if (index.row() > std::ssize(m_entries)) {
            const QVariant text
                = role == Qt::DisplayRole ? SignpostPicker::tr("auto: where the launches repeat") : QVariant();
            return role == Qt::EditRole ? toQString(automaticStepMarks) : text;
        }
        if (role == signpostTimeRole && index.row() > 0) {
            return timeOf(m_entries[index.row() - 1]);
        }
        if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::EditRole)) {
            return {};
        }
        if (index.row() == 0) {
            return role == Qt::DisplayRole ? openEndText() : QString();
        }
        const Entry& entry = m_entries[index.row() - 1];
        if (role == Qt::EditRole) {
            return toQString(referenceOf(entry));
        }
        const QString name = displayText(
            elided(entry.isGroup ? withoutNumbers(nameOf(entry.ref)) : std::string(nameOf(entry.ref)), 70));
        if (entry.isEvery) {
            return m_purpose == Purpose::StepMarks ? name : SignpostPicker::tr("%1  (every occurrence)").arg(name);
        }
        return QStringLiteral("%1@%2").arg(name, QString::number(m_trace->signpost(entry.ref).occurrence));
    }

private:
    struct Entry {
        SignpostRef ref;
        bool isEvery = false;
        /// The entry stands for all names that differ from its own only in their numbers.
        bool isGroup = false;
    };

    [[nodiscard]] std::string_view nameOf(SignpostRef ref) const
    {
        return m_trace->source(ref.source).strings[m_trace->signpost(ref).name];
    }

    [[nodiscard]] QString timeOf(const Entry& entry) const
    {
        const Signpost& signpost = m_trace->signpost(entry.ref);
        const Maybe<Picoseconds> time
            = m_trace->aligned(entry.ref.source, (m_purpose == Purpose::Stop ? signpost.end : signpost.begin).time);
        return time && !entry.isEvery ? durationLabel(*time) : QString();
    }

    [[nodiscard]] std::string referenceOf(const Entry& entry) const
    {
        const char* const suffix = m_purpose == Purpose::StepMarks ? "" : "@all";
        if (entry.isGroup) {
            return expressionForAnyNumbers(nameOf(entry.ref)) + suffix;
        }
        return entry.isEvery ? std::string(nameOf(entry.ref)) + suffix : signpostReference(*m_trace, entry.ref);
    }

    [[nodiscard]] const Signpost* startIn(std::uint32_t source) const
    {
        for (std::uint32_t index = 0; !m_start.empty() && index < m_trace->source(source).signposts.size(); ++index) {
            const std::string_view name = nameOf({source, index});
            if (m_start.starts_with(name)
                && (m_start == name || m_start == signpostReference(*m_trace, {source, index}))) {
                return &m_trace->signpost({source, index});
            }
        }
        return nullptr;
    }

    /// Puts an entry for each group before `repeated`. A large group takes the place of its members.
    void groupByNumbers(std::vector<Entry>& repeated, const std::vector<SignpostRef>& firstOccurrences) const
    {
        constexpr int mostMembersListed = 8;
        // A group's expression ignores letter case.
        const auto groupOf = [this](SignpostRef ref) { return lowered(withoutNumbers(nameOf(ref))); };
        std::map<std::string, int> sizes;
        std::vector<Entry> groups;
        for (const SignpostRef ref : firstOccurrences) {
            if (++sizes[groupOf(ref)] == 2) {
                groups.push_back({ref, true, true});
            }
        }
        std::erase_if(repeated, [&](const Entry& entry) { return sizes[groupOf(entry.ref)] > mostMembersListed; });
        repeated.insert(repeated.begin(), groups.begin(), groups.end());
    }

    void listSignposts()
    {
        std::vector<Entry> repeated;
        std::vector<SignpostRef> firstOccurrences;
        // Ranks share their signposts, so a later file only adds the names that are new.
        std::set<std::string_view> earlierNames;
        for (std::uint32_t source = 0; source < m_trace->sourceCount(); ++source) {
            const Signpost* const start = startIn(source);
            std::vector<std::string_view> names;
            std::set<std::pair<StringId, std::uint32_t>> listedOfDevices;
            for (std::uint32_t index = 0; index < m_trace->source(source).signposts.size(); ++index) {
                const SignpostRef ref{source, index};
                const Signpost& signpost = m_trace->signpost(ref);
                if (earlierNames.contains(nameOf(ref)) || (m_purpose == Purpose::Within && !signpost.isRange)) {
                    continue;
                }
                // Devices share their ranges too.
                if (signpost.device && !listedOfDevices.emplace(signpost.name, signpost.occurrence).second) {
                    continue;
                }
                if (signpost.occurrence == 0) {
                    names.push_back(nameOf(ref));
                    firstOccurrences.push_back(ref);
                } else if (signpost.occurrence == 1) {
                    repeated.push_back({ref, true});
                }
                if (m_purpose != Purpose::StepMarks && (start == nullptr || follows(signpost, *start))) {
                    m_entries.push_back({ref});
                }
            }
            earlierNames.insert(names.begin(), names.end());
        }
        groupByNumbers(repeated, firstOccurrences);
        m_entries.insert(
            m_purpose == Purpose::Within ? m_entries.begin() : m_entries.end(), repeated.begin(), repeated.end());
    }

    Purpose m_purpose;
    TracePtr m_trace;
    std::string m_start;
    std::vector<Entry> m_entries;
};

SignpostPicker::SignpostPicker(Purpose purpose, QWidget* parent)
    : QComboBox(parent)
    , m_model(new SignpostListModel(purpose, this))
{
    auto* list = new QListView(this);
    list->setUniformItemSizes(true);
    list->setTextElideMode(Qt::ElideMiddle);
    setView(list);
    setEditable(true);
    setItemDelegate(new SignpostDelegate(this));
    setInsertPolicy(NoInsert);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(purpose >= Purpose::Within ? 12 : 19);
    setMaxVisibleItems(20);
    setModel(m_model);
    completer()->setCompletionMode(QCompleter::PopupCompletion);
    completer()->setFilterMode(Qt::MatchContains);
    lineEdit()->setPlaceholderText(m_model->openEndText());
    lineEdit()->setClearButtonEnabled(true);

    connect(this, &QComboBox::activated, this, &SignpostPicker::picked);
    connect(lineEdit(), &QLineEdit::editingFinished, this, &SignpostPicker::picked);
    connect(lineEdit(), &QLineEdit::textEdited, this, [this](const QString& text) {
        if (text.isEmpty()) {
            Q_EMIT picked();
        }
    });
}

void SignpostPicker::offer(const TracePtr& trace, const std::string& start) { m_model->offer(trace, start); }

void SignpostPicker::setReference(const std::string& reference)
{
    const QString text = toQString(reference);
    if (currentText() != text || itemText(currentIndex()) != text) {
        setCurrentIndex(std::max(0, findData(text, Qt::EditRole)));
        setEditText(text);
    }
    lineEdit()->setCursorPosition(0);
    setToolTip(plainToolTip(text));
}

bool SignpostPicker::namesRange() const { return m_model->namesRange(reference()); }

QListView* SignpostPicker::makeList()
{
    hideArrow(*this);
    auto* list = new QListView;
    list->setUniformItemSizes(true);
    list->setTextElideMode(Qt::ElideMiddle);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setItemDelegate(new SignpostDelegate(list));
    list->setModel(m_model);
    list->setMinimumSize(controlHeight() * 11, listRowHeight() * 5);
    const auto pick = [this](const QModelIndex& index) {
        setReference(index.data(Qt::EditRole).toString().toStdString());
        Q_EMIT picked();
    };
    connect(list, &QListView::clicked, this, pick);
    connect(list, &QListView::activated, this, pick);
    connect(this, &QComboBox::currentIndexChanged, list,
        [this, list](int row) { list->setCurrentIndex(m_model->index(row)); });
    return list;
}

void SignpostPicker::showPopup()
{
    constexpr int sampled = 200;
    int widest = width();
    for (int row = 0; row < std::min(count(), sampled); ++row) {
        widest = std::max(
            widest, fontMetrics().horizontalAdvance(itemData(row, Qt::DisplayRole).toString() + "MMM 000.000 ms"));
    }
    view()->setMinimumWidth(widest);
    QComboBox::showPopup();
}

} // namespace kernlane
