// Making a database from an engine's own data.
#ifndef DEPGRAPH_DATABASE_BUILDER_HPP
#define DEPGRAPH_DATABASE_BUILDER_HPP

#include "asset.hpp"

namespace dg {

// An asset to add: see dg_asset_desc. It only borrows its texts.
class AssetDesc {
  public:
    explicit AssetDesc(std::string_view id) { desc_.id = detail::string(id); }
    AssetDesc& file(std::string_view path) { return desc_.file = detail::string(path), *this; }
    AssetDesc& no_file() { return desc_.has_no_file = 1, *this; }
    AssetDesc& bytes(std::uint64_t size) { return desc_.bytes = size, *this; }
    AssetDesc& digest(std::uint64_t hash) { return desc_.digest = hash, *this; }
    AssetDesc& root() { return desc_.is_root = 1, *this; }
    const dg_asset_desc& descriptor() const { return desc_; }

  private:
    dg_asset_desc desc_ = detail::sized<dg_asset_desc>();
};

// Where a reference is written. An empty file means the referrer, and line 0 no line.
struct Place {
    std::string_view file;
    std::size_t line = 0;
};

// Takes assets and edges in any order, for Database::build.
class DatabaseBuilder {
  public:
    DatabaseBuilder() : builder_(detail::create<dg_database_builder>(dg_database_builder_create)) {}
    dg_database_builder* handle() const { return builder_.get(); }

    Status asset(const AssetDesc& desc) {
        return detail::call(dg_database_builder_add_asset, handle(), &desc.descriptor());
    }
    Status asset(std::string_view id, std::uint64_t bytes = 0) {
        return asset(AssetDesc(id).bytes(bytes));
    }

    Status edge(std::string_view from, std::string_view to, EdgeKind kind, Place at = {}) {
        return add(describe(from, to, kind, at));
    }
    // `from` needs every asset whose id matches.
    Status pattern(std::string_view from, std::string_view to, EdgeKind kind, Place at = {}) {
        dg_edge_desc desc = describe(from, to, kind, at);
        desc.is_pattern = 1;
        return add(desc);
    }
    // For a choice such as "locale=de", `to` stands for `id`.
    Status variant(std::string_view id, std::string_view choice, std::string_view to,
                   Place at = {}) {
        dg_edge_desc desc = describe(id, to, EdgeKind::variant, at);
        desc.variant = detail::string(choice);
        return add(desc);
    }

  private:
    static dg_edge_desc describe(std::string_view from, std::string_view to, EdgeKind kind,
                                 Place at) {
        auto desc = detail::sized<dg_edge_desc>();
        desc.from = detail::string(from);
        desc.to = detail::string(to);
        desc.kind = static_cast<std::uint32_t>(kind);
        desc.file = detail::string(at.file);
        desc.line = at.line;
        return desc;
    }
    Status add(const dg_edge_desc& desc) {
        return detail::call(dg_database_builder_add_edge, handle(), &desc);
    }

    detail::Owned<dg_database_builder, dg_database_builder_destroy> builder_;
};

}  // namespace dg

#endif
