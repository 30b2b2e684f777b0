#include "threads.hpp"

Threads::Threads(std::size_t count) {
    for (std::size_t index = 1; index < count; index++) threads_.emplace_back([this] { work(); });
}

Threads::~Threads() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    filled_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void Threads::offer(dg::Job job) {
    {
        const std::lock_guard lock(mutex_);
        queue_.push_back(job);
        unfinished_++;
        queued_++;
    }
    filled_.notify_one();
}

// It helps while it waits, as most engines' job systems do.
void Threads::wait() {
    while (unfinished_ > 0) {
        if (!run_one()) std::this_thread::yield();
    }
}

void Threads::work() {
    for (;;) {
        // Staying awake for a moment bridges the gaps between the steps of a frame.
        for (int tries = 0; tries < 1000; tries = run_one() ? 0 : tries + 1)
            std::this_thread::yield();
        std::unique_lock lock(mutex_);
        filled_.wait(lock, [this] { return closing_ || !queue_.empty(); });
        if (queue_.empty()) return;
    }
}

bool Threads::run_one() {
    if (queued_ == 0) return false;
    std::unique_lock lock(mutex_);
    if (queue_.empty()) return false;
    const dg::Job job = queue_.back();
    queue_.pop_back();
    queued_--;
    lock.unlock();
    job();
    unfinished_--;
    return true;
}
