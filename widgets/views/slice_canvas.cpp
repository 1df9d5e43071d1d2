#include "widgets/views/slice_canvas.h"

#include <QVTKOpenGLNativeWidget.h>
#include <vtkCellArray.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper2D.h>
#include <vtkProperty2D.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkTexture.h>
#include <vtkTexturedActor2D.h>
#include <vtkUnsignedCharArray.h>

#include <cstring>

#include "core/base/checked.h"
#include "widgets/common/theme.h"

namespace limn {
namespace {

constexpr std::int64_t kLargestTexture = 8192;

/// The part of a turned slice that is in view, in pixels as fine as the voxels. They are finer where that
/// shows the voxels' true edges, and coarser where the screen is.
SliceWindow turnedPart(const Viewport& viewport, double density) {
    constexpr double kCoarsestPixels = 3;
    const ViewPlane& plane = viewport.plane;
    double edge = std::ranges::min(plane.geometry().spacing());
    while (edge > kCoarsestPixels * viewport.millimetresPerPixel) edge /= 2;
    while (2 * edge <= viewport.millimetresPerPixel / density) edge *= 2;
    PlaneRect cut;
    for (const WorldPoint& corner : plane.section(cornersOf(plane.geometry()), viewport.slice))
        cut.include(plane.project(corner));
    const PlaneRect part = cut.intersected(viewport.part());
    if (part.empty()) return {};
    // On whole pixels, so that panning does not shimmer.
    return plane.pixelsOf({{edge * std::floor(part.low.x / edge), edge * std::floor(part.low.y / edge)},
                           {edge * std::ceil(part.high.x / edge), edge * std::ceil(part.high.y / edge)}},
                          viewport.slice, edge);
}

/// The voxels of the slice that are in view, thinned to about one for each pixel of the screen.
SliceWindow visiblePart(const Viewport& viewport, double density) {
    if (viewport.plane.isTurned()) return turnedPart(viewport, density);
    const Geometry& geometry = viewport.plane.geometry();
    SliceWindow part{.axis = viewport.plane.axis()};
    const double width = viewport.size.width(), height = viewport.size.height();
    for (const QPointF& corner :
         {QPointF(0, 0), QPointF(width, 0), QPointF(0, height), QPointF(width, height)}) {
        const GridPoint at = geometry.toGrid(viewport.toWorld(corner));
        Index3 voxel{std::llround(at.x), std::llround(at.y), std::llround(at.z)};
        voxel[part.axis] = viewport.slice;
        part.box = part.box.united(Box::ofVoxel(voxel));
    }
    Index3 margin{1, 1, 1};
    margin[part.axis] = 0;
    part.box = part.box.grown(margin).intersected(geometry.box());

    const Spacing spacing = geometry.spacing();
    const double voxelsPerPixel = viewport.millimetresPerPixel / density /
                                  std::max(spacing[part.columnAxis()], spacing[part.rowAxis()]);
    part.step = std::max({std::int64_t{1}, static_cast<std::int64_t>(voxelsPerPixel),
                          divideRoundingUp(std::max(part.columns(), part.rows()), kLargestTexture - 1)});
    for (const int axis : {part.columnAxis(), part.rowAxis()}) {
        part.box.low[axis] -= part.box.low[axis] % part.step;  // so that panning does not shimmer
    }
    return part;
}

/// From a picture's pixels to VTK's, which are the screen's own and count from the bottom.
class Placement {
public:
    Placement(const Viewport& viewport, const SliceWindow& part, double density) {
        const auto onScreen = [&](double column, double row) {
            const QPointF pixel = viewport.toPixel(part.gridPoint(column, row));
            return QPointF(pixel.x(), viewport.size.height() - pixel.y()) * density;
        };
        origin_ = onScreen(0, 0);
        column_ = onScreen(1, 0) - origin_;
        row_ = onScreen(0, 1) - origin_;
    }

    QPointF at(std::int64_t column, std::int64_t row) const {
        return origin_ + column_ * static_cast<double>(column) + row_ * static_cast<double>(row);
    }
    QPointF unitStep(bool downRows) const {
        const QPointF step = downRows ? row_ : column_;
        return step / std::hypot(step.x(), step.y());
    }

