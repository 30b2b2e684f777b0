// Pixels with depth, and writing them as a PNG.
#pragma once

#include <string>
#include <vector>

struct Colour {
    float red, green, blue;
};

inline Colour mix(Colour a, Colour b, float share) {
    return {a.red + (b.red - a.red) * share, a.green + (b.green - a.green) * share,
            a.blue + (b.blue - a.blue) * share};
}

class Image {
  public:
    Image(int columns, int rows);

    const int width, height;

    // Keeps the nearer of what is there and this. A pixel outside the image is ignored.
    void plot(int x, int y, float depth, Colour colour);
    // Averages blocks of `shrink` by `shrink` pixels, which smooths the edges.
    void save(const std::string& path, int shrink) const;

  private:
    struct Pixel {
        float depth;
        Colour colour;
    };
    std::size_t index(int x, int y) const { return static_cast<std::size_t>(y * width + x); }

    std::vector<Pixel> pixels_;
};
