#pragma once

#include "model/scope/filters.h"

#include <QWidget>

class QToolButton;

namespace kernlane {

class ScopeForm;

/// Shows the filters of a Scope as chips, beside a button that opens the form in which they are set.
class ScopeBar : public QWidget {
    Q_OBJECT

public:
    ScopeBar();

    void setScope(const TracePtr& trace, const Scope& scope);
    void focusFilter();

Q_SIGNALS:
    void edited(const kernlane::Scope& scope);

private:
    void showChips();
    void remove(const ScopeFilter& filter);

    TracePtr m_trace;
    Scope m_scope;
    QToolButton* m_add;
    ScopeForm* m_form;
};

} // namespace kernlane
