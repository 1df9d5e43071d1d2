#pragma once

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "core/base/error.h"
#include "widgets/common/theme.h"
#include "widgets/dialogs/question.h"

namespace limn {

inline QLabel* paragraph(const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

/// Rows of fields, with one thing to do. If that throws Error, it stays open and shows the message.
class FormDialog : public QDialog {
public:
    FormDialog(QWidget& window, const QString& title) : QDialog(&window), rows(new QFormLayout(this)) {
        setWindowTitle(title);
        setMinimumWidth(460);
        rows->setContentsMargins(16, 16, 16, 14);
        rows->setSpacing(9);
    }

    template <typename Field>
    Field* addField(const QString& name, Field* field) {
        field->setAccessibleName(name);
        rows->addRow(name, field);
        return field;
    }

    void addNote(const QString& text) const {
        QLabel* note = paragraph(text);
        note->setProperty("quiet", true);
        rows->addRow(note);
    }

    /// Adds the buttons, and shows the dialog.
    void offer(const QString& verb, std::function<void()> confirm) {
        confirm_ = std::move(confirm);
        problem_->setStyleSheet("color: " + colours::kWarning.name());
        rows->addRow(problem_);
        problem_->hide();
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        rows->addRow(buttons);
        buttons->addButton(verb, QDialogButtonBox::AcceptRole)->setDefault(true);
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        showDialog(this);
    }

    void forgetProblem() const { problem_->hide(); }

    void accept() override {
        try {
            confirm_();
            QDialog::accept();
        } catch (const Error& error) {
            problem_->setText(QString::fromUtf8(error.what()));
            problem_->show();
            adjustSize();
        }
    }

    QFormLayout* rows;

private:
    QLabel* problem_ = paragraph({});
    std::function<void()> confirm_;
};

}  // namespace limn
