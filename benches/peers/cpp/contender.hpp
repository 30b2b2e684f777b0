// The contenders' side of the protocol in contender/src/lib.rs.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

inline std::vector<std::uint32_t> read_words(const char* path) {
    std::vector<std::uint32_t> words(std::filesystem::file_size(path) / 4);
    std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(words.data()),
              static_cast<std::streamsize>(words.size() * 4));
    return words;
}

// `frame(index)` runs one frame, and `results()` prints numbers, each followed by a space.
template <class Frame, class Results>
void serve(Frame frame, Results results) {
    std::cout.precision(9);
    for (std::string command; std::cin >> command; std::cout << std::endl) {
        if (command != "time") {
            results();
            continue;
        }
        std::size_t first = 0, count = 0;
        std::cin >> first >> count;
        std::vector<std::chrono::duration<double, std::micro>> times(count);
        for (auto& time : times) {
            const auto start = std::chrono::steady_clock::now();
            frame(first++);
            time = std::chrono::steady_clock::now() - start;
        }
        for (const auto time : times) std::cout << time.count() << ' ';
    }
}
