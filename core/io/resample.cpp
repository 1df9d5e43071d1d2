#include "core/io/resample.h"

#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkImageReslice.h>
#include <vtkImageStencilData.h>
#include <vtkMatrix4x4.h>
#include <vtkPointData.h>
#include <vtkTypeTraits.h>

#include <cstring>

#include "core/io/labels/placement.h"

namespace limn {
namespace {

/// As it is stored.
double leastOf(const Image& image) {
    return image.visit([&]<typename T>(std::span<const T> values) -> double {
        const double sense = image.rescale().slope < 0 ? -1 : 1;
        std::optional<double> least;
        for (const double value : values) {
            if (std::isfinite(value) && (!least || sense * value < sense * *least)) least = value;
        }
        return least.value_or(0);
    });
}

/// Shares the voxels, and counts in them.
vtkSmartPointer<vtkImageData> viewOf(const Image& image) {
    const int type =
        image.visit([]<typename T>(std::span<const T>) { return vtkTypeTraits<T>::VTKTypeID(); });
    const auto values = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
    values->SetVoidArray(const_cast<std::byte*>(image.bytes().data()), image.size().count(), 1);
    auto view = vtkSmartPointer<vtkImageData>::New();
    view->SetDimensions(static_cast<int>(image.size().x), static_cast<int>(image.size().y),
                        static_cast<int>(image.size().z));
    view->GetPointData()->SetScalars(values);
    return view;
}

vtkSmartPointer<vtkMatrix4x4> mapping(const Geometry& from, const Geometry& to) {
    auto matrix = vtkSmartPointer<vtkMatrix4x4>::New();
    const GridPoint start = to.toGrid(from.origin());
    for (int row = 0; row < 3; ++row) {
        matrix->SetElement(row, 3, start[row]);
        for (int axis = 0; axis < 3; ++axis)
            matrix->SetElement(row, axis, to.toGrid(to.origin() + from.steps()[axis])[row]);
    }
    return matrix;
}

std::int64_t voxelsIn(vtkImageStencilData& stencil, const Box& box) {
    std::int64_t count = 0;
    forEachRow(box, [&](const Index3& row) {
        for (int first = 0, last = 0, place = 0;
             stencil.GetNextExtent(first, last, 0, static_cast<int>(box.high.x) - 1, static_cast<int>(row.y),
                                   static_cast<int>(row.z), place);)
            count += last - first + 1;
    });
    return count;
}

}  // namespace

Resampled resampled(const Image& image, const Geometry& grid, const Progress& progress) {
    constexpr std::int64_t kSlicesAtOnce = 16;
    vtkNew<vtkImageReslice> reslice;
    reslice->SetInputData(viewOf(image));
    reslice->SetResliceAxes(mapping(grid, image.geometry()));
    reslice->SetOutputOrigin(0, 0, 0);
    reslice->SetOutputSpacing(1, 1, 1);
    reslice->SetInterpolationMode(isWholeMapping(image.geometry(), grid) ? VTK_RESLICE_NEAREST
                                                                         : VTK_RESLICE_LINEAR);
    reslice->SetBackgroundLevel(leastOf(image));
    reslice->GenerateStencilOutputOn();

    Resampled result{Image(grid, image.type(), image.rescale())};
    for (Box slab = grid.box(); slab.low.z < grid.size().z; slab.low.z += kSlicesAtOnce) {
        progress.report(static_cast<double>(slab.low.z) / static_cast<double>(grid.size().z));
        slab.high.z = std::min(slab.low.z + kSlicesAtOnce, grid.size().z);
        reslice->SetOutputExtent(0, static_cast<int>(slab.high.x) - 1, 0, static_cast<int>(slab.high.y) - 1,
                                 static_cast<int>(slab.low.z), static_cast<int>(slab.high.z) - 1);
        reslice->UpdateWholeExtent();
        const std::int64_t width = bytesOf(image.type());
        std::memcpy(&result.image.bytes()[grid.size().offsetOf(slab.low) * width],
                    reslice->GetOutput()->GetScalarPointer(), slab.count() * width);
        result.covered += voxelsIn(*reslice->GetStencilOutput(), slab);
    }
    return result;
}

}  // namespace limn
