#pragma once

#include "app/gui/run_set.h"
#include "model/analysis/kernel_list.h"

#include <QWidget>

class QMenu;

namespace kernlane {

class TablePanel;

/// The first look at a run: its files, its largest kernels and its signposts.
class OverviewPage : public QWidget {
    Q_OBJECT

public:
    explicit OverviewPage(QWidget* parent = nullptr);

    /// Null for none.
    void showRun(const Run* run);

Q_SIGNALS:
    void kernelActivated(const std::string& name);
    void signpostSelected(kernlane::SignpostRef signpost);
    void signpostActivated(kernlane::SignpostRef signpost);
    void signpostMenuOpening(QMenu* menu, kernlane::SignpostRef signpost);

private:
    struct Content {
        Table files;
        KernelListPtr kernels;
        std::vector<SignpostRef> signposts;
    };

    void present(Content content);
    void showMessage(const QString& message);

    TablePanel* m_files;
    TablePanel* m_kernels;
    TablePanel* m_signposts;
    SelectionPtr m_selection;
    Content m_content;
    BackgroundJob m_job;
};

} // namespace kernlane