    bool operator==(const Placement&) const = default;

private:
    QPointF origin_, column_, row_;
};

/// A picture on a parallelogram.
class PictureActor {
public:
    PictureActor() {
        vtkNew<vtkCellArray> quad;
        quad->InsertNextCell({0, 1, 2, 3});
        corners_->SetNumberOfPoints(4);
        coordinates_->SetNumberOfComponents(2);
        coordinates_->SetNumberOfTuples(4);
        vtkNew<vtkPolyData> shape;
        shape->SetPoints(corners_);
        shape->SetPolys(quad);
        shape->GetPointData()->SetTCoords(coordinates_);
        vtkNew<vtkPolyDataMapper2D> mapper;
        mapper->SetInputData(shape);
        texture_->SetInputData(pixels_);
        texture_->SetColorModeToDirectScalars();
        texture_->SetWrap(vtkTexture::ClampToEdge);
        actor->SetMapper(mapper);
        actor->SetTexture(texture_);
        actor->VisibilityOff();
    }

    void setPicture(const std::vector<Rgba>& picture, const SliceWindow& part) {
        pixels_->SetDimensions(static_cast<int>(part.columns()), static_cast<int>(part.rows()), 1);
        pixels_->AllocateScalars(VTK_UNSIGNED_CHAR, 4);
        std::memcpy(pixels_->GetScalarPointer(), picture.data(), picture.size() * sizeof(Rgba));
        pixels_->Modified();
    }

    void place(const Placement& placement, const SliceWindow& part, bool interpolate) {
        for (int corner = 0; corner < 4; ++corner) {
            const int across = corner == 1 || corner == 2 ? 1 : 0, down = corner / 2;
            const QPointF at = placement.at(across * part.columns(), down * part.rows());
            corners_->SetPoint(corner, at.x(), at.y(), 0);
            // VTK uploads a picture of one column as one row.
            coordinates_->SetTuple2(corner, part.columns() == 1 ? down : across, down);
        }
        corners_->Modified();
        coordinates_->Modified();
        texture_->SetInterpolate(interpolate);
        actor->VisibilityOn();
    }

    vtkNew<vtkTexturedActor2D> actor;

private:
    vtkNew<vtkImageData> pixels_;
    vtkNew<vtkTexture> texture_;
    vtkNew<vtkPoints> corners_;
    vtkNew<vtkFloatArray> coordinates_;
};

/// Thin quadrilaterals just inside each label's edge, so that neighbours both show their colour.
class OutlineShape {
public:
    explicit OutlineShape(const Placement& placement) : placement_(placement) {
        tints_->SetNumberOfComponents(4);
    }

    template <typename ColourOf>
    void add(const std::vector<OutlineSegment>& outlines, double thickness, const ColourOf& colourOf) {
        for (const OutlineSegment& line : outlines) {
            const Rgba colour = colourOf(line.label);
            if (colour.alpha == 0 || thickness <= 0) continue;
            const QPointF from =
                line.alongRow ? placement_.at(line.from, line.at) : placement_.at(line.at, line.from);
            const QPointF to =
                line.alongRow ? placement_.at(line.to, line.at) : placement_.at(line.at, line.to);
            const QPointF inward = placement_.unitStep(line.alongRow) * (thickness * line.inward);
            const vtkIdType first = points_->GetNumberOfPoints();
            for (const QPointF& at : {from, to, to + inward, from + inward}) {
                points_->InsertNextPoint(at.x(), at.y(), 0);
                tints_->InsertNextTypedTuple(std::bit_cast<std::array<std::uint8_t, 4>>(colour).data());
            }
            quads_->InsertNextCell({first, first + 1, first + 2, first + 3});
        }
    }

