#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace kernlane {

struct ChecklistEntry {
    QString name;
    QString format;
    std::uint64_t size = 0;
    bool isChecked = false;
};

/// Asks which of too many runs or files to open. `onChosen` gets their indices, unless the user cancels.
void askWhichToOpen(QWidget* window, const QString& why, const std::vector<ChecklistEntry>& entries,
    const std::function<void(const std::vector<std::size_t>&)>& onChosen);

/// "12 MB".
QString sizeText(std::uint64_t bytes);

} // namespace kernlane
