#pragma once

#include "core/edit/live_refinement.h"
#include "core/engine/labelling.h"
#include "core/session/journal.h"
#include "core/session/loaded_study.h"

namespace limn {

/// One open study: its document, kept refined and journalled. It belongs to the GUI thread.
/// Sessions share the refinement lane, so destroy one before making the next.
class Session {
public:
    /// What outlives every session.
    struct Services {
        CaseRefiner& refiner;
        Worker& worker;
        Post post;
        std::filesystem::path journalFolder;
    };
    struct Listeners {
        LiveRefinement::Listeners refinement;
        Journal::Listener journal;
    };

    /// No listener is called from here: look at refinement().status() afterwards.
    Session(LoadedStudy loaded, const Services& services, Listeners listeners = {});

    /// At the open time point.
    const Study& study() const { return study_; }
    const WorkOrigin& origin() const { return origin_; }
    Labelling& labelling() { return labelling_; }
    Document& document() { return document_; }
    LiveRefinement& refinement() { return refinement_; }
    Journal& journal() { return journal_; }
    /// The study's own first. Those that could not be read are left out.
    std::vector<CaseImage> images() const { return imagesOf(study_, document_.work()); }
    /// The same work on the study with another spacing, for a session to replace this one and take
    /// its journal over. Throws InputError.
    LoadedStudy withSpacing(const Spacing& spacing) const;

private:
    Study study_;
    WorkOrigin origin_;
    Labelling labelling_;
    Document& document_;
    Document::Subscription subscription_;
    LiveRefinement refinement_;
    Journal journal_;
};

}  // namespace limn
