#include "core/registration/itk_fitting.h"

#include <itkAffineTransform.h>
#include <itkBSplineTransform.h>
#include <itkEuler3DTransform.h>
#include <itkLBFGSBOptimizer.h>
#include <itkLinearInterpolateImageFunction.h>
#include <itkMattesMutualInformationImageToImageMetric.h>
#include <itkRegularStepGradientDescentOptimizer.h>

#include "core/base/parallel.h"
#include "core/registration/itk_grid.h"

namespace limn {
namespace {

using ItkImage = itk::Image<float, 3>;
using ItkTransform = itk::Transform<double, 3, 3>;
using Spline = itk::BSplineTransform<double, 3, 3>;

/// ITK gets a space in which the fixed image lies round 0 with a radius of about 1. Turns, scales and shifts
/// then weigh alike, in a whole body as under a microscope.
Affine unitSpaceOf(const Geometry& grid) {
    const WorldPoint middle = grid.centre();
    const double scale = 2 / (grid.toWorld({-0.5, -0.5, -0.5}) - middle).length();
    return {{{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}}}, (WorldPoint{} - middle) * scale};
}

ItkImage::Pointer itkImageOf(const Image& level, const Affine& place) {
    ItkImage::Pointer image = itkImageOn<float>(place(level.geometry()));
    level.read(level.geometry().box(), std::span(image->GetBufferPointer(), level.size().count()));
    return image;
}

/// The negated mutual information, plus what a spline's roughness costs.
class Cost : public itk::SingleValuedCostFunction {
public:
    static itk::SmartPointer<Cost> of(const Fitting& fitting, const Affine& space, const Affine& start,
                                      ItkTransform& transform, const std::stop_token& stop) {
        constexpr int kBins = 32, kMostThreads = 8, kSeed = 1;
        itk::SmartPointer<Cost> cost = new Cost;
        cost->UnRegister();
        cost->stop_ = stop;
        cost->spline_ = dynamic_cast<const Spline*>(&transform);
        Metric& metric = *cost->metric_;
        const ItkImage::Pointer fixed = itkImageOf(fitting.fixed, space);
        metric.SetFixedImage(fixed);
        metric.SetFixedImageRegion(fixed->GetBufferedRegion());
        metric.SetMovingImage(itkImageOf(fitting.moving, space.after(start.inverse())));
        metric.SetTransform(&transform);
        metric.SetInterpolator(itk::LinearInterpolateImageFunction<ItkImage, double>::New());
        metric.SetNumberOfHistogramBins(kBins);
        metric.SetNumberOfWorkUnits(std::min(threadCount(), kMostThreads));
        metric.SetNumberOfSpatialSamples(fitting.samples);
        metric.SetUseAllPixels(fitting.samples >= fitting.fixed.size().count());
        metric.SetUseExplicitPDFDerivatives(cost->spline_ == nullptr);
        metric.ComputeGradientOff();
        metric.ReinitializeSeed(kSeed);
        metric.Initialize();
        return cost;
    }

    unsigned GetNumberOfParameters() const override { return metric_->GetNumberOfParameters(); }
    MeasureType GetValue(const ParametersType& parameters) const override {
        MeasureType value = 0;
        DerivativeType unused;
        GetValueAndDerivative(parameters, value, unused);
        return value;
    }
    void GetDerivative(const ParametersType& parameters, DerivativeType& derivative) const override {
        MeasureType unused = 0;
        GetValueAndDerivative(parameters, unused, derivative);
    }
    void GetValueAndDerivative(const ParametersType& parameters, MeasureType& value,
                               DerivativeType& derivative) const override {
        throwIfStopped(stop_);
        derivative.SetSize(GetNumberOfParameters());
        metric_->GetValueAndDerivative(parameters, value, derivative);
        if (spline_ != nullptr) addRoughness(parameters, value, derivative);
    }

private:
    using Metric = itk::MattesMutualInformationImageToImageMetric<ItkImage, ItkImage>;

    void addRoughness(const ParametersType& parameters, MeasureType& value,
                      DerivativeType& derivative) const {
        constexpr double kStiffness = 2;
        const auto& nodes = *spline_->GetCoefficientImages()[0];
        const auto counts = nodes.GetLargestPossibleRegion().GetSize();
        const std::size_t each = parameters.size() / 3;
        for (std::size_t axis = 0, stride = 1; axis < 3; stride *= counts[axis++]) {
            const double weight =
                kStiffness / static_cast<double>(each) / std::pow(nodes.GetSpacing()[axis], 2);
            for (std::size_t i = 0; i < parameters.size(); ++i) {
                if (i % each / stride % counts[axis] + 1 == counts[axis]) continue;
                const double difference = parameters[i + stride] - parameters[i];
                value += weight * difference * difference;
                derivative[i + stride] += 2 * weight * difference;
                derivative[i] -= 2 * weight * difference;
            }
        }
    }

