// The names in a model's file.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

inline std::string lower_case(std::string_view name) {
    std::string text(name);
    for (char& letter : text)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

// A file's names must not steer the terminal.
inline std::string printable(std::string_view name) {
    std::string text(name);
    std::replace_if(
        text.begin(), text.end(), [](unsigned char byte) { return byte < 32 || byte == 127; }, '?');
    return text;
}
