#include "widgets/panels/option_forms.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>

namespace limn {
namespace {

constexpr int kSliderSteps = 100;
constexpr double kLargestValue = 1e30;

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

    QFormLayout* rows;
};

QHBoxLayout* sideBySide(QWidget* left, QWidget* right) {
    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    row->addWidget(left, 1);
    row->addWidget(right, 1);
    return row;
}

/// The share of the way from `least` to `most`, on a logarithmic scale; and back.
double shareOf(double value, double least, double most) {
    return most > least ? std::log(value / least) / std::log(most / least) : 0;
}
double atShare(double share, double least, double most) {
    return least * std::pow(most / least, share);
}
void display(QSlider* slider, double share) {
    if (!slider->isSliderDown()) slider->setValue(static_cast<int>(std::lround(share * kSliderSteps)));
}

}  // namespace

QWidget* makeBrushForm(Workbench& bench, Toolbox& toolbox) {
    auto* form = new Form;
    const auto resize = [&toolbox](double diameter) {
        toolbox.choose(&ToolOptions::brush, {diameter, toolbox.options().brush.shape});
    };
    auto* size = new NumberBox(Form::tr("Brush diameter"));
    auto* sizeSlider = form->slider(Form::tr("Brush size"), Form::tr("Brush size (+ and −)"),
                                    [&bench, resize](double share) {
                                        const BrushSizes sizes(bench.document().geometry());
                                        resize(atShare(share, sizes.smallest, sizes.largest));
                                    });
    auto* sphere = form->checkBox(
        Form::tr("Sphere"), Form::tr("Paint through the neighbouring slices too"), [&toolbox](bool on) {
            toolbox.choose(&ToolOptions::brush, {toolbox.options().brush.diameter,
                                                 on ? Brush::Shape::Sphere : Brush::Shape::Disc});
        });
    auto* limited = form->checkBox(
        Form::tr("Intensity range"), Form::tr("Paint only voxels whose values lie in a range"), [&](bool on) {
            const IntensityWindow& window = bench.scene().appearance().window;
            toolbox.choose(&ToolOptions::range,
                           on ? std::optional(IntensityRange{window.low(), window.high()}) : std::nullopt);
        });
    auto* low = new NumberBox(Form::tr("Lowest value to paint"));
    auto* high = new NumberBox(Form::tr("Highest value to paint"));
    auto* eraseAll =
        form->checkBox(Form::tr("Erase every label"), Form::tr("Otherwise only the chosen label is erased"),
                       [&toolbox](bool on) { toolbox.choose(&ToolOptions::eraseAll, on); });
    QLayout* range = sideBySide(low, high);
    form->rows->addRow(sideBySide(sizeSlider, size));
    form->rows->addRow(sideBySide(sphere, limited));
    form->rows->addRow(range);
    form->rows->addRow(eraseAll);

    QObject::connect(size, &NumberBox::valueChanged, form, [&bench, resize](double amount) {
        if (!bench.session()) return;
        const BrushSizes sizes(bench.document().geometry());
        resize(std::clamp(amount * bench.scene().unit().millimetres, sizes.smallest, sizes.largest));
    });
    QObject::connect(low, &NumberBox::valueChanged, form, [&toolbox, high](double value) {
        toolbox.choose(&ToolOptions::range, IntensityRange{value, std::max(value, high->value())});
    });
    QObject::connect(high, &NumberBox::valueChanged, form, [&toolbox, low](double value) {
        toolbox.choose(&ToolOptions::range, IntensityRange{std::min(value, low->value()), value});
    });
    QObject::connect(&toolbox, &Toolbox::changed, form, [=, &bench, &toolbox] {
        if (!bench.session()) return;
        const ToolOptions& options = toolbox.options();
        const BrushSizes sizes(bench.document().geometry());
        const LengthUnit unit = bench.scene().unit();
        size->setSuffix(' ' + QString::fromUtf8(unit.symbol));
        size->display(options.brush.diameter / unit.millimetres);
        display(sizeSlider, shareOf(options.brush.diameter, sizes.smallest, sizes.largest));
        sphere->setChecked(options.brush.shape == Brush::Shape::Sphere);
        limited->setChecked(options.range.has_value());
        form->rows->setRowVisible(range, options.range.has_value());
        low->display(options.range.value_or(IntensityRange{}).low);
        high->display(options.range.value_or(IntensityRange{}).high);
        form->rows->setRowVisible(eraseAll, options.tool == Tool::Erase || options.tool == Tool::LassoCut);
    });
    return form;
}

