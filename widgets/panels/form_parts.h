#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QSlider>
#include <QSpinBox>

// What the forms of the side panel are made of.

namespace limn {

inline constexpr int kSliderSteps = 100;
inline constexpr double kLargestValue = 1e30;

/// Shows at least three significant digits, at any magnitude.
class NumberBox : public QDoubleSpinBox {
public:
    explicit NumberBox(const QString& name) {
        setAccessibleName(name);
        setToolTip(name);
        setDecimals(20);
        setRange(-kLargestValue, kLargestValue);
        setStepType(AdaptiveDecimalStepType);
        setKeyboardTracking(false);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    void display(double number) {
        const QSignalBlocker blocker(this);
        setValue(number);
    }

    QString textFromValue(double number) const override {
        const int decimals = number == 0 ? 0 : 2 - static_cast<int>(std::floor(std::log10(std::abs(number))));
        QLocale plain = locale();
        plain.setNumberOptions(QLocale::OmitGroupSeparator);
        return plain.toString(number, 'f', std::clamp(decimals, 0, 20));
    }
};

class Form : public QWidget {
public:
    Form() : rows(new QFormLayout(this)) {
        rows->setContentsMargins(0, 0, 0, 2);
        rows->setVerticalSpacing(5);
    }

    /// The slider reports only what the user does to it.
    QSlider* slider(const QString& name, const QString& tip, std::function<void(double)> moved) {
        auto* slider = new QSlider(Qt::Horizontal);
        slider->setAccessibleName(name);
        slider->setToolTip(tip);
        slider->setRange(0, kSliderSteps);
        connect(slider, &QSlider::actionTriggered, this, [slider, moved = std::move(moved)] {
            moved(slider->sliderPosition() / double{kSliderSteps});
        });
        return slider;
    }

    QCheckBox* checkBox(const QString& text, const QString& tip, std::function<void(bool)> clicked) {
        auto* box = new QCheckBox(text);
        box->setToolTip(tip);
        connect(box, &QCheckBox::clicked, this, std::move(clicked));
        return box;
    }

    /// It does not widen the panel for a long name, and reports only what the user chooses.
    QComboBox* comboBox(const QString& name, const QString& tip, std::function<void(int)> chosen) {
        auto* box = new QComboBox;
        box->setAccessibleName(name);
        box->setToolTip(tip);
        box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        box->setFocusPolicy(Qt::TabFocus);
        connect(box, &QComboBox::activated, this, std::move(chosen));
        return box;
    }

    QFormLayout* rows;
};

inline QHBoxLayout* sideBySide(QWidget* left, QWidget* right) {
    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    row->addWidget(left, 1);
    row->addWidget(right, 1);
    return row;
}

inline void display(QSlider* slider, double share) {
    if (!slider->isSliderDown()) slider->setValue(static_cast<int>(std::lround(share * kSliderSteps)));
}

inline void display(QComboBox* box, const QStringList& items, int chosen) {
    QStringList held;
    for (int i = 0; i < box->count(); ++i) held << box->itemText(i);
    if (held != items) {
        box->clear();
        box->addItems(items);
    }
    box->setCurrentIndex(chosen);
}

}  // namespace limn
