// The Irrlicht side: a window, a landscape and some models. It knows nothing of depgraph.
#pragma once

#include <irrlicht.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

enum class Model { truck, launcher, rocket, drone, smoke, flame };

constexpr float road_radius = 120;

struct Puff {
    static constexpr float life = 0.9f;

    irr::core::vector3df at;
    bool is_blast = false;
    float age = 0;
};

class Stage {
  public:
    // The software renderer has no anti-aliasing, so a screenshot is drawn large and shrunk.
    explicit Stage(unsigned zoom) {
        irr::SIrrlichtCreationParameters parameters;
        parameters.DriverType = irr::video::EDT_BURNINGSVIDEO;
        parameters.WindowSize = {width * zoom, height * zoom};
        parameters.Bits = 32;
        parameters.LoggingLevel = irr::ELL_ERROR;
        device_.reset(irr::createDeviceEx(parameters));
        if (!device_)
            throw std::runtime_error("cannot open a window; with no display, use xvfb-run");
        device_->setWindowCaption(L"depgraph in Irrlicht");
        video_ = device_->getVideoDriver();
        scene_ = device_->getSceneManager();

        const irr::scene::IGeometryCreator& shapes = *scene_->getGeometryCreator();
        cube_.reset(shapes.createCubeMesh({1, 1, 1}));
        ball_.reset(shapes.createSphereMesh(0.5f, 10, 8));
        cone_.reset(shapes.createConeMesh(0.5f, 1, 10));
        // The cube's corners share their normals, which would shade it like a ball.
        cube_.reset(scene_->getMeshManipulator()->createMeshUniquePrimitives(cube_.get()));
        scene_->getMeshManipulator()->recalculateNormals(cube_.get());

        camera_ = scene_->addCameraSceneNode();
        camera_->setFOV(0.9f);
        add_sky();
        add_landscape();
    }

    bool is_open() { return device_->run(); }

    void clear() {
        for (auto& [model, copies] : copies_) {
            for (Node* node : copies.nodes) node->setVisible(false);
            copies.shown = 0;
        }
    }

    void look_from(const irr::core::matrix4& world) {
        Vector target(0, 0, 1);
        world.transformVect(target);
        camera_->setPosition(world.getTranslation());
        camera_->setTarget(target);
    }

    void show(Model model, const irr::core::matrix4& world) {
        Copies& copies = copies_[model];
        if (copies.shown == copies.nodes.size()) {
            // Of Irrlicht's nodes, only this kind takes a whole matrix.
            build(model, copies.nodes.emplace_back(scene_->addDummyTransformationSceneNode()));
        }
        auto* node = copies.nodes[copies.shown++];
        node->getRelativeTransformationMatrix() = world;
        node->setVisible(true);
    }

    void show(const Puff& puff) {
        const float swell = std::sin(irr::core::PI * std::sqrt(puff.age / Puff::life));
        irr::core::matrix4 world;
        world.setScale(std::max(swell, 0.01f) * (puff.is_blast ? 3.5f : 0.7f));
        world.setTranslation(puff.at);
        show(puff.is_blast || puff.age < 0.08f ? Model::flame : Model::smoke, world);
    }

    // Null if the file is no image.
    irr::video::ITexture* load(const std::string& path) {
        const Owned<irr::video::IImage> image(video_->createImageFromFile(path.c_str()));
        return image ? video_->addTexture(std::to_string(textures_++).c_str(), image.get())
                     : nullptr;
    }

    void free(irr::video::ITexture* texture) {
        if (texture == paint_) paint_truck(nullptr);
        video_->removeTexture(texture);
    }

    // With null, it has its plain colour.
    void paint_truck(irr::video::ITexture* texture) {
        paint_ = texture;
        for (Node* panel : panels_) {
            tint(panel, texture ? Colour(0xffffffff) : Colour(plain_paint));
            panel->setMaterialTexture(0, texture);
        }
    }

    void draw() {
        video_->beginScene();
        scene_->drawAll();
        video_->endScene();
    }

