// The asset database: what to load, what to ship and what is dead.
#ifndef DEPGRAPH_DATABASE_HPP
#define DEPGRAPH_DATABASE_HPP

#include <algorithm>

#include "database_builder.hpp"
#include "plan.hpp"

namespace dg {

// The assets that some roots use or ship: see dg_reach.
class Reach {
  public:
    explicit Reach(dg_reach* reach = nullptr) : reach_(reach) {}
    dg_reach* handle() const { return reach_.get(); }

    // False for an unknown id too.
    bool contains(std::string_view id) const {
        return detail::ask<std::uint32_t>(dg_reach_contains, handle(), detail::string(id))
                   .value() != 0;
    }
    std::vector<Asset> assets() const {
        return detail::ask_wrapped<dg_asset>(dg_reach_assets, handle()).value();
    }
    std::vector<Asset> roots() const {
        return detail::ask_wrapped<dg_asset>(dg_reach_roots, handle()).value();
    }
    Result<std::vector<Edge>> why(std::string_view id) const {
        return detail::ask_wrapped<dg_edge>(dg_reach_why, handle(), detail::string(id));
    }

  private:
    detail::Owned<dg_reach, dg_reach_destroy> reach_;
};

// See dg_database. Once loaded, many threads may use it at once.
class Database {
  public:
    Database() : database_(detail::create<dg_database>(dg_database_create)) {}
    dg_database* handle() const { return database_.get(); }

    Status build(const DatabaseBuilder& builder) {
        return detail::call(dg_database_build, handle(), builder.handle());
    }
    Status open(std::string_view path) {
        return detail::call(dg_database_open, handle(), detail::string(path));
    }
    // Spares a large file the copy. Nothing may write over it in place while it is mapped.
    Status map(std::string_view path) {
        return detail::call(dg_database_map, handle(), detail::string(path));
    }
    Status from_bytes(const void* content, std::size_t length) {
        return detail::call(dg_database_from_bytes, handle(), content, length);
    }
    // Makes no copy, so the content must outlive the database, and each Reach and Plan of it.
    Status borrow(const void* content, std::size_t length) {
        return detail::call(dg_database_borrow, handle(), content, length, nullptr, nullptr);
    }
    Status save(std::string_view path) const {
        return detail::call(dg_database_save, handle(), detail::string(path));
    }
    // The content of its file. This and the three lists below are empty until it is loaded.
    std::string_view bytes() const {
        const void* start = nullptr;
        std::size_t length = 0;
        dg_database_bytes(handle(), &start, &length);
        return {static_cast<const char*>(start), length};
    }
    std::vector<Asset> assets() const { return list<dg_asset>(dg_database_assets).value(); }
    std::vector<Asset> roots() const { return list<dg_asset>(dg_database_roots).value(); }
    std::vector<Edge> edges() const { return list<dg_edge>(dg_database_edges).value(); }

    bool contains(std::string_view id) const {
        return detail::ask<std::uint32_t>(dg_database_contains, handle(), detail::string(id))
                   .value() != 0;
    }
    Result<Asset> find(std::string_view id) const {
        const auto found = detail::ask<dg_asset>(dg_database_find, handle(), detail::string(id));
        return {found, detail::wrap(found.value())};
    }
    Result<std::vector<Asset>> matching(std::string_view pattern) const {
        return list<dg_asset>(dg_database_matching, pattern);
    }
    Result<std::vector<Edge>> deps(std::string_view id) const {
        return list<dg_edge>(dg_database_deps, id);
    }
    Result<std::vector<Edge>> users(std::string_view id) const {
        return list<dg_edge>(dg_database_users, id);
    }

    // A variant is written "locale=de_AT,quality=hd".
    Result<Entry> resolve(std::string_view id, std::string_view variant = {}) const {
        const auto found = detail::ask<dg_entry>(dg_database_resolve, handle(), detail::string(id),
                                                 detail::string(variant));
        return {found, detail::wrap(found.value())};
    }
    Result<std::vector<Entry>> preload(std::string_view root, std::string_view variant = {}) const {
        return list<dg_entry>(dg_database_preload, root, variant);
    }

    // From ids or patterns, or with none from the database's own roots.
    Result<Reach> used(Array<const std::string_view> starts = {}) const {
        return search(dg_database_used, starts);
    }
    Result<Reach> shipped(Array<const std::string_view> starts = {},
                          std::string_view variant = {}) const {
        return search(dg_database_shipped, starts, detail::string(variant));
    }

    Result<std::vector<std::vector<Edge>>> hard_cycles() const { return cycles({}); }
    // With no kinds, over hard and inline edges.
    Result<std::vector<std::vector<Edge>>> cycles(Array<const EdgeKind> kinds) const {
        std::uint32_t bits = 0;
        for (EdgeKind kind : kinds) bits |= 1u << (std::min)(static_cast<std::uint32_t>(kind), 31u);
        const auto found = detail::ask_once<dg_cycle_edge>(dg_database_cycles, handle(), bits);
        std::vector<std::vector<Edge>> all;
        for (const dg_cycle_edge& it : found.value()) {
            all.resize(it.cycle + 1);
            all.back().push_back(detail::wrap(it.edge));
        }
        return {found, std::move(all)};
    }

    Result<Patch> patch(const Database& old, std::string_view variant = {}) const {
        const auto found = detail::ask_once<dg_patch_file>(dg_database_patch, handle(),
                                                           old.handle(), detail::string(variant));
        Patch all;
        for (const dg_patch_file& it : found.value()) {
            auto& files = it.kind == DG_PATCH_ADDED     ? all.added
                          : it.kind == DG_PATCH_CHANGED ? all.changed
                                                        : all.removed;
            files.push_back({detail::view(it.file), it.old_bytes, it.new_bytes, std::nullopt});
            if (it.cause.from.length > 0) files.back().cause = detail::wrap(it.cause);
        }
        return {found, std::move(all)};
    }

    Result<Plan> plan(Array<const Package> packages, Share share = Share::no) const {
        struct Lowered {
            std::vector<dg_string> roots, required;
            dg_package_desc desc;
        };
        std::vector<Lowered> lowered(packages.size());
        std::vector<const dg_package_desc*> descs;
        for (const Package& package : packages) {
            Lowered& it = lowered[descs.size()];
            it.roots = detail::strings(package.roots);
            it.required = detail::strings(package.required);
            it.desc = {sizeof it.desc,
                       detail::string(package.name),
                       it.roots.data(),
                       it.roots.size(),
                       it.required.data(),
                       it.required.size(),
                       detail::string(package.variant),
                       !package.is_released};
            descs.push_back(&it.desc);
        }
        const auto made =
            detail::ask<dg_plan*>(dg_database_plan, handle(), descs.data(), descs.size(),
                                  sizeof descs[0], static_cast<std::uint32_t>(share));
        return {made, Plan(made.value())};
    }

  private:
    template <class C, class Function, class... Texts>
    Result<std::vector<decltype(detail::wrap(C{}))>> list(Function function, Texts... texts) const {
        return detail::ask_wrapped<C>(function, handle(), detail::string(texts)...);
    }
    template <class Function, class... Arguments>
    Result<Reach> search(Function function, Array<const std::string_view> starts,
                         Arguments... arguments) const {
        const std::vector<dg_string> ids = detail::strings(starts);
        const auto made = detail::ask<dg_reach*>(function, handle(), ids.data(), ids.size(),
                                                 sizeof(dg_string), arguments...);
        return {made, Reach(made.value())};
    }

    detail::Owned<dg_database, dg_database_destroy> database_;
};

}  // namespace dg

#endif
