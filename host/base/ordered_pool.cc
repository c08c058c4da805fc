#include "host/base/ordered_pool.h"

#include <sched.h>

#include <algorithm>
#include <utility>

namespace ocelli {

int available_threads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::max(CPU_COUNT(&allowed), 1) : 1;
}

OrderedPool::OrderedPool(int threads) {
  if (threads <= 0) threads = available_threads();
  for (int worker = 0; worker < threads; ++worker) {
    threads_.emplace_back([this, worker] { work(worker); });
  }
}

OrderedPool::~OrderedPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  job_added_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::unique_lock<std::mutex> OrderedPool::wait_for_at_most(size_t outstanding) {
  std::unique_lock lock(mutex_);
  job_finished_.wait(lock, [&] { return failure_ || slots_.size() <= outstanding; });
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void OrderedPool::submit(Job job) {
  const auto lock = wait_for_at_most(2 * threads_.size());
  slots_.push_back({std::move(job), {}, false});
  job_added_.notify_one();
}

void OrderedPool::wait() { wait_for_at_most(0); }

void OrderedPool::work(int worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    job_added_.wait(lock, [&] { return stopping_ || begun_ < slots_.size(); });
    if (stopping_) return;
    Slot& slot = slots_[begun_++];  // a deque keeps it in place while its ends change
    lock.unlock();
    try {
      slot.finish = std::exchange(slot.job, {})(worker);
    } catch (...) {
      slot.finish = [failure = std::current_exception()] { std::rethrow_exception(failure); };
    }
    lock.lock();
    slot.ready = true;
    if (!finishing_) finish_ready(lock);
  }
}

void OrderedPool::finish_ready(std::unique_lock<std::mutex>& lock) {
  finishing_ = true;
  while (!stopping_ && !slots_.empty() && slots_.front().ready) {
    Finish finish = std::move(slots_.front().finish);
    std::exception_ptr failure;
    lock.unlock();
    try {
      if (finish) std::exchange(finish, {})();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    slots_.pop_front();
    --begun_;
    if (failure) {
      failure_ = failure;
      stopping_ = true;
    }
    job_finished_.notify_all();
  }
  finishing_ = false;
}

}  // namespace ocelli
