// Lending threads to a graph or a scene.
#ifndef DEPGRAPH_JOBS_HPP
#define DEPGRAPH_JOBS_HPP

#include <chrono>

#include "types.hpp"

namespace dg {

// An invitation to help with whatever is ready. Call it, or discard it, exactly once. It is a plain
// pointer inside, so that it fits any queue.
class Job {
  public:
    explicit Job(dg_job* job = nullptr) : job_(job) {}
    void operator()() const { dg_job_run(job_); }
    void discard() const { dg_job_discard(job_); }

  private:
    dg_job* job_;
};

// The engine's job system: see dg_job_system. It must outlive the graphs and scenes that use it.
// On oneTBB, for example:
//
//     struct Tbb : dg::JobSystem {
//         tbb::task_group group;
//         std::size_t workers() const override { return tbb::info::default_concurrency(); }
//         void offer(dg::Job job) override { group.run(job); }
//         void wait() override { group.wait(); }
//         ~Tbb() noexcept override {}  // A task group's destructor is not noexcept.
//     };
//
// None of its functions may throw.
class JobSystem {
  public:
    virtual std::size_t workers() const = 0;
    virtual void offer(Job job) = 0;
    virtual void wait() {}
    virtual std::uint64_t now() {
        const auto time = std::chrono::steady_clock::now().time_since_epoch();
        return static_cast<std::uint64_t>(std::chrono::nanoseconds(time).count());
    }

    dg_job_system descriptor() {
        auto hook = detail::sized<dg_job_system>();
        hook.workers = workers();
        hook.user = this;
        hook.offer = [](void* user, dg_job* job) noexcept {
            static_cast<JobSystem*>(user)->offer(Job(job));
        };
        hook.wait = [](void* user) noexcept { static_cast<JobSystem*>(user)->wait(); };
        hook.now = [](void* user) noexcept { return static_cast<JobSystem*>(user)->now(); };
        return hook;
    }

    JobSystem() = default;
    JobSystem(const JobSystem&) = delete;
    JobSystem& operator=(const JobSystem&) = delete;
    virtual ~JobSystem() = default;
};

// The built-in job system. Its threads end once it and all that use it are gone.
class Pool {
  public:
    // `workers` counts the thread that runs the frame; 0 means one for each core.
    explicit Pool(std::size_t workers = 0)
        : pool_(detail::create<dg_pool>(dg_pool_create, workers)) {}
    dg_pool* handle() const { return pool_.get(); }

  private:
    detail::Owned<dg_pool, dg_pool_destroy> pool_;
};

}  // namespace dg

#endif
