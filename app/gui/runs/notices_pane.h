#pragma once

#include "app/gui/runs/run_set.h"

#include <QPlainTextEdit>

namespace kernlane {

/// Lists what was skipped, repaired or guessed in the open runs, as text that can be copied.
class NoticesPane : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit NoticesPane(const RunSet& runs);

    [[nodiscard]] QSize sizeHint() const override;

Q_SIGNALS:
    void countChanged(std::size_t notices, bool hasWarnings);

private:
    void refresh();

    const RunSet& m_runs;
};

} // namespace kernlane
