#pragma once

#include <QTabWidget>

class QHBoxLayout;

namespace kernlane {

/// Puts `content` on a rounded panel, which is hidden whenever the content is.
QWidget* onCard(QWidget* content);

/// Tabs for a card. They stand in the place of its title, and the current page's tools stand beside them.
class CardTabs : public QTabWidget {
    Q_OBJECT

public:
    /// A workspace keeps the current tab as `key`.
    explicit CardTabs(const QString& key);

    void addPage(QWidget* page, const QString& title, QWidget* tools = nullptr);
    /// The tools in this layout are shown with every page.
    [[nodiscard]] QHBoxLayout* sharedTools() const { return m_tools; }
    /// Shows or hides the page's tab. Without any tab, the whole widget is hidden.
    void offerPage(QWidget* page, bool isOffered);

private:
    QHBoxLayout* m_tools;
};

} // namespace kernlane
