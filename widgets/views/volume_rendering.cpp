#include "widgets/views/volume_rendering.h"

#include <vtkColorTransferFunction.h>
#include <vtkGPUVolumeRayCastMapper.h>
#include <vtkImageData.h>
#include <vtkPiecewiseFunction.h>
#include <vtkVolume.h>
#include <vtkVolumeProperty.h>

#include "core/base/checked.h"

namespace limn {
namespace {

constexpr std::int64_t kEdge = 160;

vtkSmartPointer<vtkImageData> thinnedGreys(const Image& image, const IntensityWindow& window) {
    const Size3& size = image.size();
    Size3 step, count;
    for (int axis = 0; axis < 3; ++axis) {
        step[axis] = divideRoundingUp(size[axis], kEdge);
        count[axis] = std::max<std::int64_t>(2, divideRoundingUp(size[axis], step[axis]));
    }
    auto greys = vtkSmartPointer<vtkImageData>::New();
    greys->SetDimensions(static_cast<int>(count.x), static_cast<int>(count.y), static_cast<int>(count.z));
    greys->SetSpacing(static_cast<double>(step.x), static_cast<double>(step.y), static_cast<double>(step.z));
    greys->AllocateScalars(VTK_UNSIGNED_CHAR, 1);
    auto* out = static_cast<std::uint8_t*>(greys->GetScalarPointer());
    forEachVoxel(Box::of(count), [&](Index3 at) {
        for (int axis = 0; axis < 3; ++axis) at[axis] = std::min(at[axis] * step[axis], size[axis] - 1);
        *out++ = window.grey(image.valueAt(at));
    });
    return greys;
}

}  // namespace

vtkSmartPointer<vtkVolume> makeVolumeRendering(const Image& image, const IntensityWindow& window,
                                               double diagonal) {
    vtkNew<vtkGPUVolumeRayCastMapper> mapper;
    mapper->SetInputData(thinnedGreys(image, window));
    // Left to itself, VTK steps each ray by the thinnest side of a voxel, which never ends if voxels are
    // flat.
    mapper->AutoAdjustSampleDistancesOff();
    mapper->SetSampleDistance(static_cast<float>(diagonal / (2 * kEdge)));
    vtkNew<vtkColorTransferFunction> colour;
    colour->AddRGBPoint(130, 0.55, 0.3, 0.22);
    colour->AddRGBPoint(255, 1, 0.96, 0.9);
    vtkNew<vtkPiecewiseFunction> opacity;
    opacity->AddPoint(130, 0);
    opacity->AddPoint(215, 0.008);
    opacity->AddPoint(255, 0.35);

    auto volume = vtkSmartPointer<vtkVolume>::New();
    volume->SetMapper(mapper);
    volume->GetProperty()->SetColor(colour);
    volume->GetProperty()->SetScalarOpacity(opacity);
    volume->GetProperty()->SetInterpolationTypeToLinear();
    volume->GetProperty()->ShadeOn();
    volume->GetProperty()->SetAmbient(0.3);
    volume->PickableOff();
    return volume;
}

}  // namespace limn
