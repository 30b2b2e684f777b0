// An engine's own field, whose uses the audit sees.
#ifndef DEPGRAPH_AUDITED_HPP
#define DEPGRAPH_AUDITED_HPP

#include <atomic>

#include "context.hpp"

namespace dg {

namespace detail {

// A copy is other data, and a move is the same data in another place. An address would not do,
// since it is used again. Each shared library may have a counter of its own, so each starts at its
// address.
struct FieldId {
    FieldId() = default;
    FieldId(const FieldId&) {}
    FieldId(FieldId&& other) noexcept { std::swap(value, other.value); }
    FieldId& operator=(const FieldId&) { return *this; }
    FieldId& operator=(FieldId&& other) noexcept { return std::swap(value, other.value), *this; }

    static std::uint64_t next() noexcept {
        static std::atomic<std::uint64_t> count{0};
        const std::uint64_t start = reinterpret_cast<std::uintptr_t>(&count) * 0x9e3779b97f4a7c15;
        return start + count.fetch_add(1, std::memory_order_relaxed);
    }

    std::uint64_t value = next();
};

}  // namespace detail

inline namespace DEPGRAPH_MODE {

#ifdef DEPGRAPH_NO_AUDIT

// The namespace differs, so that the two never share a function in one program.
inline namespace unaudited {

// Only the value is left.
template <class T>
class Audited {
  public:
    constexpr explicit Audited(std::string_view, T value = {}) : value_(std::move(value)) {}
    constexpr explicit Audited(Atom, T value = {}) : value_(std::move(value)) {}

    constexpr const T& read(const Context&) const { return value_; }
    constexpr T& write(const Context&) { return value_; }
    constexpr const T& value() const { return value_; }
    constexpr T& value() { return value_; }

  private:
    T value_;
};

}  // namespace unaudited

#else

// Nodes use it through read and write, which tell the graph's audit if that is on:
//
//     dg::Audited<float> x{"car.x"};
//     graph.add("drive", [&](dg::Context& context) { x.write(context) += 33.3f; });
//
// Given an atom, the audit knows its declarations. Otherwise each object is data of its own, and
// its name must outlive it. With DEPGRAPH_NO_AUDIT defined it is a plain T, of the same size.
template <class T>
class Audited {
  public:
    explicit Audited(std::string_view name, T value = {}) : value_(std::move(value)), name_(name) {}
    explicit Audited(Atom atom, T value = {}) : value_(std::move(value)), atom_(atom) {}

    const T& read(const Context& context) const { return note(context, 0), value_; }
    T& write(const Context& context) { return note(context, 1), value_; }
    // For the caller, outside any node.
    const T& value() const { return value_; }
    T& value() { return value_; }

  private:
    void note(const Context& context, std::uint32_t is_write) const {
        if (atom_) {
            dg_context_note(context.handle(), atom_, is_write);
        } else {
            dg_context_note_field(context.handle(), id_.value, detail::string(name_), is_write);
        }
    }

    T value_;
    std::string_view name_;
    Atom atom_;
    detail::FieldId id_;
};

#endif

}  // namespace DEPGRAPH_MODE
}  // namespace dg

#endif
