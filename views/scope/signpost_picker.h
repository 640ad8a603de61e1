#pragma once

#include "model/trace/trace.h"

#include <QComboBox>

class QListView;

namespace kernlane {

class SignpostListModel;

/// A searchable list of a trace's signposts. Its text is a signpost reference for a Scope, such as "start@1".
class SignpostPicker : public QComboBox {
    Q_OBJECT

public:
    enum class Purpose : std::uint8_t { Start, Stop, Within, StepMarks };

    explicit SignpostPicker(Purpose purpose, QWidget* parent = nullptr);

    /// Lists the trace's signposts. A picker for the stop lists only the signposts after `start`.
    void offer(const TracePtr& trace, const std::string& start = {});

    void setReference(const std::string& reference);
    [[nodiscard]] std::string reference() const { return currentText().toStdString(); }
    /// Whether the current text names a single range, and not a point.
    [[nodiscard]] bool namesRange() const;

    /// Makes a list of the same entries to show beside the picker, where one click picks an entry.
    QListView* makeList();

    void showPopup() override;

Q_SIGNALS:
    /// The user chose from the list, cleared the text, or finished typing.
    void picked();

private:
    SignpostListModel* m_model;
};

} // namespace kernlane
