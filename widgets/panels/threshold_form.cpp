#include <QLabel>
#include <QPushButton>

#include "core/edit/threshold.h"
#include "widgets/panels/form_parts.h"
#include "widgets/panels/option_forms.h"

namespace limn {
namespace {

using Method = ThresholdRule::Method;

class ThresholdForm : public Form {
public:
    ThresholdForm(Workbench& bench, Toolbox& toolbox) : bench_(bench), toolbox_(toolbox) {
        layOut();
        connect(low_, &NumberBox::valueChanged, this,
                [this](double value) { setRange({value, std::max(value, high_->value())}); });
        connect(high_, &NumberBox::valueChanged, this,
                [this](double value) { setRange({std::min(value, low_->value()), value}); });
        connect(share_, &QSpinBox::valueChanged, this, [this](int percent) {
            rule_.share = percent / 100.0;
            preview();
        });
        connect(clearBox_, &QPushButton::clicked, this, [this] { toolbox_.choose(&ToolOptions::box, {}); });
        connect(apply_, &QPushButton::clicked, this, [this] { apply(); });
        connect(&toolbox, &Toolbox::changed, this, [this] { preview(); });
        connect(&bench, &Workbench::documentChanged, this, [this](const Change& change) {
            if (rule_.inside != kNoLabel && !change.shown.empty()) preview();
        });
        connect(&bench, &Workbench::sessionChanged, this, [this] { stop(); });
        connect(&bench.scene(), &Scene::appearanceChanged, this, [this] {
            if (image_ && !bench_.scene().empty() && image_ != bench_.scene().image().voxels) preview();
        });
    }

private:
    void layOut() {
        method_ = comboBox(tr("Threshold method"), tr("How the range is found, in the image on show"),
                           [this](int number) {
                               rule_.method = static_cast<Method>(number);
                               preview();
                           });
        method_->addItems({tr("A range"), tr("Otsu's method"), tr("A share of the peak")});
        inside_ = comboBox(tr("Threshold inside"), tr("Look only inside this label"), [this](int number) {
            rule_.inside = number == 0 ? kNoLabel : bench_.document().labelSet().begin()[number - 1].id;
            preview();
        });
        share_->setAccessibleName(tr("Share of the peak"));
        share_->setRange(1, 100);
        share_->setSuffix(" %");
        share_->setValue(qRound(100 * rule_.share));
        outcome_->setProperty("quiet", true);
        outcome_->setTextFormat(Qt::PlainText);
        outcome_->setWordWrap(true);
        apply_->setProperty("primary", true);
        rows->addRow(tr("By"), method_);
        rows->addRow(tr("Share"), share_);
        rows->addRow(tr("Inside"), inside_);
        rows->addRow(sideBySide(low_, high_));
        rows->addRow(outcome_);
        rows->addRow(sideBySide(clearBox_, apply_));
    }

    void setRange(const IntensityRange& range) {
        rule_.method = Method::Range;
        rule_.range = range;
        preview();
    }

    void stop() {
        job_.cancel();
        if (!std::exchange(image_, nullptr)) return;
        bench_.scene().setPreview({});
        bench_.scene().outline({});
    }

    /// Works on the labels as they are now.
    auto computation() const {
        const Document& document = bench_.document();
        return [image = image_, labels = document.shown(), names = document.labelSet(), rule = rule_](
                   const Progress& progress) { return thresholded(*image, labels, names, rule, progress); };
    }

    void preview() {
        if (!bench_.session() || toolbox_.options().tool != Tool::Threshold) return stop();
        Scene& scene = bench_.scene();
        const LabelSet& labels = bench_.document().labelSet();
        image_ = scene.image().voxels;
        rule_.box = toolbox_.options().box;
        if (!labels.contains(rule_.inside)) rule_.inside = kNoLabel;
        scene.outline(rule_.box ? std::optional(scene.geometry().cropped(*rule_.box)) : std::nullopt);

        QStringList places{rule_.box ? tr("The box") : tr("The whole image")};
        int chosen = 0;
        for (const LabelInfo& label : labels) {
            if (label.id == rule_.inside) chosen = static_cast<int>(places.size());
            places << QString::fromStdString(label.name);
        }
        display(inside_, places, chosen);
        method_->setCurrentIndex(static_cast<int>(rule_.method));
        rows->setRowVisible(share_, rule_.method == Method::ShareOfPeak);
        clearBox_->setEnabled(rule_.box.has_value());
        job_ =
            background_.start({}, computation(), [this](const Thresholded& result) { showOutcome(result); });
    }

    void showOutcome(const Thresholded& result) {
        const Study& study = bench_.session()->study();
        rule_.range = result.range.value_or(rule_.range);
        low_->display(rule_.range.low);
        high_->display(rule_.range.high);
        bench_.scene().setPreview(result.mask);
        const QString volume = QString::fromStdString(
                          formatVolume(result.mask.census()[1].voxels, study.geometry(), study.spacingKnown)),
                      name = QString::fromStdString(
                          bench_.document().labelSet().describe(toolbox_.options().label).name);
        const bool trims = rule_.inside == toolbox_.options().label;
        outcome_->setText(result.mask.allZero()
                              ? tr("No voxel lies in this range.")
                              : (trims ? tr("%2 keeps %1.") : tr("%1 for %2.")).arg(volume, name));
        apply_->setEnabled(!result.mask.allZero());
    }

    void apply() {
        bench_.whenSettled([this](const SettledWork& settled) {
            if (!image_) return;
            applying_ = bench_.tasks().start(
                tr("Thresholding"), computation(),
                bench_.forSession(
                    [this, rule = rule_, edit = settled.edit](Session& session, const Thresholded& result) {
                        if (session.document().lastEdit() != edit)
                            throw Error("The threshold was not applied, as you edited the labels meanwhile",
                                        "Apply it again");
                        if (toolbox_.options().label == kNoLabel) toolbox_.addLabel();
                        applyThreshold(session.document(), rule, result.mask, toolbox_.options().label);
                        toolbox_.choose(&ToolOptions::tool, Tool::Scribble);
                    }));
        });
    }

    Workbench& bench_;
    Toolbox& toolbox_;
    ThresholdRule rule_;
    /// Null unless the tool is in use.
    std::shared_ptr<const Image> image_;
    QComboBox *method_ = nullptr, *inside_ = nullptr;
    NumberBox *low_ = new NumberBox(tr("Lowest value to keep")),
              *high_ = new NumberBox(tr("Highest value to keep"));
    QSpinBox* share_ = new QSpinBox;
    QLabel* outcome_ = new QLabel;
    QPushButton *clearBox_ = new QPushButton(tr("Clear the Box")), *apply_ = new QPushButton(tr("Apply"));
    TaskRunner background_;
    Job job_, applying_;
};

}  // namespace

QWidget* makeThresholdForm(Workbench& bench, Toolbox& toolbox) {
    return new ThresholdForm(bench, toolbox);
}

}  // namespace limn
