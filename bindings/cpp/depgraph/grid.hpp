// The grid, for games that need no scene.
#ifndef DEPGRAPH_GRID_HPP
#define DEPGRAPH_GRID_HPP

#include <algorithm>
#include <optional>

#include "geometry.hpp"

namespace dg {

// The axes of 3D space along which a 2D grid lies. The third is its height.
enum class GridPlane : std::uint32_t { xy = DG_GRID_XY, xz = DG_GRID_XZ };

// Which cells count as a cell's neighbours.
enum class Adjacency : std::uint32_t {
    sides = DG_ADJACENCY_SIDES,
    sides_and_corners = DG_ADJACENCY_SIDES_AND_CORNERS,
};

// Equal cells in 2 or 3 dimensions. It is a plain value, which any number of threads may use. If
// it is not valid, each call that has a status says why, and the others give nothing.
template <std::size_t N>
class Grid {
    static_assert(N == 2 || N == 3, "a grid has 2 or 3 dimensions");
    static constexpr std::size_t max_neighbours = N == 2 ? 8 : 26;

  public:
    using Point = std::array<double, N>;
    using Cell = std::array<std::int32_t, N>;

    struct Box {
        Point min, max;
    };

    // In a fixed order, with no value in the place of each that is off the grid.
    class Neighbours {
      public:
        std::size_t size() const { return size_; }
        const std::optional<Cell>& operator[](std::size_t index) const { return cells_[index]; }
        const std::optional<Cell>* begin() const { return cells_.data(); }
        const std::optional<Cell>* end() const { return begin() + size_; }

      private:
        friend Grid;
        std::array<std::optional<Cell>, max_neighbours> cells_{};
        std::size_t size_ = 0;
    };

    // `last` is part of the grid. A cell size that is all zero means 1.
    Grid(Point origin, Point cell_size, Cell first, Cell last) {
        desc_.layout = N == 2 ? DG_GRID_XY : DG_GRID_XYZ;
        std::copy(origin.begin(), origin.end(), desc_.origin);
        std::copy(cell_size.begin(), cell_size.end(), desc_.cell_size);
        std::copy(first.begin(), first.end(), desc_.first);
        std::copy(last.begin(), last.end(), desc_.last);
    }
    [[nodiscard]] Grid with_margin(double margin) const {
        Grid grid = *this;
        grid.desc_.margin = margin;
        return grid;
    }
    [[nodiscard]] Grid with_plane(GridPlane plane, double low, double high) const {
        static_assert(N == 2, "only a 2D grid lies in a plane");
        Grid grid = *this;
        grid.desc_.layout = static_cast<std::uint32_t>(plane);
        grid.desc_.height[0] = low;
        grid.desc_.height[1] = high;
        return grid;
    }
    // The brackets keep it from a macro of that name, such as Unreal's.
    Status(check)() const { return call(dg_grid_check); }

    // No value off the grid, or for a NaN.
    std::optional<Cell> cell_at(Point point) const {
        Cell cell{};
        std::uint32_t found = 0;
        dg_grid_cell_at(&desc_, point.data(), cell.data(), &found);
        return found != 0 ? std::optional<Cell>(cell) : std::nullopt;
    }
    Result<Box> cell_box(Cell cell) const {
        Box box{};
        Status status = call(dg_grid_cell_box, cell.data(), box.min.data(), box.max.data());
        return {std::move(status), box};
    }

    // These replace the content of `cells`, and empty it on failure. Keep the vector from frame to
    // frame, and they allocate only to grow it. Over 2^28 cells fail with DG_ERROR_LIMIT.
    Status in_box(Point min, Point max, std::vector<Cell>& cells) const {
        return list(cells, dg_grid_in_box, min.data(), max.data());
    }
    Status in_radius(Point centre, double radius, std::vector<Cell>& cells) const {
        return list(cells, dg_grid_in_radius, centre.data(), radius);
    }
    Status in_frustum(const Frustum& frustum, std::vector<Cell>& cells) const {
        return list(cells, dg_grid_in_frustum, &frustum);
    }

    // Empty if the grid is not valid. It is no Result, so that a range-for can take it.
    Neighbours neighbours(Cell cell, Adjacency adjacency) const {
        std::array<Cell, max_neighbours> cells;
        std::uint32_t on_grid = 0;
        Neighbours found;
        dg_grid_neighbours(&desc_, cell.data(), static_cast<std::uint32_t>(adjacency),
                           numbers(cells.data()), cells.size(), sizeof(Cell), &found.size_,
                           &on_grid);
        for (std::size_t i = 0; i < found.size_; ++i) {
            if (on_grid >> i & 1) found.cells_[i] = cells[i];
        }
        return found;
    }

  private:
    static std::int32_t* numbers(Cell* cells) { return reinterpret_cast<std::int32_t*>(cells); }

    template <class Function, class... Arguments>
    Status call(Function function, Arguments... arguments) const {
        char message[256];
        message[0] = '\0';
        dg_grid_desc desc = desc_;
        desc.error = message;
        desc.error_capacity = sizeof message;
        const dg_status code = function(&desc, arguments...);
        return code == DG_OK ? Status() : Status(message, code);
    }

    template <class Function, class... Arguments>
    Status list(std::vector<Cell>& cells, Function function, Arguments... arguments) const {
        std::size_t count = 0;
        const auto fill = [&](std::size_t* total) {
            return call(function, arguments..., numbers(cells.data()), cells.size(), sizeof(Cell),
                        total);
        };
        Status status = fill(&count);
        // An endless view of a huge grid must not end in std::bad_alloc.
        if (count > std::size_t{1} << 28) {
            status = detail::failure("too many cells are in view to list; narrow the view",
                                     DG_ERROR_LIMIT);
            count = 0;
        }
        const bool was_cut = count > cells.size();
        cells.resize(count);
        return was_cut ? fill(nullptr) : status;
    }

    dg_grid_desc desc_ = detail::sized<dg_grid_desc>();
};

}  // namespace dg

#endif