    vtkSmartPointer<vtkPolyData> finished() const {
        auto shape = vtkSmartPointer<vtkPolyData>::New();
        shape->SetPoints(points_);
        shape->SetPolys(quads_);
        shape->GetPointData()->SetScalars(tints_);
        return shape;
    }

private:
    Placement placement_;
    vtkNew<vtkPoints> points_;
    vtkNew<vtkCellArray> quads_;
    vtkNew<vtkUnsignedCharArray> tints_;
};

/// The chosen label's outline on the slice that the user has come from.
std::vector<OutlineSegment> ghostOf(const Scene& scene, const Viewport& viewport, const SliceWindow& here) {
    const Geometry& grid = viewport.plane.geometry();
    SliceWindow part = here;
    if (part.lattice) {
        part.lattice->first =
            grid.toGrid(grid.toWorld(part.lattice->first) +
                        viewport.plane.slices().steps()[viewport.plane.axis()] * viewport.cameFrom);
    } else {
        part.box.low[part.axis] += viewport.cameFrom;
        part.box.high[part.axis] += viewport.cameFrom;
    }
    const Label id = scene.picked() != kNoLabel ? scene.picked() : scene.chosenLabel();
    std::vector<Label> samples =
        sampleSlice(scene.document().drawn()[scene.document().labelSet().describe(id).layer], part);
    std::ranges::replace_if(samples, [id](Label other) { return other != id; }, kNoLabel);
    return outlinesOf(samples, part);
}

OverlayLayers sampleLayers(const Scene& scene, const SliceWindow& part) {
    const Document& document = scene.document();
    OverlayLayers layers{.columns = part.columns()};
    if (scene.appearance().overlay) {
        const bool isOwn = !scene.secondSet() || !scene.secondSet()->first;
        for (const LabelVolume& labels : isOwn ? document.drawn() : *scene.secondSet()->first)
            layers.labels.push_back(sampleSlice(labels, part));
        for (int layer = 0; const LabelVolume& strokes : document.scribbles()) {
            if (!isOwn) break;
            (layer++ == scene.appearance().layer ? layers.scribbles : layers.otherScribbles.emplace_back()) =
                sampleSlice(strokes, part);
        }
        if (scene.preview()) layers.preview = sampleSlice(*scene.preview(), part);
        if (scene.secondSet()) layers.differences = sampleSlice(scene.secondSet()->differences, part);
        if (scene.highlight()) layers.highlight = sampleSlice(*scene.highlight(), part);
    }
    if (scene.appearance().uncertainty)
        layers.uncertainty = withoutRims(sampleSlice(document.uncertainty().volume(), part), part.columns());
    return layers;
}

}  // namespace

struct SliceCanvas::Parts {
    void layOver(const Scene& scene, const Viewport& viewport, const SliceWindow& part,
                 const Placement& placement, double density) {
        const OverlayLayers layers = sampleLayers(scene, part);
        const std::vector<Rgba> picture = overlayPicture(layers, part.columns() * part.rows(),
                                                         scene.palette(), scene.appearance().fillOpacity);
        overlay.actor->VisibilityOff();
        if (std::ranges::any_of(picture, &Rgba::alpha)) {
            overlay.setPicture(picture, part);
            overlay.place(placement, part, false);
        }
        const Appearance& appearance = scene.appearance();
        const Palette& palette = scene.palette();
        const Rgba white = palette[kBackgroundStroke];
        const double thick = std::round(appearance.outlineWidth * density), thin = std::round(density);
        OutlineShape lines(placement);
        if (scene.secondSet() && appearance.overlay) {
            for (const LabelVolume& labels : scene.secondSet()->labels)
                lines.add(outlinesOf(sampleSlice(labels, part), part), thin, [&](Label) { return white; });
        }
        const std::set<Label> picked(scene.selection().begin(), scene.selection().end());
        for (const std::vector<Label>& labels : layers.labels) {
            // Thick ones would cover the thin rims in which two sets differ.
            lines.add(outlinesOf(labels, part), scene.secondSet() ? thin : thick, [&](Label id) {
                return picked.contains(id) && palette[id].alpha > 0 ? white : palette[id];
            });
        }
        lines.add(outlinesOf(layers.differences, part), thin,
                  [](Label kind) { return kDifferenceColours.at(kind - 1); });
        if (appearance.ghost && appearance.overlay) {
            // On a dark line, so that it shows on bone too.
            const auto ghost = ghostOf(scene, viewport, part);
            lines.add(ghost, 3 * thin,
                      [&](Label id) { return palette[id].alpha > 0 ? Rgba{40, 40, 40, 255} : Rgba{}; });
            lines.add(ghost, thin, [&](Label id) {
                return palette[id].alpha > 0 ? over({255, 255, 255, 170}, palette[id]) : Rgba{};
            });
        }
        const auto shape = lines.finished();
        outlineMapper->SetInputData(shape);
        outlines->SetVisibility(shape->GetNumberOfPoints() > 0);
    }

