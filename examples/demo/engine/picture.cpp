#include "picture.hpp"

#include "image.hpp"

namespace {

constexpr int oversampling = 2;
constexpr float near_plane = 0.5f;
constexpr Colour haze{0.86f, 0.90f, 0.95f}, zenith{0.50f, 0.66f, 0.90f};
constexpr Colour hero_colour{0.95f, 0.35f, 0.05f};
constexpr Colour crowd_colours[] = {
    {0.10f, 0.25f, 0.55f}, {0.05f, 0.42f, 0.42f}, {0.35f, 0.22f, 0.55f}};

class Painter {
  public:
    Painter(Image& image, const dg::Matrix4x4& camera)
        : image_(image), camera_(camera), focus_(static_cast<float>(image.height)) {}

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
        if (!(a.z > near_plane && b.z > near_plane)) return;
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

}  // namespace

void save_picture(const Game& game, const std::string& path) {
    Image image(1280 * oversampling, 720 * oversampling);
    Painter painter(image, game.drawn_camera());
    painter.backdrop();
    const std::vector<std::uint32_t> parents = game.crowd().model().hierarchy().parents;
    const auto& worlds = game.drawn_joints();
    for (std::size_t joint = 0; joint < worlds.size(); joint++) {
        const std::size_t figure = joint / parents.size(), parent = parents[joint % parents.size()];
        const Colour colour = figure == 0 ? hero_colour : crowd_colours[figure % 3];
        const Point at = position(worlds[joint]);
        painter.bone(at, at, 0.04f, colour);
        // A rig's controls hang from its root, and lines to them would hide the figure.
        if (parent != dg::no_parent && !game.crowd().is_at_origin(parent))
            painter.bone(position(worlds[figure * parents.size() + parent]), at, 0.02f, colour);
    }
    image.save(path, oversampling);
}
