#pragma once

#include "app/gui/runs/run_set.h"

#include <QMap>

#include <nlohmann/json.hpp>

namespace kernlane {

struct SavedRun {
    RunRecipe recipe;
    RunState state;
    bool isActive = false;
    bool isBaseline = false;
    bool isCandidate = false;
};

/// Everything that is needed to resume the work, apart from the traces.
struct Workspace {
    std::vector<SavedRun> runs;
    /// One of `pageNames`.
    std::string page;
    /// The saved SQL queries, by name.
    QMap<QString, QString> queries;
    /// The state of the controls, as `keptState` returns it.
    nlohmann::json controls;
    /// The layout of the docks, as `QMainWindow::saveState` returns it.
    QByteArray docks;
    /// `RunSet::sweepList`.
    std::vector<RunRecipe> sweep;
};

/// Looks only at the file's first bytes.
bool isWorkspaceFile(const std::filesystem::path& path);
/// Throws a std::runtime_error that names the file, the line and the cause.
Workspace readWorkspace(const std::filesystem::path& path);
/// Writes the file atomically, and never over one of `inputs`. Throws OutputError.
void writeWorkspace(
    const Workspace& workspace, const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

} // namespace kernlane
