#include "core/session/session.h"

namespace limn {

Session::Session(LoadedStudy loaded, const Services& services, Listeners listeners)
    : study_(std::move(loaded.study)),
      origin_(std::move(loaded.origin)),
      labelling_(std::make_unique<Document>(study_.image, std::move(loaded.work), std::move(loaded.result),
                                            loaded.unsaved, std::move(loaded.past), study_.inTime),
                 services.refiner),
      document_(labelling_.document()),
      subscription_(document_.subscribe([this](const Change&) { study_.showTimePoint(document_.frame()); })),
      refinement_(document_, services.refiner, services.worker, services.post,
                  std::move(listeners.refinement)),
      journal_(document_, origin_, services.journalFolder, services.post, std::move(listeners.journal),
               std::move(loaded.recoveredFrom)) {
    if (loaded.prediction) refinement_.openPrediction(std::move(loaded.prediction));
}

LoadedStudy Session::withSpacing(const Spacing& spacing) const {
    LoadedStudy loaded{study_, origin_, document_.work()};
    loaded.setSpacing(spacing);
    loaded.unsaved =
        document_.hasUnsavedWork() || !censusOf(labelsInTime(document_.work(), document_.shown())).empty();
    loaded.recoveredFrom = journal_.path();
    return loaded;
}

}  // namespace limn
