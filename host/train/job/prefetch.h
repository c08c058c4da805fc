// Numbered items, made ahead on other threads and handed over in order.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <thread>

namespace ocelli::train {

template <typename Item>
class Prefetch {
 public:
  Prefetch(int count, std::function<Item(int)> make) : count_(count), make_(std::move(make)) {}

  // Rethrows whatever making the item threw.
  Item next() {
    const size_t depth = std::clamp(std::thread::hardware_concurrency(), 2U, 16U);
    while (started_ < count_ && pending_.size() < depth) {
      pending_.push_back(std::async(std::launch::async, make_, started_++));
    }
    std::future<Item> first = std::move(pending_.front());
    pending_.pop_front();
    return first.get();
  }

 private:
  int count_, started_ = 0;
  std::function<Item(int)> make_;
  std::deque<std::future<Item>> pending_;
};

}  // namespace ocelli::train
