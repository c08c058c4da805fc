#include "host/base/ordered_pool.h"

#include <future>
#include <numeric>

#include "host/base/error.h"
#include "host/testing/testing.h"

namespace ocelli {
namespace {

TEST(OrderedPool, FinishesInOrderWhenALaterJobEndsFirst) {
  std::promise<void> second_ran;
  std::vector<int> order;
  OrderedPool pool(3);
  for (int i = 0; i < 500; ++i) {
    pool.submit([&, i](int) {
      if (i == 0) second_ran.get_future().wait();
      if (i == 1) second_ran.set_value();
      return [&, i] { order.push_back(i); };
    });
  }
  pool.wait();
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
}

TEST(OrderedPool, StopsAtTheFirstFailure) {
  int finished = 0;
  const auto run = [&] {
    OrderedPool pool(3);
    for (int i = 0; i < 100; ++i) {
      pool.submit([&, i](int) {
        if (i >= 40) throw Error("job {}", i);
        return [&] { ++finished; };
      });
    }
    pool.wait();
  };
  EXPECT_ERROR(run(), "job 40");
  EXPECT_EQ(finished, 40);
}

}  // namespace
}  // namespace ocelli