    Metric::Pointer metric_ = Metric::New();
    const Spline* spline_ = nullptr;
    std::stop_token stop_;
};

/// With no motion, over a grid and its voxels' rims.
Spline::Pointer splineOver(const Geometry& grid) {
    constexpr double kMostMeshes = 10;
    Spline::PhysicalDimensionsType lengths;
    Spline::MeshSizeType meshes;
    for (int axis = 0; axis < 3; ++axis)
        lengths[axis] = static_cast<double>(grid.size()[axis]) * grid.spacing()[axis];
    const double longest = *std::max_element(lengths.begin(), lengths.end());
    for (int axis = 0; axis < 3; ++axis)
        meshes[axis] = std::max(1L, std::lround(kMostMeshes * lengths[axis] / longest));
    const WorldPoint corner = grid.toWorld({-0.5, -0.5, -0.5});
    Spline::Pointer spline = Spline::New();
    spline->SetTransformDomainOrigin(itk::MakePoint(corner.x, corner.y, corner.z));
    spline->SetTransformDomainDirection(itkImageOn<float>(grid.cropped(Box::ofVoxel({})))->GetDirection());
    spline->SetTransformDomainPhysicalDimensions(lengths);
    spline->SetTransformDomainMeshSize(meshes);
    spline->SetIdentity();
    return spline;
}

}  // namespace

std::optional<Affine> fitAffine(const Fitting& fitting, const Affine& start, Freedom freedom,
                                double firstStep, const Progress& progress) try {
    constexpr int kMostSteps = 150;
    constexpr double kLastStep = 0.01;
    const Affine space = unitSpaceOf(fitting.fixed.geometry());
    const double cell = std::ranges::min(space(fitting.fixed.geometry()).spacing());
    const ItkTransform::Pointer transform =
        freedom == Freedom::Rigid ? ItkTransform::Pointer(itk::Euler3DTransform<double>::New())
                                  : ItkTransform::Pointer(itk::AffineTransform<double, 3>::New());
    const auto optimiser = itk::RegularStepGradientDescentOptimizer::New();
    optimiser->SetCostFunction(Cost::of(fitting, space, start, *transform, progress.stop));
    optimiser->SetInitialPosition(transform->GetParameters());
    optimiser->SetScales(itk::Array<double>(transform->GetNumberOfParameters(), 1.0));
    optimiser->SetMaximumStepLength(firstStep * cell);
    optimiser->SetMinimumStepLength(kLastStep * cell);
    optimiser->SetRelaxationFactor(0.7);
    optimiser->SetGradientMagnitudeTolerance(1e-9);
    optimiser->SetNumberOfIterations(kMostSteps);
    optimiser->StartOptimization();
    transform->SetParameters(optimiser->GetCurrentPosition());
    progress.report(1);
    const Affine found = start.after(space.inverse().after(affineOf(*transform).after(space)));
    return std::isnormal(found.determinant()) && std::isfinite(found.shift.length()) ? std::optional(found)
                                                                                     : std::nullopt;
} catch (const itk::ExceptionObject&) {
    return std::nullopt;
}

std::optional<Warp> fitWarp(std::span<const Fitting> fittings, const Affine& affine,
                            const Progress& progress) try {
    constexpr int kMostSteps = 40;
    constexpr std::int64_t kMostPoints = 1 << 17;
    const Geometry& grid = fittings.back().fixed.geometry();
    const Affine space = unitSpaceOf(grid), back = space.inverse();
    const Spline::Pointer spline = splineOver(space(grid));
    for (double done = 0; const Fitting& fitting : fittings) {
        progress.report(done++ / static_cast<double>(fittings.size()));
        const std::size_t count = spline->GetNumberOfParameters();
        const auto optimiser = itk::LBFGSBOptimizer::New();
        optimiser->SetBoundSelection(itk::Array<long>(count, 0));
        optimiser->SetLowerBound(itk::Array<double>(count, 0.0));
        optimiser->SetUpperBound(itk::Array<double>(count, 0.0));
        optimiser->SetMaximumNumberOfIterations(kMostSteps);
        optimiser->SetMaximumNumberOfEvaluations(2 * kMostSteps);
        optimiser->SetInitialPosition(spline->GetParameters());
        optimiser->SetCostFunction(Cost::of(fitting, space, affine, *spline, progress.stop));
        optimiser->StartOptimization();
        spline->SetParametersByValue(optimiser->GetCurrentPosition());
    }
    Warp warp = Warp::covering(grid, kMostPoints);
    sampleInto(warp, [&](const WorldPoint& point) { return back(mappedBy(*spline, space(point))); });
    return warp;
} catch (const itk::ExceptionObject&) {
    return std::nullopt;
}

}  // namespace limn
