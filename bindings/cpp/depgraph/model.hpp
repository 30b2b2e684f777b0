// glTF hierarchies and animations.
#ifndef DEPGRAPH_MODEL_HPP
#define DEPGRAPH_MODEL_HPP

#include "scene.hpp"

namespace dg {

struct Clip {
    // Good for as long as the model.
    std::string_view name;
    float duration;
};

// The nodes and node animations of one glTF file. Once loaded, many threads may use it at once.
class Model {
  public:
    Model() : model_(detail::create<dg_model>(dg_model_create)) {}
    dg_model* handle() const { return model_.get(); }

    Status open(std::string_view path) {
        return detail::call(dg_model_open, handle(), detail::string(path));
    }
    Status from_bytes(const void* bytes, std::size_t length, std::string_view folder = {}) {
        return detail::call(dg_model_from_bytes, handle(), bytes, length, detail::string(folder));
    }

    // A copy of the template: every node by its glTF index, in the rest pose. Empty until loaded.
    Template hierarchy() const {
        const dg_template found =
            detail::describe<dg_template>(dg_model_template, handle()).value();
        return {{found.parents, found.parents + found.count},
                {found.locals, found.locals + found.count}};
    }
    Result<std::string_view> node_name(std::size_t index) const {
        const auto result = detail::ask<dg_string>(dg_model_node_name, handle(), index);
        return {result, detail::view(result.value())};
    }

    std::size_t clip_count() const {
        return detail::ask<std::size_t>(dg_model_clip_count, handle()).value();
    }
    Result<Clip> clip(std::size_t index) const {
        const auto result = detail::describe<dg_clip>(dg_model_clip, handle(), index);
        return {result, Clip{detail::view(result.value().name),
                             static_cast<float>(result.value().duration)}};
    }
    // Overwrites the parts of `locals` that the clip targets: start from the template's.
    Status sample(std::size_t clip_index, float time, Array<dg_transform> locals) const {
        return detail::call(dg_model_sample, handle(), clip_index, time, locals.data(),
                            locals.size(), locals.stride());
    }

  private:
    detail::Owned<dg_model, dg_model_destroy> model_;
};

}  // namespace dg

#endif
