#pragma once

#include "model/trace/trace.h"

#include <QComboBox>

namespace kernlane {

class SignpostListModel;

/// A searchable list of a trace's signposts. Its text is a reference as a Scope takes it, such as "start@1".
class SignpostPicker : public QComboBox {
    Q_OBJECT

public:
    enum class Purpose : std::uint8_t { Start, Stop, Within };

    explicit SignpostPicker(Purpose purpose, QWidget* parent = nullptr);

    /// A list of stops offers only what follows `start`.
    void offer(const TracePtr& trace, const std::string& start = {});
    [[nodiscard]] bool hasChoices() const { return count() > 1; }

    void setReference(const std::string& reference);
    [[nodiscard]] std::string reference() const { return currentText().toStdString(); }
    /// Whether the reference names one range, as against a point.
    [[nodiscard]] bool namesRange() const;

    void showPopup() override;

Q_SIGNALS:
    /// The user chose from the list, cleared the text, or finished typing.
    void picked();

private:
    SignpostListModel* m_model;
};

} // namespace kernlane
