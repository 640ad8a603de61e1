#pragma once

#include "app/gui/runs/run_set.h"

#include <QPlainTextEdit>

namespace kernlane {

/// All that was skipped, repaired or guessed in the open runs, as text that can be copied.
class NoticesPane : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit NoticesPane(const RunSet& runs, QWidget* parent = nullptr);

    [[nodiscard]] QSize sizeHint() const override;

Q_SIGNALS:
    void counted(std::size_t notices, bool hasWarnings);

private:
    void refresh();

    const RunSet& m_runs;
};

} // namespace kernlane
