#include "core/registration/transform_file.h"

#include <itkAffineTransform.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>
#include <itkHDF5TransformIO.h>
#include <itkMatlabTransformIO.h>
#include <itkTransformFileReader.h>
#include <itkTransformFileWriter.h>
#include <itkTxtTransformIO.h>

#include <fstream>
#include <mutex>

#include "core/io/atomic_file.h"
#include "core/io/folder_entries.h"
#include "core/io/text.h"
#include "core/registration/itk_grid.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

using ItkTransform = itk::Transform<double, 3, 3>;

constexpr FileKind kTransformKinds[] = {{"ITK transform", ".tfm"},
                                        {"ITK transform, as HDF5", ".h5"},
                                        {"ITK transform, as text", ".txt"},
                                        {"ANTs affine transform", ".mat"}};

/// HDF5 and ITK's list of transform types serve one thread at a time.
std::mutex oneAtATime;

itk::TransformIOBase::Pointer formatOf(const fs::path& file) {
    const std::string extension = lowered(file.extension().string());
    if (extension == ".h5") return itk::HDF5TransformIO::New().GetPointer();
    if (extension == ".mat") return itk::MatlabTransformIO::New().GetPointer();
    if (extension == ".tfm" || extension == ".txt") return itk::TxtTransformIO::New().GetPointer();
    throw InputError(file, "The extension names no format of transforms",
                     "End the name with .tfm, .txt, .h5 or .mat");
}

/// ITK takes a text that lacks some of its numbers for another transform.
bool isWholeText(const fs::path& file, const ItkTransform& read) {
    std::ifstream text(file);
    std::size_t numbers = 0;
    bool counting = false;
    for (std::string word; text >> word;) {
        if (word == "Parameters:" || word == "FixedParameters:") {
            counting = word == "Parameters:";
        } else if (counting) {
            ++numbers;
        }
    }
    const itk::LightObject::Pointer fresh = read.CreateAnother();
    return !counting && numbers == read.GetNumberOfParameters() &&
           numbers >= dynamic_cast<const ItkTransform&>(*fresh).GetNumberOfParameters();
}

ItkTransform::Pointer itkTransformOf(const Transform& transform, const Geometry& grid) {
    constexpr std::int64_t kMostPoints = 1 << 18;
    const auto affine = itk::AffineTransform<double, 3>::New();
    itk::Matrix<double, 3, 3> matrix;
    for (int i = 0; i < 9; ++i) matrix(i / 3, i % 3) = transform.affine.rows[i / 3][i % 3];
    const auto [x, y, z] = transform.affine.shift;
    affine->SetMatrix(matrix);
    affine->SetTranslation(itk::MakeVector(x, y, z));
    if (!transform.warp) return affine.GetPointer();

    // ITK takes a field for zero beyond its grid, so this one covers the whole image.
    const Geometry points =
        Warp::covering(grid, std::max(kMostPoints, transform.warp->grid.size().count())).grid;
    const auto steps = itkImageOn<itk::Vector<double, 3>>(points);
    auto* next = steps->GetBufferPointer();
    forEachVoxel(points.box(), [&](const Index3& at) {
        const WorldVector step = transform.warp->at(points.centreOf(at));
        *next++ = itk::MakeVector(step.x, step.y, step.z);
    });
    const auto field = itk::DisplacementFieldTransform<double, 3>::New();
    field->SetDisplacementField(steps);
    const auto both = itk::CompositeTransform<double, 3>::New();
    both->AddTransform(affine);
    both->AddTransform(field);
    return both.GetPointer();
}

}  // namespace

std::span<const FileKind> transformKinds() {
    return kTransformKinds;
}

void checkTransformName(const fs::path& file, bool deformable) {
    formatOf(file);
    if (deformable && lowered(file.extension().string()) == ".mat")
        throw InputError(file, "A .mat file holds no deformation", "End the name with .h5");
    if (file.has_parent_path() && !isFolder(file.parent_path()))
        throw InputError(file, "The folder does not exist", "Create it, or choose another");
}

Transform readTransform(const fs::path& file, const Geometry& grid) {
    constexpr std::int64_t kMostPoints = 1 << 20;
    const std::scoped_lock lock(oneAtATime);
    if (!isThere(file)) throw InputError(file, "There is no such file", "Check the name");
    const auto reader = itk::TransformFileReader::New();
    reader->SetTransformIO(formatOf(file));
    reader->SetFileName(file.string());
    const auto unreadable = [&] {
        return InputError(file, "This is not one of ITK's transforms in 3D, or it is damaged",
                          "Save it again as .h5 or .tfm");
    };
    try {
        // HDF5 would print a page about any other file.
        if (lowered(file.extension().string()) == ".h5" && !formatOf(file)->CanReadFile(file.c_str()))
            throw unreadable();
        reader->Update();
    } catch (const std::exception&) {
        throw unreadable();
    }
    const auto& list = *reader->GetTransformList();
    const auto* read =
        list.size() == 1 ? dynamic_cast<const ItkTransform*>(list.front().GetPointer()) : nullptr;
    const bool isText = dynamic_cast<const itk::TxtTransformIO*>(reader->GetTransformIO()) != nullptr;
    if (read == nullptr || (isText && !isWholeText(file, *read))) throw unreadable();
    if (read->IsLinear()) {
        const Affine affine = affineOf(*read);
        if (!std::isnormal(affine.determinant()) || !std::isfinite(affine.shift.length())) throw unreadable();
        return {affine};
    }
    Warp warp = Warp::covering(grid, kMostPoints);
    sampleInto(warp, [&](const WorldPoint& point) { return mappedBy(*read, point); });
    if (!std::ranges::all_of(warp.steps,
                             [](const auto& step) { return std::isfinite(step[0] + step[1] + step[2]); }))
        throw unreadable();
    return {{}, std::make_shared<const Warp>(std::move(warp))};
}

void writeTransform(const fs::path& file, const Transform& transform, const Geometry& grid) {
    checkTransformName(file, transform.warp != nullptr);
    const std::scoped_lock lock(oneAtATime);
    const auto writer = itk::TransformFileWriter::New();
    writer->SetTransformIO(formatOf(file));
    writer->SetInput(itkTransformOf(transform, grid));
    AtomicFile out(file);
    out.writeWith([&](const fs::path& name) {
        try {
            writer->SetFileName(name.string());
            writer->Update();
            return true;
        } catch (const itk::ExceptionObject&) {
            return false;
        }
    });
    out.commit();
}

}  // namespace limn
