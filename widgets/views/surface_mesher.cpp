#include "widgets/views/surface_mesher.h"

#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkPolyData.h>
#include <vtkReverseSense.h>
#include <vtkTriangleMeshPointNormals.h>
#include <vtkWindowedSincPolyDataFilter.h>

#include "core/base/checked.h"
#include "core/base/progress.h"

namespace limn {
namespace {

/// Triangles grow with the square of the cells' edge count, and this keeps all labels' sum of those bounded.
std::int64_t cellBudget(std::size_t labels) {
    const double edge = std::clamp(128 / std::sqrt(static_cast<double>(labels)), 24.0, 80.0);
    return static_cast<std::int64_t>(edge * edge * edge);
}

/// Voxels to a cell, raised along the finest axis until the box has few enough cells.
Size3 cellSize(const Size3& box, const Spacing& spacing, std::int64_t budget) {
    Size3 cell{1, 1, 1};
    const auto cellsAlong = [&](int axis) { return divideRoundingUp(box[axis], cell[axis]); };
    while (cellsAlong(0) * cellsAlong(1) * cellsAlong(2) > budget) {
        ++cell[std::ranges::min({0, 1, 2}, {}, [&](int axis) {
            return std::pair(cellsAlong(axis) == 1, static_cast<double>(cell[axis] + 1) * spacing[axis]);
        })];
    }
    return cell;
}

/// The share of each cell that the label fills, with a margin of empty cells.
vtkSmartPointer<vtkImageData> occupancy(const LabelVolume& labels, Label label, const Box& box,
                                        const Size3& cell, const std::stop_token& stop) {
    auto image = vtkSmartPointer<vtkImageData>::New();
    Size3 cells;
    Spacing origin, step;
    for (int axis = 0; axis < 3; ++axis) {
        cells[axis] = divideRoundingUp(box.size()[axis], cell[axis]) + 2;
        step[axis] = static_cast<double>(cell[axis]);
        origin[axis] = static_cast<double>(box.low[axis]) - (step[axis] + 1) / 2;
    }
    image->SetDimensions(static_cast<int>(cells.x), static_cast<int>(cells.y), static_cast<int>(cells.z));
    image->SetOrigin(origin.data());
    image->SetSpacing(step.data());
    image->AllocateScalars(VTK_FLOAT, 1);
    const std::span shares(static_cast<float*>(image->GetScalarPointer()), cells.count());
    std::ranges::fill(shares, 0.0F);

    std::vector<std::int64_t> cellOfColumn(box.size().x);
    for (std::int64_t x = 0; x < box.size().x; ++x) cellOfColumn[x] = x / cell.x + 1;
    const float share = 1 / static_cast<float>(cell.count());
    for (const std::int64_t number : labels.bricksTouching(box)) {
        throwIfStopped(stop);
        const LabelVolume::BrickPtr& brick = labels.brick(number);
        if (!brick || !brick->census.contains(label)) continue;
        const Box part = brick->census.at(label).box;
        const Index3 corner = labels.brickBox(number).low;
        forEachRow(part, [&](const Index3& first) {
            const Index3 at = first - box.low;
            const Label* row = &brick->voxels[LabelVolume::kBrickSize.offsetOf(first - corner)];
            float* out = &shares[cells.offsetOf({0, at.y / cell.y + 1, at.z / cell.z + 1})];
            for (std::int64_t x = 0; x < part.high.x - part.low.x; ++x) {
                if (row[x] == label) out[cellOfColumn[at.x + x]] += share;
            }
        });
    }
    return image;
}

vtkSmartPointer<vtkPolyData> surfaceOf(vtkImageData* shares, bool mirrored) {
    constexpr double kFilled = 0.4;  // below a half, so that thin parts survive large cells
    vtkNew<vtkFlyingEdges3D> contour;
    contour->SetInputData(shares);
    contour->SetValue(0, kFilled * shares->GetScalarRange()[1]);
    contour->ComputeNormalsOff();
    contour->ComputeScalarsOff();
    vtkNew<vtkWindowedSincPolyDataFilter> smooth;
    smooth->SetInputConnection(contour->GetOutputPort());
    smooth->SetNumberOfIterations(25);
    smooth->SetPassBand(0.01);
    smooth->NormalizeCoordinatesOn();
    vtkNew<vtkTriangleMeshPointNormals> normals;
    normals->SetInputConnection(smooth->GetOutputPort());
    vtkNew<vtkReverseSense> facing;  // a mirrored grid would turn the triangles inside out
    facing->SetInputConnection(normals->GetOutputPort());
    facing->SetReverseCells(mirrored);
    facing->Update();
    auto surface = vtkSmartPointer<vtkPolyData>::New();
    surface->ShallowCopy(facing->GetOutput());
    return surface;
}

}  // namespace

SurfaceMesher::SurfaceMesher(const Geometry& geometry, Listener listener)
    : spacing_(geometry.spacing()),
      mirrored_(geometry.steps()[0].cross(geometry.steps()[1]).dot(geometry.steps()[2]) < 0),
      listener_(std::move(listener)),
      seen_(geometry.size()) {}

void SurfaceMesher::follow(const LabelLayers& labels) {
    worker_.submit(Worker::Lane::Preview, [this, labels](const std::stop_token& stop) {
        try {
            mesh(labels, stop);
        } catch (const std::bad_alloc&) {
            return;  // the outdated labels are tried again with the next change
        }
    });
}

void SurfaceMesher::mesh(const LabelLayers& labels, const std::stop_token& stop) {
    for (int layer = 0; layer < std::max(labels.count(), seen_.count()); ++layer) {
        for (const std::int64_t number : labels[layer].bricksDifferingFrom(seen_[layer])) {
            for (const LabelVolume::BrickPtr& brick :
                 {labels[layer].brick(number), seen_[layer].brick(number)}) {
                if (!brick) continue;
                for (const auto& [label, extent] : brick->census) outdated_.insert(label);
            }
        }
    }
    seen_ = labels;

    const Census census = labels.census();
    const std::map<Label, int> layers = labels.layerOfEach();
    while (!outdated_.empty()) {
        const Label label = *outdated_.begin();
        vtkSmartPointer<vtkPolyData> surface;
        if (const auto found = census.find(label); found != census.end()) {
            const Box& box = found->second.box;
            const Size3 cell = cellSize(box.size(), spacing_, cellBudget(census.size()));
            surface = surfaceOf(occupancy(labels[layers.at(label)], label, box, cell, stop), mirrored_);
        }
        outdated_.erase(label);
        QMetaObject::invokeMethod(this, [this, label, surface] { listener_(label, surface); });
    }
}

}  // namespace limn