    QVTKOpenGLNativeWidget* widget = nullptr;
    StackLoader loader;
    PictureActor image, overlay;
    vtkNew<vtkPolyDataMapper2D> outlineMapper;
    vtkNew<vtkActor2D> outlines;
    std::optional<SliceWindow> sampled;
    std::vector<ImageLook> sampledImages;
    bool squares = false;
    /// What the overlay and the outlines were last made for, apart from the voxels.
    std::optional<std::tuple<SliceWindow, Placement, Appearance, int>> overlaid;
};

SliceCanvas::SliceCanvas(QWidget* parent) : parts_(std::make_unique<Parts>()) {
    parts_->widget = new QVTKOpenGLNativeWidget(parent);
    parts_->widget->setAttribute(Qt::WA_TransparentForMouseEvents);
    parts_->widget->setFocusPolicy(Qt::NoFocus);
    parts_->outlines->SetMapper(parts_->outlineMapper);
    parts_->outlines->VisibilityOff();

    vtkNew<vtkRenderer> renderer;
    renderer->SetBackground(colours::kViewport.redF(), colours::kViewport.greenF(),
                            colours::kViewport.blueF());
    renderer->AddViewProp(parts_->image.actor);
    renderer->AddViewProp(parts_->overlay.actor);
    renderer->AddViewProp(parts_->outlines);
    parts_->widget->renderWindow()->SetMultiSamples(0);
    parts_->widget->renderWindow()->AddRenderer(renderer);
}

SliceCanvas::~SliceCanvas() = default;

QWidget& SliceCanvas::widget() const {
    return *parts_->widget;
}

const StackLoader& SliceCanvas::loader() const {
    return parts_->loader;
}

void SliceCanvas::forgetImage() {
    parts_->loader.clear();
    parts_->sampled.reset();
    parts_->sampledImages.clear();
    forgetOverlay();
}

void SliceCanvas::forgetOverlay() {
    parts_->overlaid.reset();
}

void SliceCanvas::draw(const Scene& scene, const Viewport& viewport, std::span<const ImageLook> images) {
    const double density = parts_->widget->devicePixelRatioF();
    SliceWindow part = visiblePart(viewport, density);
    part.slab = viewport.plane.samplesOf(scene.appearance().slab);
    part.smooth = scene.appearance().interpolate;
    if (part.box.empty()) {
        parts_->image.actor->VisibilityOff();
        parts_->overlay.actor->VisibilityOff();
        parts_->outlines->VisibilityOff();
        forgetOverlay();
    } else {
        const Appearance& appearance = scene.appearance();
        const Placement placement(viewport, part, density);
        // The first image shares the squares with the shown one, or else with the second.
        std::vector<ImageLook> looks(images.begin(), images.end());
        const bool squares = appearance.arrangement == Arrangement::Checkerboard && scene.images().size() > 1;
        if (squares) looks = {scene.images()[0], scene.images()[std::max(scene.shownImage(), 1)]};
        parts_->loader.supply(looks, part, viewport.millimetresPerPixel / density);
        if (parts_->sampled != part || parts_->sampledImages != looks || parts_->squares != squares) {
            parts_->image.setPicture(
                squares ? checkerboardOf(looks[0], looks[1], part) : pictureOf(looks, part), part);
            parts_->squares = squares;
            parts_->sampled = part;
            parts_->sampledImages = std::move(looks);
        }
        parts_->image.place(placement, part, appearance.interpolate);

        if (std::tuple wanted(part, placement, appearance, viewport.cameFrom); parts_->overlaid != wanted) {
            parts_->layOver(scene, viewport, part, placement, density);
            parts_->overlaid = std::move(wanted);
        }
    }
    if (parts_->widget->isValid()) parts_->widget->renderWindow()->Render();
}

}  // namespace limn