QWidget* makeDisplayForm(Workbench& bench, const QList<QAction*>& windows,
                         const std::function<void(int)>& showFrame) {
    Scene& scene = bench.scene();
    auto* form = new Form;
    auto* frame = new QSpinBox;
    frame->setAccessibleName(Form::tr("Frame"));
    frame->setToolTip(Form::tr("The time point or channel ([ and ])"));
    frame->setKeyboardTracking(false);
    auto* preset = new QComboBox;
    preset->setAccessibleName(Form::tr("Window preset"));
    preset->setPlaceholderText(Form::tr("Choose…"));
    for (const QAction* action : windows) preset->addItem(action->iconText());
    auto* level = new NumberBox(Form::tr("Window level"));
    auto* width = new NumberBox(Form::tr("Window width"));
    level->setPrefix("L  ");
    width->setPrefix("W  ");
    auto* fill = form->slider(Form::tr("Fill opacity"), Form::tr("The opacity of the labels' fill (A and D)"),
                              [&scene](double share) { scene.adjust(&Appearance::fillOpacity, share); });
    form->rows->addRow(Form::tr("Frame"), frame);
    form->rows->addRow(Form::tr("Window"), preset);
    form->rows->addRow(sideBySide(level, width));
    form->rows->addRow(Form::tr("Fill"), fill);

    QObject::connect(frame, &QSpinBox::valueChanged, form, showFrame);
    QObject::connect(preset, &QComboBox::activated, form, [windows, preset](int index) {
        windows[index]->trigger();
        preset->setCurrentIndex(index);
    });
    for (const NumberBox* box : {level, width}) {
        QObject::connect(box, &NumberBox::valueChanged, form, [=, &scene] {
            if (width->value() <= 0) width->display(scene.appearance().window.width);
            scene.adjust(&Appearance::window, {level->value(), width->value()});
        });
    }
    QObject::connect(&scene, &Scene::appearanceChanged, form, [=, &scene] {
        const IntensityWindow& window = scene.appearance().window;
        level->display(window.level);
        width->display(window.width);
        display(fill, scene.appearance().fillOpacity);
        const auto* found = std::ranges::find(kCtPresets, window, &WindowPreset::window);
        preset->setCurrentIndex(found == kCtPresets.end() ? -1
                                                          : preset->findText(QString::fromUtf8(found->name)));
    });
    QObject::connect(&scene, &Scene::studyChanged, form, [=, &scene] {
        if (scene.empty()) return;
        const QSignalBlocker blocker(frame);
        frame->setRange(1, scene.study().frameCount);
        frame->setValue(scene.study().frame);
        frame->setSuffix(Form::tr(" of %1").arg(scene.study().frameCount));
        form->rows->setRowVisible(frame, scene.study().frameCount > 1);
    });
    return form;
}

QWidget* makeRefinementForm(Workbench& bench) {
    constexpr double kLeast = RefineSettings::kLeastFactor, kMost = RefineSettings::kGreatestFactor;
    auto* form = new Form;
    const auto edit = [&bench](auto member, auto value) {
        RefineSettings settings = bench.document().settings();
        settings.*member = value;
        bench.document().setSettings(settings);
    };
    std::vector<std::pair<QSlider*, double RefineSettings::*>> factors;
    const auto addFactor = [&](const QString& name, const QString& tip, double RefineSettings::* member) {
        QSlider* slider =
            form->slider(name, tip, [=](double share) { edit(member, atShare(share, kLeast, kMost)); });
        QObject::connect(slider, &QSlider::sliderPressed, form,
                         [&bench] { bench.document().beginGesture("Refinement settings"); });
        QObject::connect(slider, &QSlider::sliderReleased, form, [&bench] {
            if (bench.session()) bench.document().endGesture();
        });
        form->rows->addRow(name, slider);
        factors.emplace_back(slider, member);
    };
    addFactor(Form::tr("Smoothness"), Form::tr("How strongly neighbours are drawn to one label"),
              &RefineSettings::smoothness);
    addFactor(Form::tr("Edge sensitivity"), Form::tr("How faint an edge still stops a label"),
              &RefineSettings::edgeSensitivity);
    addFactor(Form::tr("Reach"), Form::tr("How far from its strokes a label may spread"),
              &RefineSettings::reach);
    auto* crf =
        form->checkBox(Form::tr("Fit to edges"), Form::tr("Run the CRF at the image's own resolution"),
                       [edit](bool on) { edit(&RefineSettings::crf, on); });
    auto* reset = new QPushButton(Form::tr("Reset"));
    reset->setToolTip(Form::tr("Return to the default settings, with no region box"));
    form->rows->addRow(sideBySide(crf, reset));
    QObject::connect(reset, &QPushButton::clicked, form, [&bench] { bench.document().setSettings({}); });

    const auto follow = [=, &bench] {
        if (!bench.session()) return;
        const RefineSettings& settings = bench.document().settings();
        for (const auto& [slider, member] : factors)
            display(slider, shareOf(settings.*member, kLeast, kMost));
        crf->setChecked(settings.crf);
        reset->setEnabled(settings != RefineSettings{});
    };
    QObject::connect(&bench, &Workbench::sessionChanged, form, follow);
    QObject::connect(&bench.scene(), &Scene::annotationsChanged, form, follow);
    return form;
}

}  // namespace limn
