#include "picture.hpp"

#include "image.hpp"
#include "shape.hpp"

namespace {

constexpr int oversampling = 2;
constexpr Colour haze{0.86f, 0.90f, 0.95f}, zenith{0.50f, 0.66f, 0.90f};
constexpr Colour hero_colour{0.95f, 0.35f, 0.05f};
constexpr Colour rocket_colour{0.80f, 0.0f, 0.20f}, flame_colour{1.0f, 0.80f, 0.10f};
constexpr Colour metal_colour{0.12f, 0.13f, 0.15f}, plate_colour{0.20f, 0.62f, 0.25f};
constexpr Colour crowd_colours[] = {
    {0.10f, 0.25f, 0.55f}, {0.05f, 0.42f, 0.42f}, {0.35f, 0.22f, 0.55f}};

class Painter {
  public:
    Painter(Image& image, const dg::Matrix4x4& camera)
        : image_(image), camera_(camera), focus_(Renderer::focus * oversampling) {}

    void backdrop() {
        const Point eye = column(camera_, 3);
        for (int y = 0; y < image_.height; y++) {
            for (int x = 0; x < image_.width; x++) {
                const Point ray =
                    column(camera_, 0) * (static_cast<float>(x - image_.width / 2) / focus_) +
                    column(camera_, 1) * (static_cast<float>(image_.height / 2 - y) / focus_) -
                    column(camera_, 2);
                Colour colour = mix(haze, zenith, std::clamp(ray.y * 3, 0.0f, 1.0f));
                if (ray.y < -1e-4f) {
                    const float depth = -eye.y / ray.y;
                    const Point floor = eye + ray * depth;
                    const float shade =
                        std::fmod(std::floor(floor.x) + std::floor(floor.z), 2.0f) == 0 ? 0.74f
                                                                                        : 0.80f;
                    colour = hazy({shade, shade + 0.02f, shade}, depth);
                }
                image_.plot(x, y, INFINITY, colour);
            }
        }
    }

    // A row of balls, which is a capsule to the eye.
    void bone(Point from, Point to, float radius, Colour colour) {
        const Point a = project(from), b = project(to);
        if (!(a.z > Renderer::near_plane && b.z > Renderer::near_plane)) return;
        const float pixels = std::hypot(b.x - a.x, b.y - a.y);
        const int steps = pixels < 4000 ? static_cast<int>(pixels) : 0;
        for (int step = 0; step <= steps; step++) {
            ball(a + (b - a) * (static_cast<float>(step) / static_cast<float>(steps + 1)), radius,
                 colour);
        }
    }

  private:
    static Colour hazy(Colour colour, float depth) {
        return mix(haze, colour, std::exp(-depth / 45));
    }

    // Pixel coordinates, and the depth.
    Point project(Point point) const {
        const Point offset = point - column(camera_, 3);
        const float depth = -dot(offset, column(camera_, 2));
        return {
            static_cast<float>(image_.width / 2) + dot(offset, column(camera_, 0)) * focus_ / depth,
            static_cast<float>(image_.height / 2) -
                dot(offset, column(camera_, 1)) * focus_ / depth,
            depth};
    }

    void ball(Point centre, float radius, Colour colour) {
        if (!(std::abs(centre.x) < 1e4f && std::abs(centre.y) < 1e4f)) return;
        const float size = radius * focus_ / centre.z;
        const int reach = static_cast<int>(size), x = static_cast<int>(centre.x),
                  y = static_cast<int>(centre.y);
        colour = hazy(colour, centre.z);
        for (int dy = -reach; dy <= reach; dy++) {
            for (int dx = -reach; dx <= reach; dx++) {
                if (static_cast<float>(dx * dx + dy * dy) <= size * size)
                    image_.plot(x + dx, y + dy, centre.z, colour);
            }
        }
    }

    Image& image_;
    const dg::Matrix4x4& camera_;
    float focus_;
};

void paint_figures(Painter& painter, const Crowd& crowd, const Renderer& renderer) {
    const std::vector<std::uint32_t> parents = crowd.model().hierarchy().parents;
    const dg::Matrix3x4* worlds = renderer.joints().data();
    for (const dg::Draw& figure : renderer.figures()) {
        const Colour colour =
            figure.user_state == 0 ? hero_colour : crowd_colours[figure.user_state % 3];
        for (std::size_t joint = 0; joint < parents.size(); joint++) {
            const Point at = position(worlds[joint]);
            const std::uint32_t parent = parents[joint];
            painter.bone(at, at, shape(figure) == Shape::jointed_figure ? 0.04f : 0.02f, colour);
            // A rig's controls hang from its root, and lines to them would hide the figure.
            if (parent != dg::no_parent && !crowd.is_at_origin(parent))
                painter.bone(position(worlds[parent]), at, 0.02f, colour);
        }
        worlds += parents.size();
    }
}

void paint_prop(Painter& painter, const dg::Draw& prop) {
    const auto at = [&](float x, float y, float z) {
        return column(prop.world, 3) + column(prop.world, 0) * x + column(prop.world, 1) * y +
               column(prop.world, 2) * z;
    };
    if (shape(prop) == Shape::plate) {
        painter.bone(at(-0.12f, 0, 0), at(0.12f, 0, 0), 0.035f, plate_colour);
        return;
    }
    if (shape(prop) == Shape::drone) {
        painter.bone(at(0, 0, 0), at(0, 0, 0), 0.14f, metal_colour);
        painter.bone(at(-0.3f, 0.12f, 0), at(0.3f, 0.12f, 0), 0.025f, metal_colour);
        painter.bone(at(0, 0.12f, -0.3f), at(0, 0.12f, 0.3f), 0.025f, metal_colour);
        return;
    }
    // A rocket's nose is at its origin, and points along -Z.
    painter.bone(at(0, 0, 0), at(0, 0, 0.12f), 0.035f, rocket_colour);
    painter.bone(at(0, 0, 0.12f), at(0, 0, 0.6f), 0.07f, rocket_colour);
    for (const float side : {-0.17f, 0.17f}) {
        painter.bone(at(0, 0, 0.42f), at(side, 0, 0.66f), 0.025f, rocket_colour);
        painter.bone(at(0, 0, 0.42f), at(0, side, 0.66f), 0.025f, rocket_colour);
    }
    painter.bone(at(0, 0, 0.68f), at(0, 0, 0.95f), 0.04f, flame_colour);
}

}  // namespace

void save_picture(const Crowd& crowd, const Renderer& renderer, const std::string& path) {
    Image image(Renderer::width * oversampling, Renderer::height * oversampling);
    Painter painter(image, renderer.camera());
    painter.backdrop();
    paint_figures(painter, crowd, renderer);
    for (const dg::Draw& prop : renderer.props()) paint_prop(painter, prop);
    image.save(path, oversampling);
}
