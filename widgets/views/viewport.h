#pragma once

#include <QPointF>
#include <QSizeF>

#include "core/display/view_plane.h"

namespace limn {

/// Which part of which slice a view shows. Pixels are Qt's, which do not depend on the screen's density.
struct Viewport {
    ViewPlane plane;
    std::int64_t slice = 0;
    QSizeF size;
    PlanePoint centre;
    double millimetresPerPixel = 1;
    /// 1 or -1: the way to the slice that the user has come from.
    int cameFrom = -1;

    /// All that is in view, on the study or off it.
    PlaneRect part() const {
        return PlaneRect::round(centre, size.width() * millimetresPerPixel,
                                size.height() * millimetresPerPixel);
    }

    QPointF toPixel(const WorldPoint& at) const {
        const PlanePoint point = plane.project(at);
        return {(point.x - centre.x) / millimetresPerPixel + size.width() / 2,
                (point.y - centre.y) / millimetresPerPixel + size.height() / 2};
    }
    QPointF toPixel(const GridPoint& at) const { return toPixel(plane.geometry().toWorld(at)); }

    WorldPoint toWorld(const QPointF& pixel) const {
        return plane.unproject({centre.x + (pixel.x() - size.width() / 2) * millimetresPerPixel,
                                centre.y + (pixel.y() - size.height() / 2) * millimetresPerPixel},
                               slice);
    }
};

}  // namespace limn
