#include "widgets/panels/option_forms.h"

#include <QPushButton>
#include <QToolButton>

#include "widgets/common/action_button.h"
#include "widgets/common/label_choice.h"
#include "widgets/panels/form_parts.h"

namespace limn {
namespace {

/// The share of the way from `least` to `most`, on a logarithmic scale; and back.
double shareOf(double value, double least, double most) {
    return most > least ? std::log(value / least) / std::log(most / least) : 0;
}
double atShare(double share, double least, double most) {
    return least * std::pow(most / least, share);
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
        Form::tr("Intensity range"),
        Form::tr("Paint only voxels whose values lie in a range, in the image now on show"), [&](bool on) {
            const IntensityWindow& window = bench.scene().image().window;
            toolbox.choose(&ToolOptions::range,
                           on ? std::optional(IntensityRange{window.low(), window.high()}) : std::nullopt);
        });
    auto* low = new NumberBox(Form::tr("Lowest value to paint"));
    auto* high = new NumberBox(Form::tr("Highest value to paint"));
    auto* eraseAll =
        form->checkBox(Form::tr("Erase every label"), Form::tr("Otherwise only the chosen label is erased"),
                       [&toolbox](bool on) { toolbox.choose(&ToolOptions::eraseAll, on); });
    auto* clings = form->checkBox(Form::tr("Cling to edges"),
                                  Form::tr("Points and sides that you add or move follow the image's edges"),
                                  [&toolbox](bool on) { toolbox.choose(&ToolOptions::clings, on); });
    auto* over = new LabelChoice(nullptr, {Form::tr("Everything"), Form::tr("Empty voxels")});
    over->setAccessibleName(Form::tr("Paint over"));
    over->setToolTip(Form::tr("What painting, filling and copying a slice may cover"));
    over->setFocusPolicy(Qt::TabFocus);
    QObject::connect(over, &QComboBox::activated, form, [&toolbox, over](int row) {
        toolbox.choose(&ToolOptions::over, row == 0 ? std::nullopt : std::optional(over->label()));
    });
    QLayout* range = sideBySide(low, high);
    QLayout* sizing = sideBySide(sizeSlider, size);
    form->rows->addRow(sizing);
    QHBoxLayout* switches = sideBySide(sphere, limited);
    switches->insertWidget(0, clings, 1);
    form->rows->addRow(switches);
    form->rows->addRow(range);
    form->rows->addRow(Form::tr("Paint over"), over);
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
        form->rows->setRowVisible(sizing, isBrush(options.tool));
        sphere->setVisible(isBrush(options.tool));
        sphere->setChecked(options.brush.shape == Brush::Shape::Sphere);
        limited->setChecked(options.range.has_value());
        form->rows->setRowVisible(range, options.range.has_value());
        low->display(options.range.value_or(IntensityRange{}).low);
        high->display(options.range.value_or(IntensityRange{}).high);
        form->rows->setRowVisible(eraseAll, erases(options.tool));
        limited->setVisible(options.tool != Tool::PlaneCut);
        clings->setVisible(options.tool == Tool::Polygon);
        form->rows->setRowVisible(over, paints(options.tool));
        if (!paints(options.tool)) return;
        over->display(bench.document().labelSet(), [](const LabelInfo& label) { return !label.objects; });
        options.over > kNoLabel ? over->chooseLabel(*options.over)
                                : over->setCurrentIndex(options.over ? 1 : 0);
    });
    return form;
}

QWidget* makeObjectForm(const QList<QAction*>& tools, const QList<QAction*>& wide) {
    auto* form = new Form;
    const auto toolButtonFor = [](QAction* action) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setIconSize({18, 18});
        button->setFocusPolicy(Qt::TabFocus);
        return button;
    };
    auto* row = new QHBoxLayout;
    row->setSpacing(2);
    for (QAction* action : tools) row->addWidget(toolButtonFor(action));
    form->rows->addRow(row);
    for (QAction* action : wide) form->rows->addRow(buttonFor(action, action->iconText()));
    return form;
}

QWidget* makeLabelForm(Workbench& bench, Toolbox& toolbox) {
    auto* form = new Form;
    const Label& chosen = toolbox.options().label;
    Scene& scene = bench.scene();
    auto* evidence = form->comboBox(
        Form::tr("Evidence"), Form::tr("The image that the chosen label is found in, whichever is on show"),
        [&](int number) {
            bench.document().setEvidence(chosen, number == 0 ? std::string() : scene.images()[number].name);
        });
    auto* layer = form->comboBox(Form::tr("Layer"), Form::tr("Labels in different layers may overlap"),
                                 [&](int number) {
                                     bench.whenSettled([&bench, number, id = chosen](const SettledWork&) {
                                         bench.document().moveToLayer(id, number);
                                     });
                                 });
    form->rows->addRow(Form::tr("Found in"), evidence);
    form->rows->addRow(Form::tr("Layer"), layer);

    const auto follow = [=, &bench, &scene, &chosen] {
        if (!bench.session()) return;
        const LabelSet& labels = bench.document().labelSet();
        const LabelInfo label = labels.describe(chosen);
        QStringList images, layers;
        for (const ImageLook& image : scene.images()) images << QString::fromStdString(image.name);
        for (int number = 1; number <= labels.layerCount(); ++number) layers << QString::number(number);
        layers << Form::tr("A new layer");
        display(evidence, images, scene.numberOf(label.evidence));
        display(layer, layers, label.layer);
        form->rows->setRowVisible(evidence, images.size() > 1 || !label.evidence.empty());
        form->rows->setRowVisible(layer, !label.objects && (labels.size() > 1 || labels.layerCount() > 1));
        form->setEnabled(labels.contains(chosen) && !label.locked);
    };
    QObject::connect(&toolbox, &Toolbox::changed, form, follow);
    QObject::connect(&scene, &Scene::imagesChanged, form, follow);
    // A move that is refused leaves the label where it was.
    QObject::connect(layer, &QComboBox::activated, form, follow, Qt::QueuedConnection);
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
