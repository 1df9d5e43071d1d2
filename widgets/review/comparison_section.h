#pragma once

#include <QCoreApplication>
#include <QTimer>
#include <QWidget>

#include "core/cases/second_opinion.h"
#include "widgets/commands/actions.h"
#include "widgets/review/reader_choice.h"

class QBoxLayout;
class QDoubleSpinBox;
class QLabel;

namespace limn {

class FigureTable;

/// Lays a second set of labels over the case's, gives their agreement, and steps through their differences.
class ComparisonSection : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(ComparisonSection)

public:
    explicit ComparisonSection(const Actions& actions, QWidget* parent = nullptr);

    /// `opened` is called when there is a second set to show.
    void addCommands(QMenu& menu, std::function<void()> opened);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// With a `first`, that is compared in place of the case's own labels.
    void open(const std::filesystem::path& file, const QString& title,
              const std::filesystem::path& first = {});
    void openReaders(const std::optional<ReaderLabels>& first, const std::optional<ReaderLabels>& second);
    void followCase(const Session* session);
    void fitTolerance(const Study& study);
    void closeSecond();
    void compare();
    void display();
    void step(int by);
    void decide(bool theirs);
    QString describe(const Difference& difference) const;

    const Actions& actions_;
    Workbench& bench_;
    FigureTable* figures_;
    ReaderChoice* readers_;
    std::array<QString, 3> meanings_;
    QLabel *title_, *difference_, *legend_;
    QDoubleSpinBox* tolerance_;
    /// What the user has typed, and in which unit.
    std::optional<std::pair<double, LengthUnit>> chosenTolerance_;
    QBoxLayout *top_, *buttons_;
    QList<QAction*> withSecond_, withDifference_, deciding_;
    std::function<void()> opened_;

    std::optional<SecondSource> source_;
    std::optional<SecondOpinion> first_, second_;
    /// Nothing while it is out of date.
    std::optional<SecondOpinion::Standing> standing_;
    std::size_t place_ = 0;
    bool goesThere_ = false;
    QTimer timer_;
    Job reading_, job_;
};

}  // namespace limn
