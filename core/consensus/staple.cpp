#include "core/consensus/staple.h"

#include <itkImage.h>
#include <itkSTAPLEImageFilter.h>

#include "core/base/progress.h"

namespace limn {

std::vector<float> stapleOf(std::span<const std::vector<std::uint8_t>> masks, const Size3& size,
                            const std::stop_token& stop) {
    // By default it goes on until its estimates stand still in the seventh digit, long after the labels do.
    constexpr unsigned kMostRounds = 60;
    using MaskImage = itk::Image<std::uint8_t, 3>;
    const auto filter = itk::STAPLEImageFilter<MaskImage, itk::Image<double, 3>>::New();
    for (unsigned number = 0; const std::vector<std::uint8_t>& mask : masks) {
        const auto image = MaskImage::New();
        const auto length = [&](int axis) { return static_cast<itk::SizeValueType>(size[axis]); };
        image->SetRegions(MaskImage::SizeType{{length(0), length(1), length(2)}});
        image->GetPixelContainer()->SetImportPointer(const_cast<std::uint8_t*>(mask.data()), mask.size());
        filter->SetInput(number++, image);
    }
    filter->SetForegroundValue(1);
    filter->SetMaximumIterations(kMostRounds);
    filter->AddObserver(itk::IterationEvent(), [&](const itk::EventObject&) {
        filter->SetAbortGenerateData(stop.stop_requested());
    });
    try {
        filter->Update();
    } catch (const itk::MemoryAllocationError&) {
        throw std::bad_alloc();
    }
    throwIfStopped(stop);
    const double* first = filter->GetOutput()->GetBufferPointer();
    return {first, first + size.count()};
}

}  // namespace limn
