#include "widgets/crops/crop_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QPushButton>
#include <QRandomGenerator>
#include <QWheelEvent>

#include "core/kernels/crop_map.h"
#include "widgets/common/text.h"
#include "widgets/crops/ratio_table.h"

namespace limn {
namespace {

constexpr int kMaxCount = 10'000, kMaxShuffledSeed = 999'999, kLeastBoxWidth = 48;
constexpr double kMaxIntensity = 1e9;
constexpr std::array kAxes{u'x', u'y', u'z'};

/// Shows no trailing zeros, and leaves the wheel to the scroll area until it has the focus.
class NumberBox : public QDoubleSpinBox {
public:
    QString textFromValue(double value) const override {
        QLocale plain = locale();
        plain.setNumberOptions(QLocale::OmitGroupSeparator);
        return plain.toString(value, 'f', QLocale::FloatingPointShortest);
    }
    QSize minimumSizeHint() const override {
        return {kLeastBoxWidth, QDoubleSpinBox::minimumSizeHint().height()};
    }
    QSize sizeHint() const override { return minimumSizeHint(); }

protected:
    void wheelEvent(QWheelEvent* event) override {
        hasFocus() ? QDoubleSpinBox::wheelEvent(event) : event->ignore();
    }
};

QLayout* inRow(std::initializer_list<QWidget*> widgets) {
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    for (QWidget* widget : widgets) row->addWidget(widget, 1);
    return row;
}

}  // namespace

CropForm::CropForm(QWidget* parent) : QWidget(parent), form_(new QFormLayout(this)) {
    form_->setContentsMargins(0, 0, 6, 0);
    form_->setVerticalSpacing(4);
    addSampling();
    addAugmentation();
    showRatios();
}

QDoubleSpinBox* CropForm::number(const QString& name, double least, double greatest, int decimals,
                                 double value) {
    auto* box = new NumberBox;
    box->setAccessibleName(name);
    box->setToolTip(asPlain(name));
    box->setDecimals(decimals);
    box->setRange(least, greatest);
    box->setValue(value);
    box->setKeyboardTracking(false);
    box->setFocusPolicy(Qt::StrongFocus);
    connect(box, &QDoubleSpinBox::valueChanged, this, &CropForm::changed);
    return box;
}

QCheckBox* CropForm::tick(const QString& text, const QString& name) {
    auto* box = new QCheckBox(text);
    box->setAccessibleName(name);
    box->setToolTip(name);
    connect(box, &QCheckBox::toggled, this, &CropForm::changed);
    return box;
}

void CropForm::addSampling() {
    const CropSettings defaults;
    for (int axis = 0; axis < 3; ++axis) {
        size_[axis] = number(tr("Voxels along %1").arg(kAxes[axis]), 1, CropMap::kMaxEdge, 0,
                             static_cast<double>(defaults.size[axis]));
    }
    form_->addRow(tr("Size"), inRow({size_[0], size_[1], size_[2]}));
    count_ = number(tr("Number of crops"), 1, kMaxCount, 0, static_cast<double>(defaults.count));
    form_->addRow(tr("Count"), count_);

    seed_ = number(tr("Seed"), 0, std::numeric_limits<std::uint32_t>::max(), 0, 0);
    auto* shuffle = new QPushButton(tr("Shuffle"));
    shuffle->setAccessibleName(shuffle->text());
    shuffle->setToolTip(tr("Draw other crops, with a new seed"));
    connect(shuffle, &QPushButton::clicked, this, [this] {
        const int stride = QRandomGenerator::global()->bounded(1, kMaxShuffledSeed);
        seed_->setValue(std::fmod(seed_->value() + stride, kMaxShuffledSeed));
    });
    form_->addRow(tr("Seed"), inRow({seed_, shuffle}));

    centres_ = new QComboBox;
    centres_->setAccessibleName(tr("How centres are drawn"));
    centres_->addItems({tr("Positive : negative"), tr("By label")});
    connect(centres_, &QComboBox::currentIndexChanged, this, [this] {
        showRatios();
        Q_EMIT changed();
    });
    form_->addRow(tr("Ratio"), centres_);
    positive_ = number(tr("Ratio of crops centred on a label"), 0, RatioTable::kMaxRatio,
                       RatioTable::kDecimals, defaults.positive);
    negative_ = number(tr("Ratio of crops centred elsewhere"), 0, RatioTable::kMaxRatio,
                       RatioTable::kDecimals, defaults.negative);
    positive_->setPrefix(tr("pos "));
    negative_->setPrefix(tr("neg "));
    positiveToNegative_ = inRow({positive_, negative_});
    form_->addRow(QString(), positiveToNegative_);
    labelRatios_ = new RatioTable;
    connect(labelRatios_, &RatioTable::changed, this, &CropForm::changed);
    form_->addRow(labelRatios_);

    useThreshold_ = tick(tr("Above"), tr("Centre negative crops only above an intensity"));
    threshold_ = number(tr("Intensity threshold"), -kMaxIntensity, kMaxIntensity, 4, 0);
    threshold_->setEnabled(false);
    connect(useThreshold_, &QCheckBox::toggled, threshold_, &QWidget::setEnabled);
    form_->addRow(useThreshold_, threshold_);
}

void CropForm::addAugmentation() {
    rotation_ = number(tr("Greatest rotation about each axis"), 0, CropSettings::kMaxRotation, 1, 0);
    zoom_ = number(tr("Greatest zoom"), 0, 100 * CropSettings::kMaxZoom, 0, 0);
    for (QDoubleSpinBox* box : {rotation_, zoom_}) box->setPrefix(QStringLiteral("± "));
    rotation_->setSuffix(QStringLiteral("°"));
    zoom_->setSuffix(QStringLiteral("%"));
    form_->addRow(tr("Turn, zoom"), inRow({rotation_, zoom_}));

    useSpacing_ = tick(tr("Spacing"), tr("Resample to a target spacing"));
    for (int axis = 0; axis < 3; ++axis) {
        flips_[axis] = tick(QChar(kAxes[axis]), tr("Flip half of the crops along %1").arg(kAxes[axis]));
        spacing_[axis] = number(tr("Millimetres along %1").arg(kAxes[axis]), 1e-9, 1000, 9, 1);
        spacing_[axis]->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
        spacing_[axis]->setEnabled(false);
        connect(useSpacing_, &QCheckBox::toggled, spacing_[axis], &QWidget::setEnabled);
    }
    form_->addRow(tr("Flip"), inRow({flips_[0], flips_[1], flips_[2]}));
    form_->addRow(useSpacing_, inRow({spacing_[0], spacing_[1], spacing_[2]}));
    padValue_ = number(tr("Intensity of padding"), -kMaxIntensity, kMaxIntensity, 4, 0);
    form_->addRow(tr("Pad with"), padValue_);
}

void CropForm::showRatios() {
    const bool byLabel = centres_->currentIndex() == 1;
    form_->setRowVisible(positiveToNegative_, !byLabel);
    form_->setRowVisible(labelRatios_, byLabel);
}

CropSettings CropForm::settings() const {
    CropSettings settings{.count = std::llround(count_->value()),
                          .positive = positive_->value(),
                          .negative = negative_->value(),
                          .seed = static_cast<std::uint64_t>(seed_->value()),
                          .rotation = rotation_->value(),
                          .zoom = zoom_->value() / 100,
                          .padValue = padValue_->value()};
    for (int axis = 0; axis < 3; ++axis) {
        settings.size[axis] = std::llround(size_[axis]->value());
        settings.flips[axis] = flips_[axis]->isChecked();
    }
    if (centres_->currentIndex() == 1) settings.labelRatios = labelRatios_->ratios();
    if (useThreshold_->isChecked()) settings.threshold = threshold_->value();
    if (useSpacing_->isChecked())
        settings.spacing = {spacing_[0]->value(), spacing_[1]->value(), spacing_[2]->value()};
    return settings;
}

void CropForm::setLabelSet(const LabelSet& names) {
    labelRatios_->setLabelSet(names);
}

void CropForm::suggestSpacing(const Spacing& spacing) {
    if (useSpacing_->isChecked()) return;
    for (int axis = 0; axis < 3; ++axis)
        spacing_[axis]->setValue(QString::number(spacing[axis], 'g', 3).toDouble());
}

}  // namespace limn
