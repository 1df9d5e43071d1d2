#include "widgets/views/surface_actors.h"

#include <vtkCellArray.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkUnsignedCharArray.h>

namespace limn {

vtkSmartPointer<vtkActor> actorOf(vtkPolyData* shape) {
    vtkNew<vtkPolyDataMapper> mapper;
    mapper->SetInputData(shape);
    mapper->ScalarVisibilityOff();
    auto actor = vtkSmartPointer<vtkActor>::New();
    actor->SetMapper(mapper);
    return actor;
}

vtkSmartPointer<vtkActor> boxActor(const Corners& corners, const Space& space, const QColor& colour) {
    vtkNew<vtkPoints> points;
    vtkNew<vtkCellArray> edges;
    for (int corner = 0; corner < 8; ++corner) {
        const WorldVector at = space.fromWorld(corners[corner]);
        points->InsertNextPoint(at.x, at.y, at.z);
        for (const int bit : {1, 2, 4}) {
            if ((corner & bit) == 0) edges->InsertNextCell({corner, corner | bit});
        }
    }
    vtkNew<vtkPolyData> shape;
    shape->SetPoints(points);
    shape->SetLines(edges);
    auto actor = actorOf(shape);
    actor->GetProperty()->SetColor(colour.redF(), colour.greenF(), colour.blueF());
    actor->GetProperty()->LightingOff();
    actor->PickableOff();
    return actor;
}

vtkSmartPointer<vtkActor> dotsActor(const Dots& places, const Palette& palette, const Space& space) {
    vtkNew<vtkPoints> points;
    vtkNew<vtkCellArray> dots;
    vtkNew<vtkUnsignedCharArray> tints;
    tints->SetNumberOfComponents(3);
    for (const auto& [id, at] : places) {
        dots->InsertNextCell({points->InsertNextPoint(at.x, at.y, at.z)});
        tints->InsertNextTuple3(palette[id].red, palette[id].green, palette[id].blue);
    }
    vtkNew<vtkPolyData> shape;
    shape->SetPoints(points);
    shape->SetVerts(dots);
    shape->GetPointData()->SetScalars(tints);
    auto actor = actorOf(shape);
    actor->GetMapper()->ScalarVisibilityOn();
    actor->SetUserMatrix(space.fromGrid);
    actor->GetProperty()->SetPointSize(3);
    actor->GetProperty()->LightingOff();
    return actor;
}

}  // namespace limn
