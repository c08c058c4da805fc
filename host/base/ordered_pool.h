// Threads across frames: jobs run side by side, and their results are handled in the order given.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ocelli {

// The number of processors that this process may use.
int available_threads();

class OrderedPool {
 public:
  // What a job leaves to be done in order. These run one at a time, as soon as their turn comes.
  using Finish = std::function<void()>;
  // `worker` is below size(), and no two jobs have the same one at once.
  using Job = std::function<Finish(int worker)>;

  // With 0 threads it takes available_threads().
  explicit OrderedPool(int threads = 0);
  // Drops the jobs that have not begun.
  ~OrderedPool();
  OrderedPool(const OrderedPool&) = delete;
  OrderedPool& operator=(const OrderedPool&) = delete;

  int size() const { return static_cast<int>(threads_.size()); }

  // Blocks while a few jobs per thread are outstanding, which bounds memory.
  void submit(Job job);

  // Blocks until all that was submitted has finished. This and submit() rethrow the first exception
  // in the order of the jobs; nothing after that job is finished.
  void wait();

 private:
  struct Slot {
    Job job;
    Finish finish;
    bool ready = false;
  };

  void work(int worker);
  void finish_ready(std::unique_lock<std::mutex>& lock);
  std::unique_lock<std::mutex> wait_for_at_most(size_t outstanding);

  std::mutex mutex_;
  std::condition_variable job_added_, job_finished_;
  std::deque<Slot> slots_;  // outstanding jobs, oldest first
  size_t begun_ = 0;        // how many of them a thread has taken
  bool finishing_ = false, stopping_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;
};

}  // namespace ocelli
