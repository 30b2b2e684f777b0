#include "image.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <stdexcept>

namespace {

std::string big_endian(std::size_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
            static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string chunk(const char* type, const std::string& data) {
    const std::string body = type + data;
    std::uint32_t crc = 0xffffffff;
    for (const char byte : body) {
        crc ^= static_cast<unsigned char>(byte);
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return big_endian(data.size()) + body + big_endian(~crc);
}

// A zlib stream of stored blocks: larger than need be, but it takes no library.
std::string zlib_stored(const std::string& data) {
    std::string stream = "\x78\x01";
    for (std::size_t start = 0; start < data.size(); start += 0xffff) {
        const std::size_t size = std::min<std::size_t>(0xffff, data.size() - start);
        stream += static_cast<char>(start + size == data.size());
        for (const std::size_t byte : {size, size >> 8, ~size, ~size >> 8})
            stream += static_cast<char>(byte);
        stream.append(data, start, size);
    }
    std::uint32_t low = 1, high = 0;
    for (const char byte : data) {
        low = (low + static_cast<unsigned char>(byte)) % 65521;
        high = (high + low) % 65521;
    }
    return stream + big_endian(high << 16 | low);
}

}  // namespace

Image::Image(int columns, int rows)
    : width(columns), height(rows), pixels_(index(0, rows), {INFINITY, {0, 0, 0}}) {}

void Image::plot(int x, int y, float depth, Colour colour) {
    if (x < 0 || y < 0 || x >= width || y >= height) return;
    if (Pixel& pixel = pixels_[index(x, y)]; depth <= pixel.depth) pixel = {depth, colour};
}

void Image::save(const std::string& path, int shrink) const {
    std::string rows;
    for (int y = 0; y + shrink <= height; y += shrink) {
        rows += '\0';
        for (int x = 0; x + shrink <= width; x += shrink) {
            Colour mean{};
            for (int at = 0; at < shrink * shrink; at++) {
                mean = mix(mean, pixels_[index(x + at % shrink, y + at / shrink)].colour,
                           1 / static_cast<float>(at + 1));
            }
            for (const float level : {mean.red, mean.green, mean.blue})
                rows += static_cast<char>(std::lround(std::clamp(level, 0.0f, 1.0f) * 255));
        }
    }
    // Eight bits a channel, RGB, not interlaced.
    const std::string header = big_endian(static_cast<std::size_t>(width / shrink)) +
                               big_endian(static_cast<std::size_t>(height / shrink)) +
                               std::string("\x08\x02\0\0\0", 5);
    std::ofstream file(path, std::ios::binary);
    file << "\x89PNG\r\n\x1a\n"
         << chunk("IHDR", header) << chunk("IDAT", zlib_stored(rows)) << chunk("IEND", "");
    if (!file.flush())
        throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
}
