#pragma once

#include "core/compute/compute.h"
#include "core/edit/proposal.h"
#include "core/io/import_labels.h"

namespace limn {

struct CaseToLabel {
    Study study;
    /// The study's own first.
    std::vector<CaseImage> images;
    /// A proposal gets the ids that these have for its names.
    LabelSet labels;
};

/// Anything that can label a case for the user to check. Refinement knows only the Proposal.
class Proposer {
public:
    virtual ~Proposer() = default;

    /// Runs in the background. Throws Error and Cancelled.
    virtual Proposal propose(const CaseToLabel& given, Compute& compute, const Progress& progress) const = 0;
};

/// A model that Limn has learned.
class ModelProposer : public Proposer {
public:
    explicit ModelProposer(std::filesystem::path model) : model_(std::move(model)) {}
    Proposal propose(const CaseToLabel& given, Compute& compute, const Progress& progress) const override;

private:
    std::filesystem::path model_;
};

/// Another program's labels or class scores.
class FileProposer : public Proposer {
public:
    explicit FileProposer(std::filesystem::path file, const RefineSettings& settings = {})
        : file_(std::move(file)), settings_(settings) {}
    Proposal propose(const CaseToLabel& given, Compute& compute, const Progress& progress) const override;

private:
    std::filesystem::path file_;
    RefineSettings settings_;
};

/// Another program's labels for each time point that has any. Empty if the file has no labels in time. Throws
/// InputError and Cancelled.
std::map<int, Proposal> proposalsInTime(const std::filesystem::path& file, const CaseToLabel& given,
                                        const Progress& progress);

/// Another program's labels, matched with the known ones by name. Throws InputError.
Proposal proposalOf(ImportedLabels read, const LabelSet& known);

}  // namespace limn
