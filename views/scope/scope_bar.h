#pragma once

#include "model/scope/filters.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace kernlane {

class SignpostPicker;

/// Edits a Scope, with a control for each filter that applies to the trace. The filters that are on are marked.
class ScopeBar : public QWidget {
    Q_OBJECT

public:
    ScopeBar();

    void setScope(const TracePtr& trace, const Scope& scope);
    void focusFilter();

Q_SIGNALS:
    void edited(const kernlane::Scope& scope);

private:
    /// A widget that edits a filter's typed value. An empty value turns the filter off; a switch is on with any other.
    struct Editor {
        QWidget* widget = nullptr;
        std::function<QString()> value;
        std::function<void(const QString&)> setValue;
    };

    struct Control {
        const ScopeFilter* filter = nullptr;
        Editor editor;
        QLabel* label = nullptr;
        QWidget* box = nullptr;
    };

    Editor makeEditor(const ScopeFilter& filter);
    Editor makeLineEdit(const ScopeFilter& filter);
    Editor makeKindMenu();
    void addStepList();
    [[nodiscard]] const Control& control(std::string_view filter) const;
    void fillEditors();
    void markControls();
    void commit();
    void commitStart();

    TracePtr m_trace;
    Scope m_scope;

    std::map<std::string_view, SignpostPicker*> m_pickers;
    std::vector<Control> m_controls;
    QToolButton* m_reset;
    QLabel* m_error;
};

} // namespace kernlane