    void save(const std::string& path) {
        const Owned<irr::video::IImage> large(video_->createScreenShot());
        if (!large) throw std::runtime_error("cannot read the picture back");
        const Owned<irr::video::IImage> small(
            video_->createImage(irr::video::ECF_R8G8B8, {width, height}));
        large->copyToScalingBoxFilter(small.get());
        if (!video_->writeImageToFile(small.get(), path.c_str())) {
            throw std::runtime_error("cannot write " + path +
                                     "; name a .png in a folder that exists");
        }
    }

  private:
    using Node = irr::scene::ISceneNode;
    using Vector = irr::core::vector3df;
    using Colour = irr::video::SColor;

    struct Drop {
        void operator()(irr::IReferenceCounted* object) const { object->drop(); }
    };
    template <class T>
    using Owned = std::unique_ptr<T, Drop>;
    using Mesh = Owned<irr::scene::IMesh>;

    struct Copies {
        std::vector<irr::scene::IDummyTransformationSceneNode*> nodes;
        std::size_t shown = 0;
    };

    static constexpr unsigned width = 800, height = 450, plain_paint = 0xfff07820;

    Node* add(Node* parent, const Mesh& mesh, Colour colour, Vector at, Vector size,
              Vector degrees = {}) {
        return tint(scene_->addMeshSceneNode(mesh.get(), parent, -1, at, degrees, size), colour);
    }

    static Node* tint(Node* node, Colour colour) {
        for (unsigned index = 0; index < node->getMaterialCount(); index++) {
            irr::video::SMaterial& material = node->getMaterial(index);
            material.AmbientColor = material.DiffuseColor = colour;
            // In place of ambient light, which this renderer adds without the material's colour.
            material.EmissiveColor = colour.getInterpolated(0xff000000, 0.55f);
            material.NormalizeNormals = true;
        }
        return node;
    }

    void build(Model model, Node* root) {
        const Colour dark(0xff2a2d33), steel(0xffb8bec8), red(0xffd82828);
        switch (model) {
            case Model::truck:
                panels_.push_back(add(root, cube_, plain_paint, {0, 1.15f, 0}, {2.3f, 0.8f, 5.2f}));
                add(root, cube_, 0xff284868, {0, 1.85f, 0.9f}, {2, 0.6f, 1.5f});
                panels_.push_back(
                    add(root, cube_, plain_paint, {0, 2.2f, 0.9f}, {2.1f, 0.12f, 1.7f}));
                paint_truck(paint_);
                add(root, cube_, dark, {0, 1.85f, -1.2f}, {0.6f, 0.6f, 0.6f});
                add(root, cube_, steel, {0, 0.8f, 0}, {2.1f, 0.2f, 5.6f});
                add(root, cube_, 0xff303236, {0, 0.1f, 0}, {2.9f, 0.02f, 5.6f});
                for (const float x : {-1.2f, 1.2f}) {
                    add(root, cube_, red, {0.75f * x, 1.3f, -2.6f}, {0.35f, 0.2f, 0.1f});
                    for (const float z : {-1.7f, -0.4f, 1.7f}) {
                        add(root, ball_, dark, {x, 0.7f, z}, {0.6f, 1.25f, 1.25f});
                        add(root, ball_, steel, {1.2f * x, 0.7f, z}, {0.2f, 0.55f, 0.55f});
                    }
                }
                break;
            case Model::launcher:
                for (const float x : {-0.4f, 0.4f}) {
                    add(root, cube_, 0xff68785a, {x, 0.1f, 0}, {0.65f, 0.6f, 2});
                    add(root, ball_, red, {x, 0.1f, 1}, {0.45f, 0.45f, 0.8f});
                }
                break;
            case Model::rocket:
                add(root, ball_, dark, {0, 0, 0.7f}, {0.5f, 0.5f, 2});
                add(root, cone_, red, {0, 0, 1.2f}, {0.55f, 0.9f, 0.55f}, {90, 0, 0});
                add(root, cube_, red, {}, {1.1f, 0.06f, 0.45f});
                add(root, cube_, red, {}, {0.06f, 1.1f, 0.45f});
                break;
            case Model::drone:
                add(root, ball_, 0xff584880, {}, {4, 0.9f, 4});
                add(root, ball_, 0xff70f0e0, {0, 0.5f, 0}, {1.7f, 1.4f, 1.7f});
                break;
            case Model::smoke:
                add(root, ball_, 0xff707070, {}, {1, 1, 1})->getMaterial(0).EmissiveColor =
                    0xffb0b0b8;
                break;
            case Model::flame:
                add(root, ball_, 0xffffb020, {}, {1, 1, 1})->getMaterial(0).EmissiveColor =
                    0xfff06000;
                break;
        }
    }

