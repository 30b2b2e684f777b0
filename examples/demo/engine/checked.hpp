// The engine's way with errors.
#pragma once

#include <depgraph.hpp>
#include <stdexcept>

// Throws the message of a call that failed.
inline void checked(const dg::Status& status) {
    if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T checked(dg::Result<T> result) {
    checked(static_cast<const dg::Status&>(result));
    return std::move(result).value();
}
