// The contenders' side of the protocol in contender/src/lib.rs.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <vector>

using List = std::span<const std::uint32_t>;

// A workload file. The lists that it gives out point into it.
class Lists {
  public:
    explicit Lists(const char* path) : words_(std::filesystem::file_size(path) / 4) {
        std::ifstream(path, std::ios::binary)
            .read(reinterpret_cast<char*>(words_.data()),
                  static_cast<std::streamsize>(words_.size() * 4));
    }

    bool at_end() const { return at_ == words_.size(); }

    List next() {
        const List list(words_.data() + at_ + 1, words_.at(at_));
        at_ += 1 + list.size();
        return list;
    }

  private:
    std::vector<std::uint32_t> words_;
    std::size_t at_ = 0;
};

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
