#pragma once

#include "model/scope/filters.h"
#include "views/common/popover.h"

class QLabel;
class QToolButton;

namespace kernlane {

class SignpostPicker;

/// Whether the filter is the start or the stop.
bool isScopeEnd(const ScopeFilter& filter);

/// Edits a Scope, with a control for each filter that applies to the trace.
class ScopeForm : public Popover {
    Q_OBJECT

public:
    explicit ScopeForm(QWidget& anchor);

    void setScope(const TracePtr& trace, const Scope& scope);
    /// Opens the form with the keyboard focus on the named filter.
    void openAt(std::string_view filter);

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
        /// Holds the editor and its label.
        QWidget* box = nullptr;
    };

    Editor makeEditor(const ScopeFilter& filter);
    Editor makeLineEdit(const ScopeFilter& filter);
    [[nodiscard]] Editor makeKindBoxes() const;
    QWidget* makeBox(const ScopeFilter& filter, QWidget* editor);
    void addStepList();
    [[nodiscard]] const Control& control(std::string_view filter) const;
    void fillEditors();
    void offerControls();
    /// Closes the form, unless a value is not valid.
    void finish();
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
