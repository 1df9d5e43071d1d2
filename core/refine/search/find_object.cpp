#include <algorithm>

#include "core/refine/search/anchor.h"
#include "core/refine/search/detail.h"
#include "core/refine/search/first_answer.h"
#include "core/refine/search/settle.h"

namespace limn {
namespace {

/// The object, on the view that one of its strokes came first and the rest correct what that gave.
struct Account {
    Framing framing;
    std::shared_ptr<const FirstAnswer> first;
    Look look;
    bool corrected = false;
    double merit = 0;
};

std::shared_ptr<const FirstAnswer> recall(const Lead& lead, const Framing& framing) {
    const auto found =
        std::ranges::find_if(lead.firsts, [&](const auto& first) { return first->holdsFor(framing); });
    return found == lead.firsts.end() ? nullptr : *found;
}

/// An account is the better for having less to correct, and a click is more often a start than a correction.
double meritOf(const Account& account) {
    constexpr double kUnchanged = 0.1, kClick = 0.07;
    return account.framing.plausibilityOf(account.look) +
           kUnchanged * account.look.agreementWith(account.first->look) +
           (account.framing.fromClick() ? kClick : 0);
}

/// Takes one look at the corrections, if any reach the first answer or `also`.
Account open(Framing framing, const Lead& lead, const Box& also = {}) {
    auto first = recall(lead, framing);
    if (!first) first = FirstAnswer::of(framing);
    const bool corrected = framing.admitCorrections(framing.fitted(first->look).united(also));
    Look look = corrected ? framing.look(framing.fenced(first->look), &first->look) : first->look;
    if (corrected) framing.absorb(framing.fitted(look));
    Account account{std::move(framing), std::move(first), std::move(look), corrected};
    account.merit = meritOf(account);
    return account;
}

Account inHaste(Framing framing, const Lead& lead) {
    constexpr double kCubeLengths = 3;
    auto first = recall(lead, framing);
    framing.admitCorrections(lead.frame);
    Box box = lead.frame.empty() ? framing.ringed() : lead.frame.united(framing.cube(0));
    if (box.empty()) box = framing.cube(kCubeLengths);
    Look look = framing.look(box, first ? &first->look : nullptr);
    if (first) look = anchored(look, std::array{Anchor{&first->look}}, framing);
    return {std::move(framing), std::move(first), std::move(look)};
}

/// The other strokes that may have come first. People start with a click, or in the middle of a structure.
std::vector<const Scribble*> otherSeeds(const Account& account) {
    const Framing& framing = account.framing;
    const GridPoint centre = account.look.shape.centre();
    std::vector<const Scribble*> others(framing.strokes().begin() + 1, framing.strokes().end());
    std::ranges::stable_sort(others, {}, [&](const Scribble* stroke) {
        double squares = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double middle = static_cast<double>(stroke->box.low[axis] + stroke->box.high[axis]) / 2;
            const double distance = (middle - centre[axis]) * framing.input().spacing[axis];
            squares += distance * distance;
        }
        return squares;
    });
    std::vector<const Scribble*> seeds;
    for (const bool click : {false, true}) {
        const auto found = std::ranges::find(
            others, click, [&](const Scribble* stroke) { return framing.input().isClick(*stroke); });
        if (found != others.end()) seeds.push_back(*found);
    }
    return seeds;
}

/// Settles the best account's corrections. The others have a say by their merit, or the result would jump
/// whenever a new stroke changed the order.
Look reconcile(Account& best, const std::vector<Account>& accounts) {
    constexpr double kHalvingMerit = 0.1;
    constexpr float kLeastWeight = 0.2F;
    std::vector<Anchor> anchors;
    std::vector<Look> looks{best.look};
    for (const Account& account : accounts) {
        const float weight = halvedBy((best.merit - account.merit) / kHalvingMerit);
        anchors.push_back({&account.first->look, weight});
        if (&account != &best && weight > kLeastWeight) looks.push_back(account.look);
    }
    return anchored(settle(best.framing, best.look, std::move(looks)), anchors, best.framing);
}

Evidence evidenceOf(const Account& account) {
    const SearchInput& input = account.framing.input();
    const Label label = account.framing.seed().value;
    std::set<Label> reached{kNoLabel};
    for (const Scribble* stroke : account.framing.strokes())
        reached.insert(stroke->contradicted.begin(), stroke->contradicted.end());
    Evidence evidence{.label = label, .takesFrom = {reached.begin(), reached.end()}, .subject = label};
    if (input.pace == Pace::Hurried) {
        evidence.patches = {plainPatch(account.look)};
        return evidence;
    }
    NetworkInput scene = input.sceneOf(account.look.grid.box, label);
    scene.belief = beliefFrom(account.look.logits);
    evidence.intensities = input.network.modelFor(scene);
    evidence.patches = detailedPatches(input, account.look, label);
    return evidence;
}

/// What a ring or a correction does depends on all of it, and on whether another stroke joins it.
Box withWholeStrokes(const Box& examined, const std::vector<Scribble>& strokes, Label label) {
    Box box = examined;
    for (const Scribble& stroke : strokes) {
        if (stroke.box.overlaps(examined) && (stroke.value == label || stroke.value == kBackgroundStroke))
            box = box.united(stroke.box.grown({1, 1, 1}));
    }
    return box;
}

void noteSources(Finding& found, const Account& account) {
    found.examined = found.examined.united(account.framing.examined());
    if (!account.first) return;
    found.examined = found.examined.united(account.first->examined);
    found.firsts.push_back(account.first);
}

}  // namespace

// Strokes have no order, so a large correction may pass for the seed. The accounts that start from likely
// others are tried too.
Finding findObject(const SearchInput& input, const Scribble& seed,
                   const std::vector<const Scribble*>& candidates, const Lead& lead) {
    const bool careful = input.pace == Pace::Careful;
    std::vector<Account> accounts;
    accounts.push_back(careful ? open({input, seed, candidates}, lead)
                               : inHaste({input, seed, candidates}, lead));
    if (careful && !accounts.front().first->hint && accounts.front().framing.ringed().empty()) {
        for (const Scribble* other : otherSeeds(accounts.front())) {
            std::vector<const Scribble*> rest = candidates;
            std::ranges::replace(rest, other, &seed);
            accounts.push_back(open({input, *other, std::move(rest)}, lead, seed.box));
        }
    }
    Finding found;
    for (const Account& account : accounts) noteSources(found, account);
    Account& best = *std::ranges::max_element(accounts, {}, &Account::merit);
    if (best.corrected) best.look = reconcile(best, accounts);
    found.examined =
        withWholeStrokes(found.examined.united(best.framing.examined()), input.strokes, seed.value);
    found.evidence = evidenceOf(best);
    found.strokes = best.framing.strokes();
    found.frame = best.framing.fitted(best.look);
    if (best.first) found.extents = best.first->extents;
    return found;
}

}  // namespace limn
