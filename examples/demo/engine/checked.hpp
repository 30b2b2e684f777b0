// The engine's way with errors.
#pragma once

#include <stdexcept>

// Throws the message of a call that failed.
template <class Result>
Result checked(Result result) {
    if (!result.ok()) throw std::runtime_error(result.message());
    return result;
}
