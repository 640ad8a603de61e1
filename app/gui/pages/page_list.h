#pragma once

#include <QListWidget>

namespace kernlane {

/// Whether the page with this name compares two runs.
bool takesPair(std::string_view page);

/// The side list of pages, in groups. A page is known by its index in `pageNames`.
class PageList : public QListWidget {
    Q_OBJECT

public:
    PageList();

    [[nodiscard]] QString titleOf(int page) const { return m_items.at(page)->text(); }
    void setCurrentPage(int page);
    /// Dims the page, unless `reason` is empty. The page can still be chosen, and then gives the reason.
    void setWhyNot(int page, const QString& reason);

Q_SIGNALS:
    void pageChosen(int page);

private:
    std::vector<QListWidgetItem*> m_items;
};

} // namespace kernlane
