#pragma once

#include "model/scope/scope.h"
#include "model/trace/trace.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QToolButton;

namespace kernlane {

class FlowLayout;
class SignpostPicker;

/// Edits a Scope. It shows the parts that apply to the trace, and marks those that are in force.
class ScopeBar : public QWidget {
    Q_OBJECT

public:
    explicit ScopeBar(QWidget* parent = nullptr);

    void setScope(const TracePtr& trace, const Scope& scope);
    void focusFilter();

Q_SIGNALS:
    void edited(const kernlane::Scope& scope);

private:
    /// A labelled editor.
    struct Part {
        QWidget* box = nullptr;
        QLabel* label = nullptr;

        void show(bool applies, bool isInForce) const;
    };

    Part addPart(const QString& label, QWidget* editor, const QString& name, const QString& help);
    QLineEdit* makeLineEdit(int characters);
    void addKindMenu();
    void addStepList();
    void fillEditors();
    void markParts();
    [[nodiscard]] Scope typedScope() const;
    void commit();
    void commitStart();

    TracePtr m_trace;
    Scope m_scope;

    FlowLayout* m_flow;
    SignpostPicker* m_start;
    SignpostPicker* m_stop;
    SignpostPicker* m_within;
    QLineEdit* m_steps;
    QLineEdit* m_range;
    QLineEdit* m_ranks;
    QLineEdit* m_devices;
    QToolButton* m_kinds;
    QLineEdit* m_filter;
    QCheckBox* m_merge;
    QCheckBox* m_noAutotune;
    QToolButton* m_reset;
    QLabel* m_error;
    Part m_startPart, m_stopPart, m_withinPart, m_stepsPart, m_rangePart, m_ranksPart, m_devicesPart, m_kindsPart,
        m_filterPart;
};

} // namespace kernlane
