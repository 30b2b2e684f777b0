// The engine's own job system, which depgraph borrows through the hook.
#pragma once

#include <atomic>
#include <condition_variable>
#include <depgraph.hpp>
#include <thread>

class Threads final : public dg::JobSystem {
  public:
    // `count` includes the thread that runs the frame.
    explicit Threads(std::size_t count);
    ~Threads() override;

    std::size_t workers() const override { return threads_.size() + 1; }
    void offer(dg::Job job) override;
    void wait() override;

  private:
    void work();
    bool run_one();

    std::mutex mutex_;
    std::condition_variable filled_;
    std::vector<dg::Job> queue_;
    bool closing_ = false;
    std::atomic<std::size_t> queued_{0}, unfinished_{0};
    std::vector<std::thread> threads_;
};
