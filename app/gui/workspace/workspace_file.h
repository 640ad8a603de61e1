#pragma once

#include "app/gui/runs/run_set.h"
#include "app/open_request.h"

#include <QJsonObject>
#include <QMap>

namespace kernlane {

struct SavedRun {
    RunRecipe recipe;
    RunState state;
    bool isActive = false;
    bool isBaseline = false;
    bool isCandidate = false;
};

/// All that is needed to take up the work again, apart from the traces.
struct Workspace {
    std::vector<SavedRun> runs;
    View view = View::Overview;
    /// By name.
    QMap<QString, QString> queries;
    /// As `keptState` gives it.
    QJsonObject controls;
    /// As QMainWindow saves them.
    QByteArray docks;
};

/// By its first bytes.
bool isWorkspaceFile(const std::filesystem::path& path);
/// Throws a std::runtime_error that names the file, the place and the cause.
Workspace readWorkspace(const std::filesystem::path& path);
/// Whole or not at all, and never over one of `inputs`. Throws OutputError.
void writeWorkspace(
    const Workspace& workspace, const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

} // namespace kernlane