    void add_sky() {
        constexpr unsigned size = 256;
        const Owned<irr::video::IImage> image(
            video_->createImage(irr::video::ECF_A8R8G8B8, {size, size}));
        for (unsigned y = 0; y < size; y++) {
            const float haze = std::pow(std::min(static_cast<float>(y) / (size / 2), 1.0f), 4.0f);
            const Colour colour = Colour(0xffd8e8f0).getInterpolated(0xff3070c8, haze);
            for (unsigned x = 0; x < size; x++) image->setPixel(x, y, colour);
        }
        video_->setTextureCreationFlag(irr::video::ETCF_CREATE_MIP_MAPS, false);
        scene_->addSkyDomeSceneNode(video_->addTexture("sky", image.get()), 16, 16, 1, 2);

        auto* sun = scene_->addLightSceneNode(nullptr, {}, {0.6f, 0.58f, 0.5f});
        sun->setLightType(irr::video::ELT_DIRECTIONAL);
        sun->setRotation({50, -20, 0});
    }

    void add_landscape() {
        // The standard fixes this engine's numbers, and not those of a distribution.
        std::minstd_rand random;
        const auto between = [&](float low, float high) {
            return low + (high - low) * static_cast<float>(random() % 1000) / 1000;
        };
        const auto around = [](float degrees, float radius, float y) {
            Vector at(radius, y, 0);
            at.rotateXZBy(degrees);
            return at;
        };

        add(nullptr, cube_, 0xff68a048, {0, -0.5f, 0}, {2400, 1, 2400});
        for (int step = 0; step < 120; step++) {
            const float degrees = 3 * static_cast<float>(step);
            const Vector along(0, -degrees, 0);
            add(nullptr, cube_, 0xff585a60, around(degrees, road_radius, 0), {10, 0.1f, 6.7f},
                along);
            add(nullptr, cube_, 0xffe8e8d8, around(degrees, road_radius - 2, 0),
                {0.25f, 0.16f, 2.5f}, along);
            for (const float side : {-1.0f, 1.0f}) {
                const float tall = between(4, 8);
                const Vector at = around(degrees + side, road_radius + side * between(14, 100), 1);
                add(nullptr, cube_, 0xff684828, at, {0.5f, 2, 0.5f});
                add(nullptr, cone_, 0xff2c6c3c, at, {tall / 2, tall, tall / 2});
            }
        }
        for (int step = 0; step < 36; step++) {
            const float degrees = 10 * static_cast<float>(step), tall = between(50, 130);
            add(nullptr, cone_, 0xffa0b4d4, around(degrees, 950, 0),
                {3.5f * tall, tall, 3.5f * tall});
            add(nullptr, ball_, 0xff6c9c68, around(degrees + 5, between(450, 600), 0),
                {200, between(20, 55), 200});
        }
    }

    Owned<irr::IrrlichtDevice> device_;
    irr::video::IVideoDriver* video_ = nullptr;
    irr::scene::ISceneManager* scene_ = nullptr;
    irr::scene::ICameraSceneNode* camera_ = nullptr;
    Mesh cube_, ball_, cone_;
    std::map<Model, Copies> copies_;
    std::vector<Node*> panels_;
    irr::video::ITexture* paint_ = nullptr;
    unsigned textures_ = 0;
};
