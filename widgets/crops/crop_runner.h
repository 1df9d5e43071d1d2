#pragma once

#include <QObject>
#include <filesystem>

#include "core/base/job.h"
#include "core/compute/worker.h"
#include "core/crops/crop_statistics.h"
#include "core/io/study.h"
#include "core/volume/case_image.h"

namespace limn {

/// Cuts crops on the worker's preview lane, and reports on the GUI thread. A run that gave way to refinement
/// goes on where it stopped. A new run replaces the last, which then reports nothing more.
class CropRunner : public QObject {
    Q_OBJECT

public:
    struct Destination {
        std::filesystem::path folder;
        Study study;
        LabelSet names;
        std::vector<CaseImage> further;
    };

    CropRunner(Compute& compute, Worker& worker) : compute_(compute), worker_(worker) {}
    /// Stops the run, and waits for it.
    ~CropRunner() override;

    /// With a destination, the crops are exported too.
    void start(CropRequest request, std::optional<Destination> destination = {});
    void cancel();

Q_SIGNALS:
    void arrived(const limn::CropPlacement& crop, const limn::CropContents& contents);
    void finished(const limn::RunReport& report, const limn::Warnings& warnings);
    void failed(const QString& message);

private:
    struct Run;

    void work(Run& run, const std::stop_token& stop);

    Compute& compute_;
    Worker& worker_;
    Job job_;
};

}  // namespace limn
