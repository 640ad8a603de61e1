#pragma once

#include "model/vendors/triton/compilation_diff.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QTabBar;

namespace kernlane {

/// Two texts side by side, with a tab for each section. The sides scroll together.
class DiffView : public QWidget {
    Q_OBJECT

public:
    DiffView();

    void setDiff(std::vector<DiffSection> sections, const std::array<QString, 2>& titles);
    /// Shows a sentence in place of a diff.
    void setMessage(const QString& message);

private:
    void showSection();

    std::vector<DiffSection> m_sections;
    QTabBar* m_tabs;
    QLabel* m_message;
    QWidget* m_sides;
    std::array<QLabel*, 2> m_titles{};
    std::array<QPlainTextEdit*, 2> m_texts{};
};

} // namespace kernlane
