#include <QAction>
#include <QToolButton>

#include <QLabel>
#include "widgets/panels/form_parts.h"
#include "widgets/panels/histogram_view.h"
#include "widgets/panels/option_forms.h"
#include "widgets/workbench/preferences.h"

namespace limn {
namespace {

void addImageRows(Form& form, Scene& scene, QAction* addImage) {
    auto* image = form.comboBox(
        Form::tr("Image"), Form::tr("The image on show, whose window and colours are set here ([ and ])"),
        [&scene](int number) { scene.showImage(number); });
    auto* add = new QToolButton;
    add->setDefaultAction(addImage);
    add->setAccessibleName(addImage->iconText());
    auto* arrangement = form.comboBox(
        Form::tr("Arrangement"), Form::tr("How the images share the views (Shift+F, Shift+S)"),
        [&scene](int index) { scene.adjust(&Appearance::arrangement, static_cast<Arrangement>(index)); });
    arrangement->addItems(
        {Form::tr("One at a time"), Form::tr("Fused"), Form::tr("Side by side"), Form::tr("Checkerboard")});
    auto* colours =
        form.comboBox(Form::tr("Colour map"), Form::tr("The image's colours"),
                      [&scene](int index) { scene.adjust(&ImageLook::map, static_cast<ColourMap>(index)); });
    for (const std::string_view name : kColourMapNames) colours->addItem(QString::fromUtf8(name));
    auto* opacity =
        form.slider(Form::tr("Image opacity"), Form::tr("The image's opacity over those before it"),
                    [&scene](double share) { scene.adjust(&ImageLook::opacity, share); });
    auto* choice = new QHBoxLayout;
    choice->addWidget(image, 1);
    choice->addWidget(add);
    QLayout* several = sideBySide(arrangement, colours);
    form.rows->addRow(Form::tr("Image"), choice);
    form.rows->addRow(several);
    form.rows->addRow(Form::tr("Opacity"), opacity);

    QObject::connect(&scene, &Scene::appearanceChanged, &form, [=, &form, &scene] {
        if (scene.empty()) return;
        QStringList names;
        for (const ImageLook& look : scene.images()) names << QString::fromStdString(look.name);
        const bool fused = scene.appearance().arrangement == Arrangement::Fused;
        display(image, names, scene.shownImage());
        arrangement->setCurrentIndex(static_cast<int>(scene.appearance().arrangement));
        colours->setCurrentIndex(static_cast<int>(scene.image().colours(fused)));
        display(opacity, scene.shownImage() == 0 ? 1 : scene.image().opacity);
        opacity->setEnabled(scene.shownImage() > 0);
        form.rows->setRowVisible(several, names.size() > 1 || scene.image().map);
        form.rows->setRowVisible(opacity, names.size() > 1 && fused);
    });
}

/// For a study whose channels are too many to be images of the case.
void addChannelRow(Form& form, Workbench& bench) {
    auto* channel = new QSpinBox;
    channel->setAccessibleName(Form::tr("Channel"));
    channel->setToolTip(Form::tr("All channels share one set of labels ([ and ])"));
    channel->setKeyboardTracking(false);
    form.rows->addRow(Form::tr("Channel"), channel);
    QObject::connect(channel, &QSpinBox::valueChanged, &form, [&bench](int number) {
        if (bench.session()) bench.cases().showChannel(number - 1);
    });
    Scene& scene = bench.scene();
    QObject::connect(&scene, &Scene::imagesChanged, &form, [channel, &form, &scene] {
        const Study& study = scene.study();
        const QSignalBlocker blocker(channel);
        channel->setRange(1, study.channelCount());
        channel->setValue(study.time.channelOf(study.frame - 1) + 1);
        channel->setSuffix(Form::tr(" of %1").arg(study.channelCount()));
        const auto isChannel = [&](const CaseImage& image) {
            return image.source.path == study.path && image.source.series.value_or(1) == study.series;
        };
        form.rows->setRowVisible(
            channel,
            study.channelCount() > 1 && std::ranges::none_of(scene.document().work().images, isChannel));
    });
}

void addWindowRows(Form& form, Scene& scene, const QList<QAction*>& windows) {
    auto* preset = new QComboBox;
    preset->setAccessibleName(Form::tr("Window preset"));
    preset->setPlaceholderText(Form::tr("Choose…"));
    for (const QAction* action : windows) preset->addItem(action->iconText());
    auto* level = new NumberBox(Form::tr("Window level"));
    auto* width = new NumberBox(Form::tr("Window width"));
    level->setPrefix("L  ");
    width->setPrefix("W  ");
    form.rows->addRow(Form::tr("Window"), preset);
    form.rows->addRow(new HistogramView(scene));
    form.rows->addRow(sideBySide(level, width));

    QObject::connect(preset, &QComboBox::activated, &form, [windows, preset](int index) {
        windows[index]->trigger();
        preset->setCurrentIndex(index);
    });
    for (const NumberBox* box : {level, width}) {
        QObject::connect(box, &NumberBox::valueChanged, &form, [=, &scene] {
            if (!scene.empty() && width->value() <= 0) width->display(scene.image().window.width);
            scene.adjust(&ImageLook::window, {level->value(), width->value()});
        });
    }
    QObject::connect(&scene, &Scene::appearanceChanged, &form, [=, &scene] {
        if (scene.empty()) return;
        const IntensityWindow& window = scene.image().window;
        level->display(window.level);
        width->display(window.width);
        for (NumberBox* box : {level, width}) box->setSuffix(scene.image().unit == "SUV" ? " SUV" : "");
        const auto* found = std::ranges::find(kCtPresets, window, &WindowPreset::window);
        preset->setCurrentIndex(found == kCtPresets.end() ? -1
                                                          : preset->findText(QString::fromUtf8(found->name)));
    });
}

/// It is there only while a slab is on show.
void addSlabRow(Form& form, Scene& scene) {
    auto* thickness = new NumberBox(Form::tr("Slab thickness"));
    form.rows->addRow(Form::tr("Slab"), thickness);
    form.rows->setRowVisible(thickness, false);
    QObject::connect(thickness, &NumberBox::valueChanged, &form, [&scene](double amount) {
        if (!scene.empty())
            scene.adjust(&Appearance::slab,
                         {scene.appearance().slab.kind, amount * scene.unit().millimetres});
    });
    QObject::connect(&scene, &Scene::appearanceChanged, &form, [thickness, &form, &scene] {
        if (scene.empty()) return;
        const Slab& slab = scene.appearance().slab;
        const Corners corners = cornersOf(scene.geometry());
        const QSignalBlocker quietly(thickness);
        thickness->setRange(0, 2 * (corners.back() - corners.front()).length() / scene.unit().millimetres);
        thickness->setSuffix(' ' + QString::fromUtf8(scene.unit().symbol));
        thickness->display(slab.thickness / scene.unit().millimetres);
        form.rows->setRowVisible(thickness, slab.kind != Slab::Kind::Slice);
    });
}

}  // namespace

QWidget* makeDisplayForm(Workbench& bench, const QList<QAction*>& windows, QAction* addImage) {
    Scene& scene = bench.scene();
    auto* form = new Form;
    addImageRows(*form, scene, addImage);
    addChannelRow(*form, bench);
    addWindowRows(*form, scene, windows);
    addSlabRow(*form, scene);
    auto* fill = form->slider(Form::tr("Fill opacity"), Form::tr("The opacity of the labels' fill (A and D)"),
                              [&scene](double share) { scene.adjust(&Appearance::fillOpacity, share); });
    auto* outline = form->slider(
        Form::tr("Outline width"), Form::tr("The width of the labels' outlines"), [&scene](double share) {
            scene.adjust(&Appearance::outlineWidth, std::round(share * Preferences::kWidestOutline));
        });
    outline->setSingleStep(static_cast<int>(kSliderSteps / Preferences::kWidestOutline));
    outline->setPageStep(outline->singleStep());
    QHBoxLayout* both = sideBySide(fill, outline);
    both->insertWidget(1, new QLabel(Form::tr("Outline")));
    form->rows->addRow(Form::tr("Fill"), both);
    QObject::connect(&scene, &Scene::appearanceChanged, form, [=, &scene] {
        display(fill, scene.appearance().fillOpacity);
        display(outline, scene.appearance().outlineWidth / Preferences::kWidestOutline);
    });
    return form;
}

}  // namespace limn
