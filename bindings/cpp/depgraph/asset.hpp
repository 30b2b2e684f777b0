// What a database answers with. The views are good for as long as it is.
#ifndef DEPGRAPH_ASSET_HPP
#define DEPGRAPH_ASSET_HPP

#include <optional>

#include "status.hpp"

namespace dg {

enum class EdgeKind : std::uint32_t {
    hard = DG_EDGE_HARD,
    soft = DG_EDGE_SOFT,
    variant = DG_EDGE_VARIANT,
    inlined = DG_EDGE_INLINE,
    source = DG_EDGE_SOURCE,
    editor = DG_EDGE_EDITOR,
};

// See dg_asset.
struct Asset {
    std::string_view id, file;
    std::uint64_t bytes, digest;
    std::size_t index;
    bool is_root;
};

// See dg_edge.
struct Edge {
    std::string_view from, to, variant, file;
    std::uint32_t line;
    EdgeKind kind;
};

// An id and the file that stands for it.
struct Entry {
    std::string_view id, file;
    std::uint64_t bytes;
};

// See dg_patch_file.
struct PatchFile {
    std::string_view file;
    std::uint64_t old_bytes, new_bytes;
    std::optional<Edge> cause;
};

// The files that differ between what two databases ship.
struct Patch {
    std::vector<PatchFile> added, changed, removed;
};

namespace detail {

inline Asset wrap(const dg_asset& it) {
    return {view(it.id), view(it.file), it.bytes, it.digest, it.index, it.is_root != 0};
}
inline Edge wrap(const dg_edge& it) {
    return {view(it.from), view(it.to), view(it.variant),
            view(it.file), it.line,     static_cast<EdgeKind>(it.kind)};
}
inline Entry wrap(const dg_entry& it) { return {view(it.id), view(it.file), it.bytes}; }
inline std::string_view wrap(dg_string text) { return view(text); }

// As ask_list, but most answers fit the first guess, and are then worked out only once.
template <class C, class Function, class Object, class... Arguments>
Result<std::vector<C>> ask_once(Function function, Object* object, Arguments... arguments) {
    for (std::vector<C> items(256);;) {
        const std::size_t room = items.size();
        std::size_t count = 0;
        Status outcome =
            call(function, object, arguments..., items.data(), room, sizeof(C), &count);
        items.resize(count);
        if (count <= room) return {std::move(outcome), std::move(items)};
    }
}

template <class C, class... Arguments>
auto ask_wrapped(Arguments... arguments) -> Result<std::vector<decltype(wrap(C{}))>> {
    const Result<std::vector<C>> found = ask_once<C>(arguments...);
    std::vector<decltype(wrap(C{}))> items;
    items.reserve(found.value().size());
    for (const C& item : found.value()) items.push_back(wrap(item));
    return {found, std::move(items)};
}

template <class Texts>
std::vector<dg_string> strings(const Texts& texts) {
    std::vector<dg_string> all;
    for (std::string_view text : texts) all.push_back(string(text));
    return all;
}

}  // namespace detail
}  // namespace dg

#endif
