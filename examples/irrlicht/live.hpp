// Hot reload: what `depgraph bake --watch` publishes becomes the truck's paint.
#pragma once

#include <depgraph.hpp>
#include <map>
#include <string>

#include "stage.hpp"

class LiveAssets {
  public:
    LiveAssets(Stage& stage, dg::Graph& graph, std::string project)
        : stage_(stage), project_(std::move(project)) {
        // The game holds only the material, and the image comes with that.
        const dg::Node repaint = graph.node("repaint").pinned().on_change().add([this] {
            if (!loader_.progress(material_)->is_usable) return;
            stage_.paint_truck(textures_["art/paint.png"]);
            repaints_++;
        });
        loader_.on_arrival(material_, graph.wake_handle(repaint));
    }

    // The game calls this between two frames.
    void update() {
        loader_.mount_if_changed("project", project_ + "/.depgraph/live.db");
        while (const auto task = loader_.poll()) {
            if (task->kind == dg::TaskKind::unload) {
                stage_.free(std::exchange(textures_[task->id], nullptr));
            } else if (task->id == "truck.mtl") {
                loader_.finish(*task);
            } else if (auto* texture = stage_.load(project_ + '/' + task->file)) {
                stage_.free(std::exchange(textures_[task->id], texture));
                loader_.finish(*task);
            } else {
                std::cerr << "rockets: " << task->file << " is no image\n";
                loader_.fail(*task, "it is no image");
            }
        }
    }

    int repaints() const { return repaints_; }

  private:
    Stage& stage_;
    std::string project_;
    dg::Loader loader_;
    dg::AssetHandle material_ = loader_.acquire("truck.mtl");
    std::map<std::string, irr::video::ITexture*> textures_;
    int repaints_ = 0;
};
