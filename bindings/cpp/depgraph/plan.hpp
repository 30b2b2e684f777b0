// Which files go in which package.
#ifndef DEPGRAPH_PLAN_HPP
#define DEPGRAPH_PLAN_HPP

#include "asset.hpp"

namespace dg {

// What to put in one installer or download: see dg_package_desc.
struct Package {
    explicit Package(std::string_view title) : name(title) {}
    Package& root(std::string_view id) { return roots.emplace_back(id), *this; }
    Package& require(std::string_view package) { return required.emplace_back(package), *this; }
    Package& choose(std::string_view choice) { return variant = choice, *this; }
    Package& unreleased() { return is_released = false, *this; }

    std::string name;
    std::vector<std::string> roots, required;
    std::string variant;
    bool is_released = true;
};

// Whether what several packages hold moves to shared ones.
enum class Share : std::uint32_t { no, yes };

// One package of a plan.
struct Planned {
    std::string name;
    std::vector<std::string> required;
    std::vector<Asset> files;
    std::uint64_t bytes;
    bool is_released;
};

// The files that exactly these packages hold, each its own copy.
struct Overlap {
    std::vector<std::size_t> packages;
    std::vector<Asset> files;
};

// See dg_plan.
class Plan {
  public:
    explicit Plan(dg_plan* plan = nullptr) : plan_(plan) {}
    dg_plan* handle() const { return plan_.get(); }

    // Those given, in order, and then any shared ones.
    std::vector<Planned> packages() const {
        std::vector<Planned> all(detail::ask<std::size_t>(dg_plan_package_count, handle()).value());
        for (std::size_t index = 0; index < all.size(); index++) {
            const auto it = detail::describe<dg_planned>(dg_plan_package, handle(), index).value();
            const auto names =
                detail::ask_wrapped<dg_string>(dg_plan_required, handle(), index).value();
            all[index] = {std::string(detail::view(it.name)),
                          {names.begin(), names.end()},
                          files(dg_plan_files, index),
                          it.bytes,
                          it.is_released != 0};
        }
        return all;
    }
    std::vector<Overlap> overlaps() const {
        std::vector<Overlap> all(detail::ask<std::size_t>(dg_plan_overlap_count, handle()).value());
        for (std::size_t index = 0; index < all.size(); index++) {
            all[index] = {
                detail::ask_once<std::size_t>(dg_plan_overlap_packages, handle(), index).value(),
                files(dg_plan_overlap_files, index)};
        }
        return all;
    }
    Result<std::vector<Edge>> why(std::size_t package, std::string_view id) const {
        return detail::ask_wrapped<dg_edge>(dg_plan_why, handle(), package, detail::string(id));
    }

  private:
    std::vector<Asset> files(decltype(dg_plan_files)* function, std::size_t index) const {
        return detail::ask_wrapped<dg_asset>(function, handle(), index).value();
    }

    detail::Owned<dg_plan, dg_plan_destroy> plan_;
};

}  // namespace dg

#endif
